import { serveStdio } from "../mcp/stdio/serve.ts";
import { openRuntime } from "./open-runtime.ts";
import type { Options } from "./options.ts";
import { stderrLog } from "./terminal.ts";

const ORPHAN_CHECK_INTERVAL = 250;

/** Serves MCP on stdio until the client is done or gone. */
export async function serve(options: Options, onServing: () => void): Promise<void> {
  const runtime = await openRuntime(options);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(0));
  if (process.stdin.isTTY)
    stderrLog()("Waiting for an MCP client on stdin. For commands that a person can run, see --help.");
  onServing();
  const parent = process.ppid;
  await serveStdio(runtime, {
    input: process.stdin,
    output: process.stdout,
    emitNotifications: options.emitNotifications === true,
    channel: options.channel === true,
    // Calls in flight are answered after stdin ends, but not for a client that has died.
    onDraining: () => setInterval(() => process.ppid !== parent && process.exit(0), ORPHAN_CHECK_INTERVAL),
  });
}
