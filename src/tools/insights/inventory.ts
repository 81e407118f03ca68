import { Clock } from "../../base/clock.ts";
import { Failure, toFailure } from "../../base/failure.ts";
import { cached, RecentMap } from "../../base/recent-map.ts";
import { clip } from "../../base/text.ts";
import { isoSeconds, SECOND } from "../../base/time.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { isCanonicalId, type ResourceDirectory } from "../../pulse/resource-directory.ts";
import type { MonitoringApi } from "./monitoring-api.ts";
import { identityOf, type Resource, toResource } from "./resource.ts";

const RESOURCES_PATH = "/api/resources";
const PAGE_SIZE = 100;
const MAX_CANDIDATES = 20;

/** Some of Pulse's resources at one moment, and the ids that lead to each. */
export class ResourceSet {
  readonly asOf = isoSeconds(Date.now());
  private readonly byId: Map<string, Resource>;
  /** `null` for a key that several resources share. */
  private readonly byKey = new Map<string, Resource | null>();

  private readonly localOnlyNames: Set<unknown>;

  constructor(
    rows: Resource[],
    readonly truncated: boolean,
  ) {
    this.byId = new Map(rows.map((resource) => [resource.id, resource]));
    this.localOnlyNames = new Set(rows.filter(({ localOnly }) => localOnly).map(({ name }) => name));
    for (const resource of this.byId.values()) {
      for (const key of new Set([...resource.internal.aliases, `${resource.type}\n${resource.name}`])) {
        this.byKey.set(key, this.byKey.has(key) ? null : resource);
      }
    }
  }

  get all(): Resource[] {
    return [...this.byId.values()];
  }

  /** For a record whose id leads nowhere: in doubt, its details are withheld. */
  mayBeLocalOnly(name: unknown): boolean {
    return this.localOnlyNames.has(name);
  }

  /** By canonical id, by source id, or else by type and name. */
  match(id: unknown, type?: unknown, name?: unknown): Resource | undefined {
    return this.byId.get(String(id)) ?? this.byKey.get(String(id)) ?? this.byKey.get(`${type}\n${name}`) ?? undefined;
  }
}

/** Pulse's resources. A list is kept for 30 s, so that a run of questions reads it once. */
export class Inventory {
  private readonly lists = new RecentMap<Promise<ResourceSet>>(4, { clock: new Clock(), maxAge: 30 * SECOND });

  constructor(
    private readonly api: MonitoringApi,
    private readonly directory: ResourceDirectory,
  ) {}

  list(filter: { q?: string | undefined; type?: string } = {}): Promise<ResourceSet> {
    return cached(this.lists, JSON.stringify(filter), async () => {
      const { rows, truncated } = await this.api.list(RESOURCES_PATH, { ...filter, limit: PAGE_SIZE }, toResource);
      return new ResourceSet(rows, truncated);
    });
  }

  /** By canonical id, or by a source id that Pulse can resolve. */
  async byId(id: string): Promise<Resource | undefined> {
    const canonical = isCanonicalId(id) ? id : (await this.directory.find(id))?.id;
    if (!canonical) return undefined;
    try {
      return toResource(await this.api.get(fillPath(`${RESOURCES_PATH}/{id}`, { id: canonical }), {}));
    } catch (error) {
      // Pulse's "not found" is plain text, just like that of a missing route.
      if (toFailure(error).code === "route_unavailable") return undefined;
      throw error;
    }
  }

  /** The one resource that an id or a name means. Throws with the candidates if there are several. */
  async resolve(given: string): Promise<Resource> {
    const text = given.trim();
    const direct = isCanonicalId(text) ? await this.byId(text) : undefined;
    if (direct) return direct;
    const lower = text.toLowerCase();
    const partial = (await this.list({ q: text })).all.filter(
      ({ id, name }) => id === text || name.toLowerCase().includes(lower),
    );
    const exact = partial.filter(({ id, name }) => id === text || name.toLowerCase() === lower);
    const candidates = exact.length > 0 ? exact : partial;
    const found = candidates.length > 0 ? candidates[0] : await this.byId(text);
    const shown = JSON.stringify(clip(text, 80));
    if (!found)
      throw new Failure("resource_not_found", `No resource has the id or name ${shown}. Search with find_resources.`);
    if (candidates.length <= 1) return found;
    throw new Failure(
      "ambiguous_resource",
      `${candidates.length} resources match ${shown}. Call again with the id of one.`,
      {
        details: { candidates: candidates.slice(0, MAX_CANDIDATES).map(identityOf) },
      },
    );
  }
}
