import { stringifyJson } from "../../base/json.ts";
import { openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { withStoredConnection } from "../stored/choose.ts";
import { onStopSignal, print, stderrLog } from "../terminal.ts";
import { accept } from "./accept.ts";
import { call } from "./call.ts";
import { doctor } from "./doctor.ts";
import { report } from "./report.ts";
import { setup } from "./setup.ts";
import { tools } from "./tools.ts";

/** Runs one of the commands that are meant for people, and returns its exit code. */
export function runCommand(invocation: Invocation, script: string): Promise<number> {
  const { command, options } = invocation;
  if (command === "setup") return setup(invocation, script);
  // doctor chooses the connection itself, because it reports a failure to do so as one of its checks.
  if (command === "doctor") return doctor(invocation);
  // tools needs no token, so the lack of one is no sign that a stored connection is wanted.
  if (command === "tools" && !options.connection) return tools(invocation);
  // So does report, whose page must then say that the check failed.
  if (command === "report") return report(invocation);
  const commands = { accept, call, tools, watch };
  return commands[command as keyof typeof commands]({
    ...invocation,
    options: withStoredConnection(options, stderrLog()),
  });
}

export async function watch({ options }: Invocation): Promise<number> {
  const runtime = await openRuntime(options);
  const stopped = new Promise<void>(onStopSignal);
  runtime.pulse.feed.listen(runtime, ({ kind, data }) => print(stringifyJson({ kind, ...data })));
  stderrLog()(`Watching for events. Ctrl-C ends it.${options.insights ? "" : " To see alerts too, add --insights."}`);
  await stopped;
  return 0;
}
