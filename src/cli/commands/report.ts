import { writeFileSync } from "node:fs";
import { messageOf } from "../../base/failure.ts";
import { stringifyJson } from "../../base/json.ts";
import { withoutCharts } from "../../fleet/answers/forecast-storage.ts";
import { makeReport } from "../../fleet/answers/report.ts";
import { startOf } from "../../fleet/since.ts";
import { reportPage } from "../../views/report/page.tsx";
import { reportText } from "../../views/report/text.ts";
import { CliError, FAILED, usageError } from "../cli-error.ts";
import { absolutePath } from "../config/setting-files.ts";
import { openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { print } from "../terminal.ts";

/** For `--exit-code`. 1 and 2 mean what they do for every command. */
const EXIT_CODES = { ok: 0, warning: 0, critical: 3, incomplete: 4 };

export async function report({ options }: Invocation): Promise<number> {
  const { html, json } = options;
  if (html === "-" && json) throw usageError("--json and --html - would both print. Give --html a file.");
  // The report says all that the runtime would log.
  const { pulse, clock } = await openRuntime({ ...options, insights: true }, () => () => {});
  const now = clock.now();
  const period = { now, from: startOfPeriod(options.since, now) };
  const found = await makeReport(pulse.fleet, period, showProgress).finally(() => showProgress(""));

  // A report in which every check failed is written too, or yesterday's page would pass for today's.
  if (html === "-") await print(reportPage(found));
  else if (html) writePage(html, reportPage(found));
  if (json) await print(stringifyJson({ ...found, storage: found.storage && withoutCharts(found.storage) }));
  else if (!html) process.stdout.write(`${reportText(found, process.stdout.isTTY && process.stdout.hasColors())}\n`);

  const { problems, backups, storage, updates, changes, unchecked } = found;
  if (!(problems ?? backups ?? storage ?? updates ?? changes))
    throw new CliError(`Nothing could be checked. ${unchecked[0]?.why}`, FAILED);
  return options.exitCode ? EXIT_CODES[found.status] : 0;
}

function startOfPeriod(since: string | undefined, now: number): number {
  try {
    return startOf(since, now);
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
    writeFileSync(absolutePath(path), page);
  } catch (error) {
    throw new CliError(`Cannot write --html: ${messageOf(error)}. Name a file in a folder that exists.`);
  }
}
