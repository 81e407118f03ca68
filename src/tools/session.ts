import type { Log } from "../base/log.ts";
import { EventFeed } from "../pulse/events/feed.ts";
import { PulseClient } from "../pulse/http/client.ts";
import type { Connection } from "../pulse/http/connection.ts";
import { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import { ResourceDirectory } from "../pulse/resource-directory.ts";
import { Pager } from "../runtime/pager.ts";
import { actionTools } from "./actions/index.ts";
import type { AuditLog } from "./audit-log.ts";
import { type ConfirmMode, ConsentDesk } from "./consent.ts";
import { nodeTools } from "./nodes/index.ts";
import { operatorStateTools } from "./operator-state/index.ts";
import type { Policy } from "./policy.ts";
import { ToolRunner } from "./runner.ts";
import { statusTool } from "./status.ts";
import type { ToolFamily } from "./tool.ts";
import { Toolbox } from "./toolbox.ts";
import { triageTools } from "./triage.ts";
import { waitForEvents } from "./wait-for-events.ts";

export interface SessionOptions {
  connection: Connection;
  policy: Policy;
  confirm: ConfirmMode;
  budget: number;
  org: string | undefined;
  streamIdleTimeout: number;
  audit: AuditLog | undefined;
  insights: ((client: PulseClient, directory: ResourceDirectory) => ToolFamily) | undefined;
  log: Log;
}

/** Everything that one client, or one command, works with. */
export interface Session {
  client: PulseClient;
  live: LiveManifest;
  directory: ResourceDirectory;
  feed: EventFeed;
  toolbox: Toolbox;
  runner: ToolRunner;
  pager: Pager;
  policy: Policy;
  budget: number;
}

/** Wires the parts together and starts loading the manifest. */
export function startSession(options: SessionOptions): Session {
  const { connection, policy, confirm, budget, org, audit, insights, log } = options;
  const client = new PulseClient(connection);
  const live = new LiveManifest(client, log);
  const directory = new ResourceDirectory(client, live);
  const feed = new EventFeed({
    client,
    live,
    directory,
    log,
    idleTimeout: options.streamIdleTimeout,
    filterByOrganisation: org !== undefined,
  });
  const families = [
    triageTools(client, insights !== undefined),
    nodeTools(client),
    operatorStateTools(client, directory),
    actionTools(client, directory),
    waitForEvents(feed, directory, budget),
    ...(insights ? [insights(client, directory)] : []),
  ];
  const settings = { ...policy, confirm, org, maxResultBytes: budget, insights: insights !== undefined };
  const toolbox = new Toolbox({
    client,
    live,
    families,
    policy,
    log,
    status: (toolbox) => statusTool({ client, live, feed, toolbox, settings }),
  });
  const pager = new Pager();
  const runner = new ToolRunner({ live, toolbox, pager, consent: new ConsentDesk(confirm), audit, budget });
  void live.load();
  return { client, live, directory, feed, toolbox, runner, pager, policy, budget };
}
