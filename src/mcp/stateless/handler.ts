import type { ServerContext } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../base/json.ts";
import type { Caller } from "../../runtime/call.ts";

/** Answers one request in revision 2026-07-28. */
export type Handler = (params: JsonObject, caller: Caller, request: ServerContext["mcpReq"]) => Promise<object>;
