import { text } from "node:stream/consumers";
import { messageOf } from "../../base/failure.ts";
import { asObject, isObject, parseJson } from "../../base/json.ts";
import { Client } from "../../runtime/client.ts";
import { converse } from "../../runtime/pipeline.ts";
import type { UserReply } from "../../runtime/writes/consent.ts";
import { FAILED, usageError } from "../cli-error.ts";
import { insightsFor, openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { onStopSignal, printJson, stderrLog } from "../terminal.ts";
import { openTerminal, promptFor, type Terminal } from "./prompt.ts";

async function askOn(terminal: Terminal | undefined, question: string): Promise<UserReply> {
  terminal?.output.write(`${question}\n`);
  const typed = (await promptFor("Go ahead? [y/N] ", { terminal })) ?? "";
  return /^y(es)?$/i.test(typed.trim()) ? true : "the user declined";
}

export async function call({ operands: [name = "", json = "{}"], options }: Invocation): Promise<number> {
  const args = parseJson(json === "-" ? await text(process.stdin) : json);
  if (!isObject(args))
    throw usageError(`The arguments must be one JSON object, in quotes for the shell: '{"resourceId":"web"}'`);
  if (!options.insights && (await insightsFor({ insights: true })).some((tool) => tool.name === name))
    throw usageError(`Unknown tool: ${name}. It is one of the insight tools, so add --insights.`);
  // The runtime's log is silenced, because the result already says everything that it would.
  const client = new Client(await openRuntime(options, () => () => {}));
  onStopSignal(() => process.exit(FAILED));
  const terminal = openTerminal();
  const caller = { signal: client.closing, progress: () => {}, canAsk: terminal !== undefined };
  const result = await converse(client, name, args, caller, (question) => askOn(terminal, question)).catch((error) => {
    throw usageError(messageOf(error));
  });
  const [body, ...advice] = result.content.map((block) => block.text);
  await printJson(body?.trimEnd() ?? "");
  const { page, omitted } = asObject(result.structuredContent);
  if (asObject(page).nextCursor || omitted)
    advice.push("The result was cut, and its cursor ends with this process. Add --max-result-bytes 0 for all of it.");
  advice.forEach(stderrLog());
  return result.isError ? FAILED : 0;
}
