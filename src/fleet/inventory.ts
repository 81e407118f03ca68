import { distinct, groupBy } from "../base/lists.ts";
import { isNamed } from "./names.ts";
import { isHost, type Resource } from "./resource.ts";
import { ownerName, withoutPart } from "./source-ids.ts";

const MAX_DEPTH = 8;

/** What a record of Pulse's says it is about. */
export interface Subject {
  id: string | undefined;
  name?: string | undefined;
  type?: string | undefined;
}

/** Some or all of Pulse's resources at one moment, and how they belong together. */
export class Inventory {
  private readonly byId: Map<string, Resource>;
  private readonly bySourceId: Index;
  private readonly byAlias: Index;
  private readonly byName: Map<string, Resource[]>;

  constructor(
    resources: Resource[],
    /** Whether a resource that is not here does not exist. */
    readonly whole: boolean,
    readonly asOf: number,
  ) {
    this.byId = new Map(resources.map((resource) => [resource.id, resource]));
    this.bySourceId = index(resources, ({ links }) => links.sourceIds);
    this.byAlias = index(resources, ({ links }) => links.aliases);
    this.byName = groupBy(resources, ({ name }) => name.toLowerCase());
    for (const resource of resources) this.adopt(resource);
  }

  get all(): Resource[] {
    return [...this.byId.values()];
  }

  /** Takes a fresher reading of one resource in place of its own. */
  adopt(resource: Resource): void {
    this.byId.set(resource.id, resource);
    if (!resource.localOnly) resource.host = this.hostOf(resource)?.name ?? resource.host;
  }

  /** By its own id, or by one of its platform's. */
  get(id: string | undefined): Resource | undefined {
    return id === undefined ? undefined : (this.byId.get(id) ?? this.byId.get(this.bySourceId.get(id) ?? ""));
  }

  named(name: string | undefined): Resource[] {
    return this.byName.get(name?.toLowerCase() ?? "")?.flatMap(({ id }) => this.get(id) ?? []) ?? [];
  }

  /** The resource that a subject is, or is a part of. */
  ownerOf({ id = "", name, type }: Subject): Resource | undefined {
    const found = this.get(id) ?? this.get(withoutPart(id));
    // In part of the fleet, an alias or a name may look unique and be another's.
    if (found || !this.whole) return found;
    const alike = this.named(name).filter((resource) => resource.type === type?.toLowerCase());
    // The alert of a connection has its host's name, and no type of resource.
    const namesakes = alike.length > 0 || id.includes("/") ? alike : this.named(name).filter(isHost);
    // Last, the host of a container that has gone.
    const guess = namesakes.length === 1 ? namesakes[0] : this.get(id.split("/", 1)[0]);
    const isSafe = (guess?.localOnly && namesakes.length === 1) || !this.mayBeLocalOnly(name);
    return this.get(this.byAlias.get(withoutPart(id))) ?? (isSafe ? guess : undefined);
  }

  /** For a subject that leads to no resource: in doubt, its details are withheld. */
  mayBeLocalOnly(name: string | undefined): boolean {
    const names = distinct([name, name && ownerName(name)]);
    return !this.whole || names.some((each) => this.named(each).some(({ localOnly }) => localOnly));
  }

  /** A dataset's or a disk's parent may be a pool, which is on a host in turn. */
  hostOf({ links }: Resource, depth = 0): Resource | undefined {
    const owner = this.get(links.hostKey) ?? this.get(links.parentId);
    return (owner?.type === "storage" && depth < MAX_DEPTH && this.hostOf(owner, depth + 1)) || owner;
  }

  /** Whether `resource` is directly a part of `owner`, or runs on it. */
  isChild({ links }: Resource, owner: Resource): boolean {
    return links.parentId === owner.id || this.get(links.hostKey)?.id === owner.id;
  }

  /** Whether a question about `scope`, or with none about the fleet, is about `resource` too. */
  covers(scope: Resource | undefined, resource: Resource | undefined): boolean {
    return !scope || (resource !== undefined && this.isWithin(resource, scope));
  }

  /** The same of a record, which may lead to no resource and still have the name of `scope`. */
  coversRecord(scope: Resource | undefined, record: { resource: Resource | undefined; subject?: Subject }): boolean {
    const { resource, subject } = record;
    return this.covers(scope, resource) || (!resource && isNamed(scope?.name, ownerName(subject?.name ?? "")));
  }

  /** Whether `resource` is `scope`, or belongs to it at any depth. */
  isWithin(resource: Resource, scope: Resource, depth = 0): boolean {
    if (resource.id === scope.id || resource.links.parentId === scope.id) return true;
    const owners = distinct([this.get(resource.links.parentId), this.get(resource.links.hostKey)]);
    return depth < MAX_DEPTH && owners.some((owner) => this.isWithin(owner, scope, depth + 1));
  }
}

/** Resources' ids by key. A key that several share leads nowhere. */
type Index = Map<string, string | undefined>;

function index(resources: Resource[], keysOf: (resource: Resource) => string[]): Index {
  const ids: Index = new Map();
  for (const resource of resources) {
    for (const key of new Set(keysOf(resource))) ids.set(key, ids.has(key) ? undefined : resource.id);
  }
  return ids;
}
