import { Clock } from "../../base/clock.ts";
import { messageOf } from "../../base/failure.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { markTold, readTold } from "../../fleet/answers/changes.ts";
import { parseSince } from "../../fleet/model/when.ts";
import type { KeptFiles } from "../../fleet/read/options.ts";
import { type Found, makeReport, unmadeReport } from "../../report/report.ts";
import { pluginOutput } from "../../views/report/nagios.ts";
import { reportPage } from "../../views/report/page.tsx";
import { reportText } from "../../views/report/text.ts";
import { CliError, FAILED, usageError, withCandidates } from "../cli-error.ts";
import { absolutePath } from "../config/setting-files.ts";
import { openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { withStoredConnection } from "../stored/choose.ts";
import { print, printAsItIs, printJson, stderrLog } from "../terminal.ts";
import { replaceOutput } from "./replace-output.ts";

/** For `--exit-code`. 1 and 2 mean what they do for every command. */
const EXIT_CODES = { ok: 0, warning: 0, critical: 3, incomplete: 4 };

type Options = Invocation["options"];

export async function report({ options }: Invocation): Promise<number> {
  refuseContradictions(options);
  const { html, nagios, exitCode, resource = "" } = options;
  // Cron mails whatever a command prints, so a run with nothing to tell keeps its remarks to itself too.
  const remarks: string[] = [];
  const remark: Log = options.onlyChanges ? (line) => remarks.push(line) : stderrLog();
  const { found, baseUrl, files } = await check(options, remark).catch((error) => {
    remarks.forEach(stderrLog());
    if (html && html !== "-") writeFailure(html, error);
    throw withCandidates(error);
  });

  const { json, toRead, news } = found;
  const isQuiet = news?.extent === "nothing";
  if (!isQuiet) {
    remarks.forEach(stderrLog());
    await publish(found, baseUrl, options);
  }
  // If this fails, the next run only tells the same again.
  if (news) await markTold(files, resource, news.told).catch(() => {});

  if (nagios) return pluginOutput(toRead).code;
  const { problems, backups, storage, updates, changes, unchecked, status } = json;
  if (problems ?? backups ?? storage ?? updates ?? changes) return exitCode ? EXIT_CODES[status] : 0;
  if (isQuiet) return FAILED;
  throw new CliError(`Nothing could be checked. ${unchecked[0]?.why}`, FAILED);
}

function refuseContradictions({ html, json, showLocalOnly, nagios, exitCode, onlyChanges }: Options): void {
  if (html === "-" && json) throw usageError("--json and --html - would both print. Give --html a file.");
  if (showLocalOnly && json && !html)
    throw usageError("--show-local-only is for the text and the page. --json always withholds what the tools do.");
  if (nagios && (json || html === "-" || exitCode || onlyChanges))
    throw usageError(
      "--nagios has its own line and codes. Leave out --json, --html -, --exit-code and --only-changes.",
    );
}

async function check(options: Options, remark: Log): Promise<{ found: Found; baseUrl: string; files: KeptFiles }> {
  const connected = withStoredConnection(options, remark);
  // The report says all that the runtime would log.
  const { pulse, clock } = await openRuntime({ ...connected, insights: true }, () => () => {}, remark);
  const { resource, showLocalOnly = false } = options;
  const { files } = pulse.fleet;
  const now = clock.now();
  const from = startOfPeriod(options.since, now);
  const onlyChanges = options.onlyChanges ? { earlier: readTold(files, resource ?? "") } : undefined;

  showProgress("Reading from Pulse…");
  const onWait = (seconds: number): void => showProgress(`Waiting ${seconds} s, to keep within Pulse's rate limit…`);
  const request = { from, now, name: connected.name, resource, onlyChanges, showLocalOnly, onWait };
  const found = await makeReport(pulse.fleet, request).finally(() => showProgress(""));
  return { found, baseUrl: pulse.http.connection.baseUrl, files };
}

/** A report in which every check failed is written too, or yesterday's page would pass for today's. */
async function publish(found: Found, baseUrl: string, { html, json, nagios }: Options): Promise<void> {
  if (html === "-") await printAsItIs(reportPage(found.toRead, baseUrl));
  else if (html) writePage(html, `${reportPage(found.toRead, baseUrl)}\n`);
  if (nagios) await print(pluginOutput(found.toRead).line);
  else if (json) await printJson(stringifyJson(found.json));
  else if (!html) await printAsItIs(reportText(found.toRead, process.stdout.isTTY && process.stdout.hasColors()));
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
