import type { Clock } from "../base/clock.ts";
import type { JsonObject } from "../base/json.ts";
import type { PulseClient } from "../pulse/http/client.ts";
import type { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import type { ResourceDirectory } from "../pulse/resource-directory.ts";
import { ContextLookUp } from "./context-look-up.ts";
import type { Monitor } from "./monitor.ts";
import type { Survey } from "./survey.ts";

export interface FleetOptions {
  http: PulseClient;
  live: LiveManifest;
  directory: ResourceDirectory;
  clock: Clock;
  /** Whether the monitoring routes may be read. */
  insights: boolean;
  revealAddresses: boolean;
}

export interface ResolveOptions {
  signal?: AbortSignal | undefined;
  /** For a write, which never goes to a partial match. */
  exact?: boolean | undefined;
}

export interface Resolved {
  id: string;
  name: string | undefined;
}

/** The way in to the model of the fleet. All that reads the monitoring routes loads on first use. */
export class Fleet {
  private loading: Promise<Monitor> | undefined;
  private monitor: Monitor | undefined;

  constructor(private readonly options: FleetOptions) {}

  /** Begins the reading for one answer. */
  async survey(signal?: AbortSignal): Promise<Survey> {
    this.loading ??= import("./monitor.ts").then(({ Monitor }) => new Monitor(this.options));
    this.monitor = await this.loading;
    return this.monitor.survey(signal);
  }

  /** The one resource that an id, a name, a host name or a VMID means. Throws with the candidates if several do. */
  async resolve(given: string, how: ResolveOptions = {}): Promise<Resolved> {
    if (!this.options.insights) return new ContextLookUp(this.options, how).find(given);
    const { id, name } = await (await this.survey(how.signal)).resolve(given, { exact: how.exact, orUnread: true });
    return { id, name };
  }

  /** If `state` mutes a resource: which of its alerts stay open. It never throws, since the write has been made. */
  async alertsLeftOpen(id: string, state: JsonObject, signal: AbortSignal): Promise<JsonObject | undefined> {
    if (!this.options.insights) return undefined;
    const [survey, { alertsLeftOpen }] = await Promise.all([this.survey(signal), import("./open-alerts.ts")]);
    return alertsLeftOpen(survey, id, state).catch(() => undefined);
  }

  /** Drops what was read, because a write or an event may have changed it. */
  forget(): void {
    this.monitor?.forget();
  }
}
