import type { Readable, Writable } from "node:stream";
import { Client } from "../../runtime/client.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { PushOptions } from "../push.ts";
import { byRevision } from "./revisions.ts";
import { StdioTransport } from "./transport.ts";

interface StdioOptions extends PushOptions {
  input: Readable;
  output: Writable;
  /** Called when the input has ended. Calls may still be in flight. */
  onDraining(): void;
}

/** Serves one client until its input has ended and every call in flight has been answered. */
export async function serveStdio(runtime: Runtime, options: StdioOptions): Promise<void> {
  const client = new Client(runtime);
  const transport = new StdioTransport(options.input, options.output, runtime.questionMemory);
  transport.start(byRevision(client, options, (message) => transport.send(message)));
  await transport.ended.promise;
  options.onDraining();
  client.close();
  await transport.idle();
  // A cancelled call gets no answer, but its write may have been sent. Wait, so that its outcome reaches the audit log.
  await runtime.pulse.writes.idle();
}
