import { stringifyJson } from "../../base/json.ts";
import { openSession } from "../open-session.ts";
import type { Invocation } from "../program.ts";
import { print, stderrLog } from "../terminal.ts";

export async function watch({ options }: Invocation): Promise<number> {
  const { feed } = await openSession(options);
  const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  feed.attach(({ kind, data }) => print(stringifyJson({ kind, ...data })));
  stderrLog()("Watching for events. Ctrl-C ends it.");
  await stopped;
  return 0;
}
