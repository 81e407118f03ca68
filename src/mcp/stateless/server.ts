// Binds the surface to `@modelcontextprotocol/server`, for every request that names revision 2026-07-28.
import type { Result, Server, ServerContext } from "@modelcontextprotocol/server";
import * as z from "zod";
import { asObject, type JsonObject } from "../../base/json.ts";
import { MINUTE } from "../../base/time.ts";
import { instructionsFor } from "../instructions.ts";
import { toRpcError } from "../rpc-error.ts";
import { CAPABILITIES, callerOf, progressOf, SERVER_INFO, type Surface } from "../surface.ts";
import { callsInRounds, type Handler } from "./rounds.ts";
import type * as Sdk from "./sdk/index.ts";

/**
 * Clients may cache these lists, since only a new manifest changes them. Results that show the fleet's state keep the
 * SDK's default, which is not to cache.
 */
const STEADY_LISTS = ["tools/list", "prompts/list", "resources/templates/list"];
const LIST_LIFE = MINUTE;
/** The SDK lets any params through, because the surface checks them itself. */
const ANY_PARAMS = { params: z.looseObject({}) };

/**
 * Returns a factory for the SDK's servers. Stdio needs one server. HTTP needs one for each request, and tells it
 * whether its answer was delivered.
 */
export function serversOf(sdk: typeof Sdk, surface: Surface): (delivered?: Promise<boolean>) => Server {
  const { live } = surface.client.runtime.pulse;
  const instructions = instructionsFor(surface.client.runtime.settings);
  const callTool = callsInRounds(sdk, surface.client);
  const handlers = Object.entries(surface.handlers).map(([method, handle]): [string, Handler] => [
    method,
    async (params, caller) => {
      const result = await handle(params, caller);
      return STEADY_LISTS.includes(method) && live.manifest ? { ...result, ttlMs: LIST_LIFE } : result;
    },
  ]);
  return (delivered) => {
    const server = new sdk.Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions });
    for (const [method, handler] of handlers)
      server.setRequestHandler(method, ANY_PARAMS, (params, context) => answer(handler, params, context, delivered));
    // If `tools/call` had a registered handler, the SDK would refuse arguments that come as null or as JSON text.
    // Middleware gets the request unchecked.
    server.use("tools/call", ({ params }, context) => answer(callTool, asObject(params), context, delivered));
    return server;
  };
}

async function answer(
  handler: Handler,
  params: JsonObject,
  { mcpReq: request }: ServerContext,
  delivered: Promise<boolean> | undefined,
): Promise<Result> {
  const envelope = asObject(request.envelope);
  const caller = callerOf(
    envelope["io.modelcontextprotocol/clientInfo"],
    envelope["io.modelcontextprotocol/clientCapabilities"],
    { signal: request.signal, delivered, progress: progressOf(request._meta, request.notify) },
  );
  try {
    return (await handler(params, caller, request)) as Result;
  } catch (error) {
    const refusal = toRpcError(error);
    // This revision has no code for a missing resource, and marks one by its URI.
    if (["resource_not_found", "invalid_arguments"].includes(refusal.data.error))
      Object.assign(refusal.data, { uri: params.uri });
    throw refusal;
  }
}
