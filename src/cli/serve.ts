import { serveStdio } from "../mcp/stdio/serve.ts";
import { usageError } from "./cli-error.ts";
import { type Options, pushOptionsOf, usesHttp } from "./config/options.ts";
import { openRuntime } from "./open-runtime.ts";
import { onStopSignal, stderrLog } from "./terminal.ts";

const ORPHAN_CHECK_INTERVAL = 250;

/** Serves MCP over HTTP, or on stdio until the client is done or gone. */
export async function serve(options: Options, onServing: (started: Promise<void>) => void): Promise<void> {
  if (options.http) {
    const { serveOverHttp } = await import("./serve-http.ts");
    return serveOverHttp(options.http, options, onServing);
  }
  if (usesHttp(options)) throw usageError("--http-token-file and --http-allowed-hosts need --http. Add --http PORT.");
  const runtime = await openRuntime(options);
  onStopSignal(() => process.exit(0));
  if (process.stdin.isTTY)
    stderrLog()("Waiting for an MCP client on stdin. For commands that a person can run, see --help.");
  onServing(runtime.pulse.live.load());
  const parent = process.ppid;
  await serveStdio(runtime, {
    input: process.stdin,
    output: process.stdout,
    ...pushOptionsOf(options),
    // Calls in flight are answered after stdin ends, but not for a client that has died.
    onDraining: () => setInterval(() => process.ppid !== parent && process.exit(0), ORPHAN_CHECK_INTERVAL),
  });
}
