import { stringifyJson } from "../../base/json.ts";
import { openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { print, stderrLog } from "../terminal.ts";

export async function watch({ options }: Invocation): Promise<number> {
  const runtime = await openRuntime(options);
  const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  runtime.pulse.feed.listen(runtime, ({ kind, data }) => print(stringifyJson({ kind, ...data })));
  stderrLog()(`Watching for events. Ctrl-C ends it.${options.insights ? "" : " To see alerts too, add --insights."}`);
  await stopped;
  return 0;
}
