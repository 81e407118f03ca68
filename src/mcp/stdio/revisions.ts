import type { Client } from "../../runtime/client.ts";
import { isRequest, namesRevision } from "../incoming.ts";
import { isPushing, type PushOptions } from "../push.ts";
import type { Receive, Send } from "./binding.ts";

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
