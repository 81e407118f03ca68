import { asObject, asTexts, type JsonObject, omit } from "../../base/json.ts";
import type { PulseRequest, WriteRequest } from "../http/client.ts";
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

/** The manifest says what Pulse's answer looks like. */
export function toWriteRequest(capability: Capability, args: JsonObject): WriteRequest {
  const { outputSchema, responseShape, errorCodes, mode } = capability;
  const properties = asObject(outputSchema?.properties);
  const required = asTexts(outputSchema?.required);
  // `{items,count}` is how the manifest describes a bare array.
  const names = responseShape?.endsWith("[]") ? [] : required.length > 0 ? required : Object.keys(properties);
  // Only the shape's text, such as `{ status: "success" }`, has the value that tells it from a proxy's "ok".
  const valuesOf = (name: string): string[] =>
    name === "status" && responseShape?.includes('"success"') ? ["success", "error"] : [];
  const proof = {
    fields: Object.fromEntries(names.map((name) => [name, valuesOf(name)])),
    empty: !outputSchema && !responseShape,
    refusals: errorCodes,
    harmless: mode === "mixed",
  };
  return { ...toRequest(capability, args), proof };
}
