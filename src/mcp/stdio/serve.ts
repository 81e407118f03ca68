import type { Readable, Writable } from "node:stream";
import { Client } from "../../runtime/client.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { isRequest, namesRevision } from "../incoming.ts";
import { isPushing, type PushOptions } from "../push.ts";
import { type Receive, type Send, StdioTransport } from "./transport.ts";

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

/**
 * Hands each message to the SDK that serves its revision, and loads that SDK when it is first needed. The first request
 * other than `server/discover` fixes the revision. From then on one SDK gets every message, and refuses those of the
 * other revision.
 */
export function byRevision(client: Client, push: PushOptions, send: Send): Receive {
  const handshake = onDemand(async () => (await import("../handshake/pipe.ts")).bindPipe(client, push, send));
  const stateless = onDemand(async () => (await import("../stateless/pipe.ts")).bindPipe(client, send));
  let fixed = isPushing(push) ? handshake : undefined;
  return (message) => {
    const receive = fixed ?? (namesRevision(message.params) ? stateless : handshake);
    if (isRequest(message) && message.method !== "server/discover") fixed = receive;
    receive(message);
  };
}

/** Loads a binding on its first message. Messages that arrive meanwhile are delivered in order. */
function onDemand(bind: () => Promise<Receive>): Receive {
  let binding: Promise<Receive> | undefined;
  return (message) => {
    binding ??= bind();
    void binding.then((receive) => receive(message));
  };
}
