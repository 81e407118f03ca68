import { messageOf } from "../../base/failure.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { oneLine } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { WITHOUT_INSIGHTS } from "../../runtime/settings.ts";
import { CliError, FAILED } from "../cli-error.ts";
import { missingToken, readConnection } from "../config/connection.ts";
import { anonymise } from "../doctor/anonymise.ts";
import { type Check, runChecks, STEPS, skippedAfter } from "../doctor/checks.ts";
import type { Invocation } from "../program.ts";
import { withStoredConnection } from "../stored/choose.ts";
import { print, printJson, stderrLog } from "../terminal.ts";

const MARKS = { pass: "ok  ", fail: "FAIL", skip: "skip" };

export async function doctor({ options }: Invocation): Promise<number> {
  const warnings: string[] = [];
  const warn = (warning: string): void => void warnings.push(anonymise(warning));
  const { checks, insights } = await check(options, warn);
  const ok = checks.every(({ status }) => status !== "fail");
  const notice = ok && !insights ? WITHOUT_INSIGHTS : undefined;
  const report = { ok, version: VERSION, node: process.version, platform: process.platform, checks, warnings, notice };
  const lines = [
    `pulse-mcp ${VERSION}, Node ${process.version}, ${process.platform}`,
    ...checks.flatMap(linesOf),
    ...warnings,
    ...(notice ? [notice] : []),
  ];
  await (options.json ? printJson(stringifyJson(report)) : print(lines.join("\n")));
  return ok ? 0 : FAILED;
}

async function check(given: Invocation["options"], warn: Log): Promise<{ checks: Check[]; insights?: boolean }> {
  try {
    // People paste stderr into a bug report along with the rest, so it must name no host either.
    const options = withStoredConnection(given, (message) => stderrLog()(anonymise(message)));
    const checks = await runChecks(await readConnection(options, warn), missingToken(options).message, warn);
    return { checks, insights: options.insights };
  } catch (error) {
    return { checks: failedToConnect(error) };
  }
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
