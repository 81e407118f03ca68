import type { Clock } from "../base/clock.ts";
import type { Log } from "../base/log.ts";
import { alertPollers } from "../fleet/events/alert-poller.ts";
import { Fleet } from "../fleet/fleet.ts";
import type { KeptFiles } from "../fleet/read/options.ts";
import { ActionBook } from "../pulse/actions/action-book.ts";
import { Executions } from "../pulse/actions/executions.ts";
import { type PulseEvent, subjectOf } from "../pulse/events/event.ts";
import { EventFeed } from "../pulse/events/feed.ts";
import { Organisation } from "../pulse/events/organisation.ts";
import { PendingActions } from "../pulse/events/pending-actions.ts";
import { PulseClient } from "../pulse/http/client.ts";
import type { Connection } from "../pulse/http/connection.ts";
import { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import { ResourceDirectory } from "../pulse/resource-directory.ts";
import type { Settings } from "./settings.ts";
import { WriteQueue } from "./writes/write-queue.ts";

export interface PulseOptions {
  connection: Connection;
  settings: Settings;
  files: KeptFiles;
  /** In milliseconds. */
  streamIdleTimeout: number;
  clock: Clock;
  log: Log;
}

/** Everything that belongs to the connection to Pulse. All clients share it. */
export interface Pulse {
  http: PulseClient;
  live: LiveManifest;
  directory: ResourceDirectory;
  fleet: Fleet;
  feed: EventFeed;
  actions: ActionBook;
  executions: Executions;
  writes: WriteQueue;
}

export function createPulse({ connection, settings, files, streamIdleTimeout, clock, log }: PulseOptions): Pulse {
  const { insights, revealAddresses, org } = settings;
  const http = new PulseClient(connection, clock);
  const live = new LiveManifest(http, log);
  const directory = new ResourceDirectory(http, live);
  const fleet = new Fleet({ http, live, directory, files, clock, insights, revealAddresses });
  const pollers = [new PendingActions(http, live), ...(insights ? alertPollers(fleet) : [])];
  const stream = {
    idleTimeout: streamIdleTimeout,
    organisation: new Organisation(http, directory, org !== undefined),
    onEvent: (event: PulseEvent) => fleet.forgetAfterEvent(event.kind, subjectOf(event)),
  };
  return {
    http,
    live,
    directory,
    fleet,
    feed: new EventFeed({ client: http, live, log, ...stream }, pollers),
    actions: new ActionBook(http),
    executions: new Executions(clock),
    writes: new WriteQueue(clock, connection.timeout),
  };
}
