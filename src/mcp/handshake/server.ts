// Binds the surface to `@modelcontextprotocol/sdk`, for every client that opens with `initialize`.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  ElicitResultSchema,
  type Notification,
  type Request,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { Failure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import type { Caller } from "../../runtime/call.ts";
import type { Client } from "../../runtime/client.ts";
import { converse } from "../../runtime/pipeline.ts";
import { QUESTION_LIFE, type UserReply } from "../../runtime/writes/consent.ts";
import { namesRevision } from "../incoming.ts";
import { instructionsFor } from "../instructions.ts";
import { type Notify, type PushOptions, pushCapabilities, startPushing } from "../push.ts";
import { toRpcError } from "../rpc-error.ts";
import { Subscriptions } from "../subscriptions.ts";
import {
  CAPABILITIES,
  CONSENT_FORM,
  callerOf,
  progressOf,
  SERVER_INFO,
  Surface,
  toolNameOf,
  userReplyOf,
} from "../surface.ts";
import type { Delivery } from "./session.ts";

type Extra = RequestHandlerExtra<Request, Notification>;
type Handler = (params: JsonObject, caller: Caller, extra: Extra) => object | Promise<object>;

type RequestSchema = z.ZodObject<{ method: z.ZodLiteral<string> }, z.core.$loose>;

/** The request schema of each method. All clients share these, since a set for each would be most of its memory. */
const schemas = new Map<string, RequestSchema>();

/** `deliveryOf` is given over HTTP, where each answer travels on a connection of its own. */
export function createServer(client: Client, push: PushOptions, deliveryOf?: (id: RequestId) => Delivery): Server {
  const capabilities = { ...CAPABILITIES, experimental: pushCapabilities(client, push) };
  const server = new Server(SERVER_INFO, { capabilities, instructions: instructionsFor(client.runtime.settings) });
  const surface = new Surface(client);
  let initialized = false;
  const notify: Notify = async (method, params) => {
    if (initialized) await server.notification({ method, params }).catch(() => {});
  };
  server.oninitialized = () => {
    if (initialized) return;
    initialized = true;
    startPushing(client, push, notify);
  };
  surface.watchLists((list) => void notify(`notifications/${list}/list_changed`));

  const callerFor = (extra: Extra): Caller => {
    const delivery = deliveryOf?.(extra.requestId);
    return callerOf(server.getClientVersion(), server.getClientCapabilities(), {
      signal: delivery ? AbortSignal.any([extra.signal, delivery.signal]) : extra.signal,
      delivered: delivery?.delivered,
      progress: progressOf(extra._meta, extra.sendNotification),
    });
  };

  const subscriptions = new Subscriptions(surface, (uri) => notify("notifications/resources/updated", { uri }));
  const handlers: Record<string, Handler> = {
    ...surface.handlers,
    "resources/subscribe": async ({ uri }) => {
      await subscriptions.add(String(uri));
      return {};
    },
    "resources/unsubscribe": ({ uri }) => {
      subscriptions.remove(String(uri));
      return {};
    },
  };
  for (const [method, handler] of Object.entries(handlers)) {
    server.setRequestHandler(schemaOf(method), (request, extra) =>
      answer(handler, request.params, callerFor(extra), extra),
    );
  }
  const callTool: Handler = (params, caller, extra) =>
    converse(client, toolNameOf(params), params.arguments, caller, (text) => ask(text, client, caller, extra));
  // If `tools/call` had a registered handler, the SDK would refuse arguments that come as null or as JSON text. The
  // fallback handler gets the request unchecked.
  server.fallbackRequestHandler = async ({ method, params }, extra) => {
    if (method !== "tools/call") throw toRpcError(new Failure("unknown_method", "Method not found"));
    return answer(callTool, params, callerFor(extra), extra);
  };
  return server;
}

/**
 * This schema accepts any params. The surface checks them, because the SDK would report bad ones as an internal error.
 */
function schemaOf(method: string): RequestSchema {
  const schema = schemas.get(method) ?? z.looseObject({ method: z.literal(method) });
  schemas.set(method, schema);
  return schema;
}

async function answer(handler: Handler, params: unknown, caller: Caller, extra: Extra): Promise<JsonObject> {
  try {
    // A request in revision 2026-07-28 declares its own capabilities. Serving it here could skip a question that its
    // user should be asked.
    if (namesRevision(params))
      throw new Failure(
        "unsupported_revision",
        "This connection does not speak the revision that the request names. Open with initialize.",
      );
    return (await handler(asObject(params), caller, extra)) as JsonObject;
  } catch (error) {
    throw toRpcError(error);
  }
}

/** Asks the user to confirm. The question is withdrawn if its call is cancelled or cut off, or the client leaves. */
async function ask(message: string, client: Client, caller: Caller, extra: Extra): Promise<UserReply> {
  const withdrawn = new AbortController();
  const withdraw = (): void => withdrawn.abort();
  const signals = [caller.signal, client.closing];
  for (const signal of signals) {
    if (signal.aborted) withdraw();
    else signal.addEventListener("abort", withdraw);
  }
  try {
    const request = { method: "elicitation/create", params: { message, requestedSchema: CONSENT_FORM } };
    return userReplyOf(
      await extra.sendRequest(request, ElicitResultSchema, { signal: withdrawn.signal, timeout: QUESTION_LIFE }),
    );
  } catch {
    return "the question got no answer";
  } finally {
    for (const signal of signals) signal.removeEventListener("abort", withdraw);
  }
}
