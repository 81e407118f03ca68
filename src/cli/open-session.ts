import { messageOf } from "../base/failure.ts";
import type { Log } from "../base/log.ts";
import { SECOND } from "../base/time.ts";
import { AuditLog } from "../tools/audit-log.ts";
import { type Session, startSession } from "../tools/session.ts";
import { CliError } from "./cli-error.ts";
import { missingToken, readConnection } from "./connection.ts";
import { absolutePath } from "./files.ts";
import { DEFAULTS, type Options } from "./options.ts";
import { stderrLog } from "./terminal.ts";

export async function openSession(
  options: Options,
  createLog: (secrets: string[]) => Log = stderrLog,
): Promise<Session> {
  const connection = await readConnection(options, stderrLog());
  if (!connection.token) throw missingToken(options);
  const log = createLog(connection.secrets);
  return startSession({
    connection,
    policy: { readOnly: options.readOnly === true, toolsets: options.toolsets },
    confirm: options.confirm ?? DEFAULTS.confirm,
    budget: options.maxResultBytes ?? DEFAULTS.maxResultBytes,
    org: options.org,
    streamIdleTimeout: (options.streamIdleTimeout ?? DEFAULTS.streamIdleTimeout) * SECOND,
    audit: options.auditLog ? openAuditLog(options.auditLog, connection.secrets) : undefined,
    insights: options.insights ? (await import("../tools/insights/index.ts")).insightTools : undefined,
    log,
  });
}

function openAuditLog(path: string, secrets: string[]): AuditLog {
  try {
    const audit = new AuditLog(absolutePath(path), secrets, stderrLog(secrets));
    process.on("exit", () => audit.close());
    return audit;
  } catch (error) {
    throw new CliError(`Cannot write --audit-log: ${messageOf(error)}. Name a file in a folder that exists.`);
  }
}
