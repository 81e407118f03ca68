import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import type { Client } from "../../runtime/client.ts";
import { cancelledBy, isRequest } from "../incoming.ts";
import type { PushOptions } from "../push.ts";
import type { Receive, Send } from "../stdio/transport.ts";
import { createServer } from "./server.ts";

/** The SDK ignores the cancellation of request 0. That id is therefore replaced by one that no client can send. */
const ZERO = "\ud800zero";

export async function bindPipe(client: Client, push: PushOptions, send: Send): Promise<Receive> {
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    send: (message) => send("id" in message && message.id === ZERO ? { ...message, id: 0 } : message),
  };
  await createServer(client, push).connect(transport);
  return (message) => {
    if (isRequest(message) && message.id === 0) message.id = ZERO;
    if (cancelledBy(message) === 0) message.params = { requestId: ZERO };
    transport.onmessage?.(message as JSONRPCMessage);
  };
}
