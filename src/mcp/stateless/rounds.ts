// In revision 2026-07-28 a call that needs consent returns `input_required`, and the client repeats the call with its
// user's reply. The signed state that travels with it holds only the question's id. The write itself stays in the
// pipeline, which sends it once and checks that the repeated call is the same.

import type { ServerContext } from "@modelcontextprotocol/server";
import { invalidArguments, messageOf } from "../../base/failure.ts";
import { type JsonObject, measureJson, stringifyJson } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import type { Caller } from "../../runtime/call.ts";
import type { Client } from "../../runtime/client.ts";
import { answerQuestion, callTool } from "../../runtime/pipeline.ts";
import { QUESTION_LIFE } from "../../runtime/writes/consent.ts";
import { CONSENT_FORM, toolNameOf, userReplyOf } from "../surface.ts";
import type * as Sdk from "./sdk/index.ts";

export function callsInRounds(sdk: typeof Sdk, client: Client): Handler {
  const { questionMemory } = client.runtime;
  let codec: ReturnType<typeof sdk.createRequestStateCodec<string>> | undefined;
  // The codec is made on first use, because loading Web Crypto would slow every start.
  const states = (): NonNullable<typeof codec> =>
    (codec ??= sdk.createRequestStateCodec({
      key: crypto.getRandomValues(new Uint8Array(32)),
      ttlSeconds: QUESTION_LIFE / SECOND,
    }));
  const idOf = async (state: unknown): Promise<string> => {
    try {
      return await states().verify(state as string, {} as ServerContext);
    } catch (error) {
      // A late reply is not a protocol error. No question has an empty id, so the pipeline reports it as expired.
      if (messageOf(error) === "expired") return "";
      throw invalidArguments(
        "An answer needs the requestState of its question, unaltered. This call ran nothing. Call again without either, to be asked anew.",
      );
    }
  };

  // Checking a signature is asynchronous. Every call waits for the earlier checks, so that no write overtakes a
  // confirmed write that arrived before it.
  let checks: Promise<unknown> = Promise.resolve();

  return async (params, caller, { inputResponses, requestState, envelope }) => {
    const name = toolNameOf(params);
    const raw = params.arguments;
    const state = requestState();
    const bringsReply = state != null || Object.keys(inputResponses ?? {}).length > 0;
    if (bringsReply) {
      const reply = inputResponses?.confirm ? userReplyOf(inputResponses.confirm) : "the question got no answer";
      const checked = checks.then(() => idOf(state));
      checks = checked.catch(() => {});
      const id = await checked;
      questionMemory.release(id);
      return answerQuestion(client, { id, reply, name, raw }, caller);
    }
    await checks;
    const step = await callTool(client, name, raw, caller);
    if ("content" in step) return step;
    questionMemory.hold(step.id, measureJson(stringifyJson({ params, envelope })).memory);
    const form = { mode: "form", message: step.text, requestedSchema: CONSENT_FORM };
    return {
      resultType: "input_required",
      inputRequests: { confirm: { method: "elicitation/create", params: form } },
      requestState: await states().mint(step.id),
    };
  };
}

/** Answers one request in revision 2026-07-28. */
export type Handler = (params: JsonObject, caller: Caller, request: ServerContext["mcpReq"]) => Promise<object>;
