import { asObject, asTexts, type JsonObject, omit } from "../../base/json.ts";
import type { PulseRequest, WriteRequest } from "../http/client.ts";
import type { Proof } from "../http/proof.ts";
import { fillPath, withQuery } from "../http/route.ts";
import type { Capability } from "./manifest.ts";

/** Path arguments stay out of the body, where Pulse would reject them as unknown fields. */
export function toRequest({ method, path: template, pathNames }: Capability, args: JsonObject): PulseRequest {
  const path = fillPath(template, args);
  const rest = omit(args, pathNames);
  return method === "GET" || method === "DELETE"
    ? { method, path: withQuery(path, rest), ...(rest.format === "yaml" && { asksForYaml: true }) }
    : { method, path, body: rest };
}

/**
 * Answers that the manifest does not describe well enough. The oldest manifests have no schemas for them, and none
 * says that clearing always answers 204.
 */
const KNOWN_ANSWERS: [RegExp, Proof][] = [
  [/^clear_operator_state$/, { fields: {}, empty: "always" }],
  [/^set_operator_state$/, { fields: { canonicalId: [] }, empty: false }],
  [/^(acknowledge|snooze|dismiss|resolve)_finding$/, { fields: { success: [] }, empty: false }],
];

/** Makes the request for a write, with the manifest's description of Pulse's answer as its proof. */
export function toWriteRequest(capability: Capability, args: JsonObject): WriteRequest {
  const { name, outputSchema, responseShape, errorCodes, mode } = capability;
  const properties = asObject(outputSchema?.properties);
  const required = asTexts(outputSchema?.required);
  const described = required.length > 0 ? required : Object.keys(properties);
  // The manifest describes a bare array as `{items,count}`, but Pulse's answer has neither field.
  const names = responseShape?.endsWith("[]") ? [] : described;
  // A proxy may have a `status` too, such as "ok" or "queued".
  const statuses = names.length > 1 || responseShape?.includes('"success"') ? ["success", "error"] : [];
  const proof = {
    fields: Object.fromEntries(names.map((field) => [field, field === "status" ? statuses : []])),
    empty: !outputSchema && !responseShape,
    refusals: errorCodes,
    harmless: mode === "mixed",
    ...KNOWN_ANSWERS.find(([known]) => known.test(name))?.[1],
  };
  return { ...toRequest(capability, args), proof };
}
