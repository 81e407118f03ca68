import { messageOf } from "../../base/failure.ts";
import { stringifyJson } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { FAILED } from "../cli-error.ts";
import { missingToken, readConnection } from "../config/connection.ts";
import { anonymise } from "../doctor/anonymise.ts";
import { type Check, runChecks, STEPS, skippedAfter } from "../doctor/checks.ts";
import type { Invocation } from "../program.ts";
import { print } from "../terminal.ts";

const MARKS = { pass: "ok  ", fail: "FAIL", skip: "skip" };

export async function doctor({ options }: Invocation): Promise<number> {
  const warnings: string[] = [];
  const warn = (warning: string): void => void warnings.push(anonymise(warning));
  const checks = await readConnection(options, warn).then(
    (connection) => runChecks(connection, missingToken(options).message, warn),
    (error): Check[] => skippedAfter([{ name: STEPS[0], status: "fail", detail: anonymise(messageOf(error)) }]),
  );
  const ok = checks.every(({ status }) => status !== "fail");
  const report = { ok, version: VERSION, node: process.version, platform: process.platform, checks, warnings };
  const lines = [
    `pulse-mcp ${VERSION}, Node ${process.version}, ${process.platform}`,
    ...checks.map(({ name, status, detail }) => `${MARKS[status]} ${name.padEnd(8)} ${oneLine(detail)}`),
    ...warnings,
  ];
  await print(options.json ? stringifyJson(report) : lines.join("\n"));
  return ok ? 0 : FAILED;
}
