import { byId, distinct, groupBy, rankIn } from "../../base/lists.ts";
import { Groups, isGroup } from "./groups.ts";
import { isNodeOf } from "./kubernetes-objects.ts";
import type { KeyOf } from "./lookup.ts";
import { guestKeyIn, ownerName, swarmServiceKey, withoutPart } from "./platform-ids.ts";
import { isPublicKind, isShown, type Privacy } from "./privacy.ts";
import type { Resource } from "./resource.ts";
import { partsOfService } from "./swarm.ts";
import { GUEST_TYPES, HOST_TYPES, isHost, STORE_TYPES } from "./types.ts";
import { WORKLOAD_TYPES } from "./workloads.ts";

/** No real chain of parents is this long, so the limit only guards against a loop in Pulse's data. */
export const MAX_DEPTH = 8;

/** What an alert, a finding or another record of Pulse's says it is about. */
export interface Subject {
  id: string | undefined;
  name?: string | undefined;
  type?: string | undefined;
}

/** Some or all of Pulse's resources at one moment, and how they belong together. */
export class Inventory {
  private readonly byId: Map<string, Resource>;
  private readonly byPlatformId: Index;
  private readonly byAlias: Index;
  private readonly byName: Map<string, Resource[]>;
  private knownGroups: Groups | undefined;
  private knownAll: Resource[] | undefined;
  private readonly indexes = new Map<KeyOf, Map<string, Resource[]>>();

  constructor(
    resources: Resource[],
    /** Whether every resource was read, so that one which is not here does not exist. */
    readonly whole: boolean,
  ) {
    this.byId = byId(resources);
    this.byPlatformId = index(resources, ({ links }) => links.platformIds);
    this.byAlias = index(resources, ({ links }) => links.aliases);
    this.byName = groupBy(resources, ({ name }) => name.toLowerCase());
    for (const resource of resources) this.adopt(resource);
  }

  /** Every caller gets the same list, as with `having`, so none may change it. */
  get all(): Resource[] {
    this.knownAll ??= [...this.byId.values()];
    return this.knownAll;
  }

  /**
   * The resources for which `keyOf` gives `key`. Code that runs for each resource or symptom uses this, because searching
   * `all` there costs the square of the fleet. The index is kept under the function, so that must be declared only once.
   */
  having(keyOf: KeyOf, key: string | undefined): Resource[] {
    if (key === undefined) return [];
    const index = this.indexes.get(keyOf) ?? indexBy(this.all, keyOf);
    this.indexes.set(keyOf, index);
    return index.get(key) ?? [];
  }

  ofType(type: string): Resource[] {
    return this.having(typeOf, type);
  }

  /** The resources whose host this is. */
  hostedBy(host: Resource): Resource[] {
    return this.having(this.hostIdOf, host.id);
  }

  /** These resources with all that belongs to them at any depth, in Pulse's order. */
  within(wholes: Resource[]): Resource[] {
    const groups = wholes.filter((whole) => isGroup(whole) || whole.type === "k8s-cluster");
    const members = groups.flatMap((group) => this.all.filter((each) => this.isMember(each, group)));
    const ids = new Set([...wholes, ...members].map(({ id }) => id));
    // The loop also reaches the ids that it adds.
    for (const id of ids) for (const part of this.having(this.ownerIdsOf, id)) ids.add(part.id);
    return this.all.filter(({ id }) => ids.has(id));
  }

  private readonly hostIdOf: KeyOf = (resource) => this.hostOf(resource)?.id;
  private readonly ownerIdsOf: KeyOf = ({ links }) => [
    this.get(links.parentId)?.id ?? links.parentId,
    this.get(links.hostKey)?.id,
  ];

  get groups(): Groups {
    this.knownGroups ??= new Groups(this);
    return this.knownGroups;
  }

  /** Takes a fresher reading of one resource in place of its own. */
  adopt(resource: Resource): void {
    this.byId.set(resource.id, resource);
    this.knownAll = undefined;
    this.indexes.clear();
    resource.host = this.hostOf(resource)?.name ?? resource.host;
  }

  /** This inventory with some resources that were read apart from it. */
  including(resources: Resource[]): Inventory {
    if (resources.every((resource) => this.byId.get(resource.id) === resource)) return this;
    const merged = byId([...this.all, ...resources]);
    return new Inventory([...merged.values()], this.whole);
  }

  /** Finds a resource by Pulse's id for it, or by one of its platform's. */
  get(id: string | undefined): Resource | undefined {
    if (id === undefined) return undefined;
    return this.byId.get(id) ?? this.byId.get(this.byPlatformId.get(id) ?? "");
  }

  named(name: string | undefined): Resource[] {
    return this.byName.get(name?.toLowerCase() ?? "")?.flatMap(({ id }) => this.get(id) ?? []) ?? [];
  }

  /** The resource that a subject is, or is a part of. */
  ownerOf(subject: Subject): Resource | undefined {
    const { id = "" } = subject;
    const byId = this.get(id) ?? this.get(withoutPart(id)) ?? this.get(guestKeyIn(id)) ?? this.serviceIn(id);
    // In only part of the fleet, an alias or a name may look unique and still be another resource's.
    if (byId || !this.whole) return byId;
    return this.get(this.byAlias.get(withoutPart(id))) ?? this.guessOwner(subject);
  }

  /** For a subject that leads to no resource. It may be a local-only one that has its name, or one that was not read. */
  privacyOfUnlisted(name: string | undefined): Privacy {
    const namesakes = distinct([name, name && ownerName(name)]).flatMap((each) => this.named(each));
    return this.whole && namesakes.every(isShown) ? "shown" : "in-doubt";
  }

