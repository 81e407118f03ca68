import { uptime } from "node:os";
import { Clock } from "../base/clock.ts";
import { messageOf } from "../base/failure.ts";
import { isRunning } from "../base/files.ts";
import type { Log } from "../base/log.ts";
import type { Secrets } from "../base/secrets.ts";
import { SECOND } from "../base/time.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Settings } from "../runtime/settings.ts";
import type { Tool } from "../runtime/tool.ts";
import { AuditFile } from "../runtime/writes/audit-file.ts";
import { AuditLog } from "../runtime/writes/audit-log.ts";
import { toolsOf } from "../tools/index.ts";
import { CliError } from "./cli-error.ts";
import { missingToken, readConnection } from "./config/connection.ts";
import { DEFAULTS, type Options } from "./config/options.ts";
import { absolutePath } from "./config/setting-files.ts";
import { keptFilesFor } from "./stored/kept-files.ts";
import { stderrLog } from "./terminal.ts";

export async function openRuntime(
  options: Options,
  createLog: (secrets: Secrets) => Log = stderrLog,
  warn: Log = stderrLog(),
): Promise<Runtime> {
  const connection = await readConnection(options, warn);
  if (!connection.token) throw missingToken(options);
  const clock = new Clock();
  const insights = await insightsFor(options);
  return new Runtime({
    connection,
    clock,
    settings: settingsOf(options),
    files: keptFilesFor(connection.baseUrl, options, clock),
    streamIdleTimeout: (options.streamIdleTimeout ?? DEFAULTS.streamIdleTimeout) * SECOND,
    audit: options.auditLog ? openAuditLog(options.auditLog, connection.secrets, clock) : undefined,
    toolsOf: (manifest) => toolsOf(manifest, insights),
    log: createLog(connection.secrets),
  });
}

export function settingsOf(options: Options): Settings {
  return {
    readOnly: options.readOnly === true,
    toolsets: options.toolsets,
    confirm: options.confirm ?? DEFAULTS.confirm,
    clientApproves: options.clientApproves,
    org: options.org,
    name: options.name,
    maxResultBytes: options.maxResultBytes,
    insights: options.insights === true,
    revealAddresses: options.revealAddresses === true,
  };
}

export async function insightsFor({ insights }: Options): Promise<Tool[]> {
  return insights ? (await import("../tools/insights/index.ts")).INSIGHT_TOOLS : [];
}

function openAuditLog(path: string, secrets: Secrets, clock: Clock): AuditLog {
  const log = stderrLog(secrets);
  try {
    const audit = new AuditLog(
      new AuditFile(absolutePath(path), { own: process.pid, isRunning: mayStillRun }, clock, log),
      secrets,
      log,
    );
    process.on("exit", () => audit.close());
    return audit;
  } catch (error) {
    throw new CliError(`Cannot write --audit-log: ${messageOf(error)}. Name a file in a folder that exists.`);
  }
}

/** No process outlasts a restart of the machine, whoever has its id now. */
function mayStillRun(id: number, age: number): boolean {
  return age <= uptime() * SECOND && isRunning(id);
}
