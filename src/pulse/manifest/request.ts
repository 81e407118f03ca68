import { type JsonObject, omit } from "../../base/json.ts";
import type { PulseRequest } from "../http/client.ts";
import { fillPath, withQuery } from "../http/route.ts";
import type { Capability } from "./manifest.ts";

/** Path arguments stay out of the body, where Pulse would reject them as unknown fields. */
export function toRequest({ method, path: template, pathNames }: Capability, args: JsonObject): PulseRequest {
  const path = fillPath(template, args);
  const rest = omit(args, pathNames);
  return method === "GET" || method === "DELETE"
    ? { method, path: withQuery(path, rest) }
    : { method, path, body: rest };
}