  /**
   * The same for the subject of an alert, a finding or a change. That may also be newer than this inventory, or missing
   * while Pulse restarts, or have been local-only until it was deleted.
   */
  privacyOfSubject(subject: Subject): Privacy {
    return isPublicKind(subject) ? this.privacyOfUnlisted(subject.name) : "in-doubt";
  }

  /** What a resource runs on. The parent of a dataset or a disk may be a pool, which is on a host in turn. */
  hostOf({ type, row, links }: Resource, depth = 0): Resource | undefined {
    // A pod's parent is its cluster, which must not stand in for a node that is not listed.
    if (type === "pod" && row.kubernetes?.nodeName) return this.get(links.hostKey);
    const owner = this.get(links.hostKey) ?? this.get(links.parentId);
    if (owner?.type !== "storage" || depth >= MAX_DEPTH) return owner;
    return this.hostOf(owner, depth + 1) ?? owner;
  }

  /** Its parent, that one's parent, and so on. */
  ancestorsOf({ links }: Resource, depth = 0): Resource[] {
    const parent = depth < MAX_DEPTH ? this.get(links.parentId) : undefined;
    return parent ? [parent, ...this.ancestorsOf(parent, depth + 1)] : [];
  }

  /** What a resource is a part of or runs on, at any depth. */
  ownersAbove({ links }: Resource, depth = 0): Resource[] {
    const owners = depth < MAX_DEPTH ? distinct([this.get(links.parentId), this.get(links.hostKey)]) : [];
    return owners.flatMap((owner) => [owner, ...this.ownersAbove(owner, depth + 1)]);
  }

  /** Whether a resource is directly a part of `owner`, runs on it, or is a member of it. */
  isChild(resource: Resource, owner: Resource): boolean {
    const { parentId, hostKey } = resource.links;
    return parentId === owner.id || this.get(hostKey)?.id === owner.id || this.isMember(resource, owner);
  }

  private isMember(resource: Resource, whole: Resource): boolean {
    return isGroup(whole) ? this.groups.has(whole, resource) : isNodeOf(whole, resource);
  }

  /** Whether `resource` is `whole` itself, or belongs to it at any depth. */
  isWithin(resource: Resource, whole: Resource, depth = 0): boolean {
    if (resource.id === whole.id || resource.links.parentId === whole.id || this.isMember(resource, whole)) return true;
    const owners = [this.get(resource.links.parentId), this.get(resource.links.hostKey)];
    return depth < MAX_DEPTH && owners.some((owner) => owner && this.isWithin(owner, whole, depth + 1));
  }

  /** Each node raises its own alert about a Swarm service. Where Pulse does not list the service, a task stands for it. */
  private serviceIn(subjectId: string): Resource | undefined {
    const serviceId = /^docker:.+\/service\/([^/]+)$/.exec(subjectId)?.[1];
    if (!serviceId) return undefined;
    const tasks = partsOfService(serviceId, "docker-task", this);
    return this.get(swarmServiceKey(serviceId)) ?? tasks.find((task) => !isShown(task)) ?? tasks[0];
  }

  private guessOwner({ id = "", name, type }: Subject): Resource | undefined {
    const ofSameType = this.named(name).filter((resource) => resource.type === type?.toLowerCase());
    // An alert about a connection has its host's name, but a type that no resource has.
    const mayBeConnection = ofSameType.length === 0 && !id.includes("/");
    const namesakes = mayBeConnection ? this.named(name).filter(isHost) : ofSameType;
    const onlyNamesake = namesakes.length === 1 ? namesakes[0] : undefined;
    if (onlyNamesake && !isShown(onlyNamesake)) return onlyNamesake;
    // A wrong guess must not show a local-only resource's details under another resource.
    if (!isShown({ privacy: this.privacyOfSubject({ id, name, type }) })) return undefined;
    // The id of a container that has gone still begins with the id of its host.
    return onlyNamesake ?? this.get(id.split("/", 1)[0]);
  }
}

function typeOf({ type }: Resource): string {
  return type;
}

function indexBy(resources: Resource[], keyOf: KeyOf): Map<string, Resource[]> {
  const index = new Map<string, Resource[]>();
  for (const resource of resources) {
    for (const key of distinct([keyOf(resource)].flat())) {
      const others = index.get(key);
      if (others) others.push(resource);
      else index.set(key, [resource]);
    }
  }
  return index;
}

/** Resources' ids by key. A key that several resources share leads nowhere. */
type Index = Map<string, string | undefined>;

function index(resources: Resource[], keysOf: (resource: Resource) => string[]): Index {
  const ids: Index = new Map();
  for (const resource of resources) {
    for (const key of new Set(keysOf(resource))) ids.set(key, ids.has(key) ? undefined : resource.id);
  }
  return ids;
}

const MEMBER_ORDER = [...HOST_TYPES, ...GUEST_TYPES, "pod", "app-container", ...WORKLOAD_TYPES, ...STORE_TYPES];

/** All that belongs to a group or a host at any depth, without itself. Hosts come first, and then what runs on them. */
export function membersOf(whole: Resource, inventory: Inventory): Resource[] {
  return inventory
    .within([whole])
    .filter((resource) => resource.id !== whole.id)
    .sort((a, b) => rankIn(MEMBER_ORDER, a.type) - rankIn(MEMBER_ORDER, b.type));
}
