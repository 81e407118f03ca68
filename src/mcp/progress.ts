import { asObject, type JsonObject } from "../base/json.ts";
import type { Caller } from "../runtime/call.ts";

/** Returns a function that reports a request's progress. It does nothing unless the request asked for progress. */
export function progressOf(
  meta: unknown,
  send: (notification: { method: string; params: JsonObject }) => Promise<void>,
): Caller["progress"] {
  const { progressToken } = asObject(meta);
  let steps = 0;
  return (message) => {
    if (progressToken === undefined) return;
    send({ method: "notifications/progress", params: { progressToken, progress: ++steps, message } }).catch(() => {});
  };
}
