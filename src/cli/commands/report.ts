import { Clock } from "../../base/clock.ts";
import { messageOf } from "../../base/failure.ts";
import { stringifyJson } from "../../base/json.ts";
import { parseSince } from "../../fleet/model/when.ts";
import { makeReport, unmadeReport } from "../../report/report.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { reportPage } from "../../views/report/page.tsx";
import { reportText } from "../../views/report/text.ts";
import { CliError, FAILED, usageError } from "../cli-error.ts";
import { absolutePath } from "../config/setting-files.ts";
import { openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { withStoredConnection } from "../stored/choose.ts";
import { printAsItIs, printJson, stderrLog } from "../terminal.ts";
import { replaceOutput } from "./replace-output.ts";

/** For `--exit-code`. 1 and 2 mean what they do for every command. */
const EXIT_CODES = { ok: 0, warning: 0, critical: 3, incomplete: 4 };

export async function report({ options }: Invocation): Promise<number> {
  const { html, json, showLocalOnly = false } = options;
  if (html === "-" && json) throw usageError("--json and --html - would both print. Give --html a file.");
  if (showLocalOnly && json && !html)
    throw usageError("--show-local-only is for the text and the page. --json always withholds what the tools do.");
  const { pulse, now, from } = await prepare(options).catch((error) => {
    if (html && html !== "-") writeFailure(html, error);
    throw error;
  });

  showProgress("Reading from Pulse…");
  const onWait = (seconds: number): void => showProgress(`Waiting ${seconds} s, to keep within Pulse's rate limit…`);
  const found = await makeReport(pulse.fleet, { from, now, showLocalOnly, onWait }).finally(() => showProgress(""));

  // A report in which every check failed is written too, or yesterday's page would pass for today's.
  const { baseUrl } = pulse.http.connection;
  if (html === "-") await printAsItIs(reportPage(found.toRead, baseUrl));
  else if (html) writePage(html, `${reportPage(found.toRead, baseUrl)}\n`);
  if (json) await printJson(stringifyJson(found.json));
  else if (!html) await printAsItIs(reportText(found.toRead, process.stdout.isTTY && process.stdout.hasColors()));

  const { problems, backups, storage, updates, changes, unchecked, status } = found.json;
  if (!(problems ?? backups ?? storage ?? updates ?? changes))
    throw new CliError(`Nothing could be checked. ${unchecked[0]?.why}`, FAILED);
  return options.exitCode ? EXIT_CODES[status] : 0;
}

async function prepare(
  options: Invocation["options"],
): Promise<{ pulse: Runtime["pulse"]; now: number; from: number }> {
  const connected = withStoredConnection(options, stderrLog());
  // The report says all that the runtime would log.
  const { pulse, clock } = await openRuntime({ ...connected, insights: true }, () => () => {});
  const now = clock.now();
  return { pulse, now, from: startOfPeriod(options.since, now) };
}

/** Yesterday's page must not pass for today's, even if the check cannot begin. */
function writeFailure(path: string, error: unknown): void {
  const report = unmadeReport(messageOf(error), new Clock().now());
  try {
    writePage(path, `${reportPage(report, "")}\n`);
  } catch (failure) {
    stderrLog()(messageOf(failure));
  }
}

function startOfPeriod(since: string | undefined, now: number): number {
  try {
    return parseSince(since, now, "local");
  } catch (error) {
    throw usageError(`--${messageOf(error)}`);
  }
}

function showProgress(line: string): void {
  if (!process.stderr.isTTY) return;
  process.stderr.cursorTo(0);
  process.stderr.clearLine(0);
  process.stderr.write(line);
}

function writePage(path: string, page: string): void {
  try {
    replaceOutput(absolutePath(path), page);
  } catch (error) {
    const advice = "Name a file in a folder that exists, that you may write to, and that has room.";
    throw new CliError(`Cannot write --html: ${messageOf(error)}. ${advice}`);
  }
}
