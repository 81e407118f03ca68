import type { Clock } from "../../base/clock.ts";
import type { KeptFile } from "../../base/kept-file.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import type { LiveManifest } from "../../pulse/manifest/live-manifest.ts";
import type { ResourceDirectory } from "../../pulse/resource-directory.ts";

/** What is kept about one Pulse and organisation from one run to the next. */
export interface KeptFiles {
  accepted: KeptFile;
  memory: KeptFile;
}

export interface FleetOptions {
  files: KeptFiles;
  http: PulseClient;
  live: LiveManifest;
  directory: ResourceDirectory;
  clock: Clock;
  /** Whether the monitoring routes may be read. */
  insights: boolean;
  revealAddresses: boolean;
}
