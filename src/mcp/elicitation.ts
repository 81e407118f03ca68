import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ElicitResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { MINUTE } from "../base/time.ts";
import type { Ask } from "../tools/consent.ts";

/** As long as a plan lives. */
const ANSWER_TIMEOUT = 5 * MINUTE;

// A form with no field is one that a client may accept by itself.
const FORM = {
  type: "object",
  properties: { confirm: { type: "boolean", title: "Yes, go ahead" } },
  required: ["confirm"],
};

/** How to ask this client's user, if it can be asked. The question is withdrawn when one of `signals` aborts. */
export function askThrough(server: Server, signals: AbortSignal[]): Ask | undefined {
  const elicitation = server.getClientCapabilities()?.elicitation;
  if (!elicitation || (elicitation.url && !elicitation.form)) return undefined;
  return async (message) => {
    const withdrawn = new AbortController();
    const withdraw = (): void => withdrawn.abort();
    for (const signal of signals) signal.aborted ? withdraw() : signal.addEventListener("abort", withdraw);
    try {
      const { action, content } = await server.request(
        { method: "elicitation/create", params: { message, requestedSchema: FORM } },
        ElicitResultSchema,
        { signal: withdrawn.signal, timeout: ANSWER_TIMEOUT },
      );
      if (action === "accept" && content?.confirm === true) return true;
      return action === "cancel" ? "the question was dismissed, as a headless client does" : "the user declined";
    } catch {
      return "the question got no answer";
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", withdraw);
    }
  };
}
