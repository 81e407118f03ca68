import { type Failure, toFailure } from "../base/failure.ts";
import { isObject, type JsonObject, stringifyJson, withFields } from "../base/json.ts";
import type { Reply } from "../pulse/http/response.ts";

/** What a tool has to say, before it is cut to the budget. */
export interface Answer<Body = JsonObject> {
  body: Body;
  /** Pulse's own text of `body`, where there is one to pass on untouched. */
  text?: string;
  /** Pulse's text of `body` before the adapter added to it. It shows how large the body is at least. */
  shorterText?: string | undefined;
  /** A second text block. */
  advice?: string | undefined;
  failed?: boolean;
  /**
   * Makes the data for the tool's view, which no model reads. It may cost requests, so it is called only for a client
   * that shows views.
   */
  viewData?(): object | Promise<object>;
  /** Runs once the answer has gone out whole to a caller that still waited for it. `text` is its first page. */
  onDelivered?: ((text: string) => void) | undefined;
}

export type FailedAnswer = Answer & { failed: true };

/** A successful answer has the body that its tool declares. A failed one may have any. */
export type AnswerOrFailure<Body> = Answer<Body> | FailedAnswer;

export interface ToolResult {
  content: { type: "text"; text: string }[];
  structuredContent?: JsonObject;
  isError?: true;
  _meta?: JsonObject;
}

/** Structured content must be an object, so an array or a bare value is wrapped. */
export function answerOf({ status, text, value }: Reply): Answer {
  if (value === undefined) return { body: { success: true, status } };
  if (isObject(value)) return { body: value, text };
  return { body: Array.isArray(value) ? { items: value, count: value.length } : { value }, text };
}

export function answerOfFailure({ code, message, info }: Failure): FailedAnswer {
  if (info.pulseBody)
    return { body: info.pulseBody.value, text: info.pulseBody.text, advice: info.advice, failed: true };
  return { body: { error: code, message, ...info.details }, failed: true };
}

/** Turns `outcome_unknown` into an answer, which can then say what the write may have changed. Other errors throw. */
export function answerIfLost(error: unknown): FailedAnswer {
  const failure = toFailure(error);
  if (failure.code !== "outcome_unknown") throw error;
  return answerOfFailure(failure);
}

/** Adds the adapter's fields to an answer. Pulse's own text no longer matches the body, so it is dropped. */
export function extend<Body extends JsonObject, Fields extends JsonObject>(
  { text: _, ...answer }: Answer<Body>,
  fields: Fields,
): Answer<Body & Fields> {
  return { ...answer, body: withFields(answer.body, fields) };
}

/**
 * Adds a remark about the call itself, such as its ignored arguments. It comes first, because an ignored filter changes
 * what all the rest means. If Pulse sent a bare array, that text stays as it is, because its readers expect an array,
 * and the remark goes into the second text block.
 */
export function remarkOn(answer: Answer, remark: JsonObject | undefined): Answer {
  if (!remark) return answer;
  const body = { ...remark, ...withFields(answer.body, remark) };
  if (!answer.text?.trimStart().startsWith("[")) return { ...extend(answer, remark), body };
  const advice = [answer.advice, stringifyJson(remark)].filter(Boolean).join(" ");
  return { ...answer, body, advice };
}

/** A failure has no structured content, because clients would check it against the tool's output schema and throw. */
export function toResult({ body, advice, failed }: Answer, text: string): ToolResult {
  const content: ToolResult["content"] = [{ type: "text", text }];
  if (advice) content.push({ type: "text", text: advice });
  return failed ? { content, isError: true } : { content, structuredContent: body };
}
