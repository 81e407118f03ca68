import { createHash } from "node:crypto";
import { isObject, stringifyJson } from "./json.ts";

/** A short key that is equal for equal JSON values, whatever the order of their fields and however large they are. */
export function fingerprint(value: unknown): string {
  return createHash("sha256")
    .update(stringifyJson(inKeyOrder(value)))
    .digest("base64");
}

function inKeyOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inKeyOrder);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, inKeyOrder(value[key])]),
  );
}
