import type { Clock } from "../../base/clock.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import type { LiveManifest } from "../../pulse/manifest/live-manifest.ts";
import type { ResourceDirectory } from "../../pulse/resource-directory.ts";

export interface FleetOptions {
  http: PulseClient;
  live: LiveManifest;
  directory: ResourceDirectory;
  clock: Clock;
  /** Whether the monitoring routes may be read. */
  insights: boolean;
  revealAddresses: boolean;
}
