import { Failure, toFailure } from "../base/failure.ts";
import { asText } from "../base/json.ts";
import { cached, RecentMap } from "../base/recent-map.ts";
import { MINUTE, SECOND } from "../base/time.ts";
import type { CallOptions, PulseClient } from "./http/client.ts";
import { fillPath } from "./http/route.ts";
import type { LiveManifest } from "./manifest/live-manifest.ts";
import { findCapability } from "./manifest/manifest.ts";

export interface ResourceIdentity {
  id: string;
  name: string | undefined;
}

const CONTEXT_PATH = "/api/agent/resource-context/{resourceId}";

/** Pulse's own ids, as opposed to the source ids that alerts and findings may carry. */
export function isCanonicalId(id: string): boolean {
  return /^[a-z][a-z\d_-]*-[\da-f]{16}$/.test(id);
}

/** Says which resource an id, a source id or a name means, for this token and organisation. */
export class ResourceDirectory {
  private readonly known: RecentMap<Promise<ResourceIdentity>>;
  /** Ids that Pulse did not know. They are kept only briefly, because Pulse may be about to register them. */
  private readonly unknown: RecentMap<true>;

  constructor(
    private readonly client: PulseClient,
    private readonly live: LiveManifest,
  ) {
    this.known = new RecentMap(5000, { clock: client.clock, maxAge: MINUTE });
    this.unknown = new RecentMap(5000, { clock: client.clock, maxAge: 2 * SECOND });
  }

  /** Asks Pulse now, and throws its answer if it knows no such resource. */
  async resolve(resourceId: string, options: CallOptions = {}): Promise<ResourceIdentity> {
    const template = findCapability(this.live.manifest, "get_resource_context")?.path ?? CONTEXT_PATH;
    const context = await this.client.get(fillPath(template, { resourceId }), options);
    const id = asText(context.canonicalId);
    if (!id) throw new Failure("unexpected_response", "Pulse's resource context has no canonicalId.");
    return { id, name: asText(context.resourceName) };
  }

  /** Remembers a resource for a minute. Gives `undefined` if Pulse knows no such resource. */
  async find(resourceId: string, options: Pick<CallOptions, "timeout"> = {}): Promise<ResourceIdentity | undefined> {
    if (this.unknown.get(resourceId)) return undefined;
    try {
      return await cached(this.known, resourceId, () => this.resolve(resourceId, options));
    } catch (error) {
      const failure = toFailure(error);
      if (failure.info.status !== 404 && failure.code !== "invalid_arguments") throw failure;
      this.unknown.set(resourceId, true);
      return undefined;
    }
  }
}
