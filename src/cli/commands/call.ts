import { text } from "node:stream/consumers";
import { messageOf } from "../../base/failure.ts";
import { asObject, isObject, parseJson } from "../../base/json.ts";
import type { Ask } from "../../tools/consent.ts";
import { FAILED, usageError } from "../cli-error.ts";
import { openSession } from "../open-session.ts";
import type { Invocation } from "../program.ts";
import { print, stderrLog } from "../terminal.ts";
import { promptFor } from "./prompt.ts";

const askOnTerminal: Ask = async (question) => {
  process.stderr.write(`${question}\n`);
  return /^y(es)?$/i.test((await promptFor("Go ahead? [y/N] "))?.trim() ?? "") || "the user declined";
};

export async function call({ operands: [name = "", json = "{}"], options }: Invocation): Promise<number> {
  const args = parseJson(json === "-" ? await text(process.stdin) : json);
  if (!isObject(args))
    throw usageError(`The arguments must be one JSON object, in quotes for the shell: '{"resourceId":"web"}'`);
  // The result says all that the session would log.
  const { runner } = await openSession(options, () => () => {});
  const { signal } = new AbortController();
  const caller = { signal, closing: signal, progress: () => {}, ask: process.stdin.isTTY ? askOnTerminal : undefined };
  const result = await runner.call(name, args, caller).catch((error) => {
    throw usageError(messageOf(error));
  });
  const [body, ...advice] = result.content.map((block) => block.text);
  await print(body?.trimEnd() ?? "");
  const { page, omitted } = asObject(result.structuredContent);
  if (asObject(page).nextCursor || omitted)
    advice.push("The result was cut, and its cursor ends with this process. Add --max-result-bytes 0 for all of it.");
  advice.forEach(stderrLog());
  return result.isError ? FAILED : 0;
}
