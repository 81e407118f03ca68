import { messageOf } from "../../base/failure.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { oneLine } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { CliError, FAILED } from "../cli-error.ts";
import { missingToken, readConnection } from "../config/connection.ts";
import { anonymise } from "../doctor/anonymise.ts";
import { type Check, runChecks, STEPS, skippedAfter } from "../doctor/checks.ts";
import type { Invocation } from "../program.ts";
import { withStoredConnection } from "../stored/choose.ts";
import { print, stderrLog } from "../terminal.ts";

const MARKS = { pass: "ok  ", fail: "FAIL", skip: "skip" };

export async function doctor({ options }: Invocation): Promise<number> {
  const warnings: string[] = [];
  const warn = (warning: string): void => void warnings.push(anonymise(warning));
  const checks = await connect(options, warn).then(
    (connection) => runChecks(connection, missingToken(options).message, warn),
    failedToConnect,
  );
  const ok = checks.every(({ status }) => status !== "fail");
  const report = { ok, version: VERSION, node: process.version, platform: process.platform, checks, warnings };
  const lines = [
    `pulse-mcp ${VERSION}, Node ${process.version}, ${process.platform}`,
    ...checks.flatMap(linesOf),
    ...warnings,
  ];
  await print(options.json ? stringifyJson(report) : lines.join("\n"));
  return ok ? 0 : FAILED;
}

async function connect(options: Invocation["options"], warn: Log): Promise<Connection> {
  // People paste stderr into a bug report along with the rest, so it must name no host either.
  const note = (message: string): void => stderrLog()(anonymise(message));
  return readConnection(withStoredConnection(options, note), warn);
}

function failedToConnect(error: unknown): Check[] {
  const choices = error instanceof CliError ? error.choices.map((choice) => anonymise(choice)) : [];
  const detail = anonymise(messageOf(error));
  return skippedAfter([{ name: STEPS[0], status: "fail", detail, ...(choices.length > 0 && { choices }) }]);
}

function linesOf({ name, status, detail, choices = [], usable = [], missingScopes = [] }: Check): string[] {
  const start = `${MARKS[status]} ${name.padEnd(8)} `;
  const below = [
    ...choices,
    ...(usable.length > 0 && missingScopes.length > 0 ? [`usable: ${usable.join(", ")}`] : []),
    ...missingScopes.map(({ scope, neededBy }) => `need the scope ${scope}: ${neededBy.join(", ")}`),
  ];
  return [start + oneLine(detail), ...below.map((line) => " ".repeat(start.length) + oneLine(line))];
}
