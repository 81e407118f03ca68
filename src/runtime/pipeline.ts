// Every call takes this path: the allowlist, its arguments, the write queue, consent, the audit log and the size
// budget.
import { isDeepStrictEqual } from "node:util";
import { Failure, invalidArguments, toFailure } from "../base/failure.ts";
import { fingerprint } from "../base/fingerprint.ts";
import { isObject, type JsonObject, omit, parseJson } from "../base/json.ts";
import { clip, nearest } from "../base/text.ts";
import { SECOND } from "../base/time.ts";
import { type Caller, conclude, openCall } from "./call.ts";
import type { OfferedTool } from "./catalogue.ts";
import type { Client } from "./client.ts";
import { expiredCursor, isPageCursor } from "./paging/pager.ts";
import { type Answer, answerOfFailure, remarkOn, type ToolResult } from "./result.ts";
import type { Runtime } from "./runtime.ts";
import { VIEW_DATA } from "./views.ts";
import { WriteAttempt } from "./writes/audit-log.ts";
import { answeredTooLate, notConfirmed, type Question, type Resumed, type UserReply } from "./writes/consent.ts";
import { beginWrite, resumeWrite } from "./writes/write-path.ts";

const MANIFEST_WAIT = 5 * SECOND;

/** A call as the client has repeated it, with its user's reply to the question `id`. */
interface RepeatedCall {
  id: string;
  reply: UserReply;
  name: string;
  raw: unknown;
}

/**
 * Runs a tool, or returns the question that its user must answer first. It throws only for `unknown_tool`, which is a
 * protocol error. Every other failure is returned as a result.
 */
export async function callTool(
  client: Client,
  name: string,
  raw: unknown,
  caller: Caller,
): Promise<ToolResult | Question> {
  const { catalogue, pulse, clock, audit } = client.runtime;
  const arrivedAt = clock.monotonic();
  if (!pulse.live.manifest && !catalogue.listed.has(name)) await clock.within(pulse.live.load(), MANIFEST_WAIT);
  const offered = catalogue.listed.get(name);
  const tool = offered?.tool ?? catalogue.hidden.get(name)?.tool;
  let attempt: WriteAttempt | undefined;
  let answer: Answer;
  let viewData: object | undefined;
  try {
    const given = readArguments(raw);
    if (isPageCursor(given.cursor)) return client.pager.resume(name, given.cursor);
    if (tool && tool.risk !== "read")
      attempt = new WriteAttempt(audit, new Date(clock.now()).toISOString(), name, given);
    if (!offered) throw refusal(client.runtime, name);
    const { args, remark } = offered.parameters.accept(withoutBlankCursor(given, offered));
    if (attempt) {
      attempt.arguments = args;
      return await beginWrite(client, { tool: offered.tool, given, args, arrivedAt, attempt }, caller);
    }
    const call = openCall(client, caller, arrivedAt);
    answer = remarkOn(await offered.tool.run(args, call, undefined), remark);
    if (caller.showsViews) viewData = await answer.viewData?.();
  } catch (error) {
    answer = answerOfFailure(toFailure(error));
  }
  const result = conclude(client, tool ?? { name }, answer, caller, attempt);
  if (!offered && answer.body.error === "unknown_tool") throw refusal(client.runtime, name);
  return viewData ? { ...result, _meta: { [VIEW_DATA]: viewData } } : result;
}

/**
 * Continues the write that a question was about. `name` and `raw` are the call as the client repeated it with the
 * reply. They must match the first call, so that a yes cannot be used for another write.
 */
export async function answerQuestion(
  client: Client,
  { id, reply, name, raw }: RepeatedCall,
  caller: Caller,
): Promise<ToolResult> {
  const write = client.consent.take(id);
  if (!write) return answerAgain(client, { id, reply, name, raw }, caller);
  const isSameCall = name === write.tool.name && isDeepStrictEqual(parseArguments(raw), write.given);
  const isStillListed = client.runtime.catalogue.listed.has(name);
  const applies = isSameCall && isStillListed ? reply : "the answer was given for another call";
  const { proposal, arrivedAt, given, attempt } = write;
  const latest = resumeWrite(client, write, applies, caller).then((result) => ({ result, hasLeft: attempt.hasLeft }));
  if (applies === true) client.consent.used.set(id, { proposal, arrivedAt, call: fingerprint([name, given]), latest });
  return (await latest).result;
}

/**
 * Takes a reply to a question that is no longer open. A client that got no answer to its yes sends that yes again. It
 * then learns what became of the write, which is sent now only if it never was.
 */
async function answerAgain(
  client: Client,
  { id, reply, name, raw }: RepeatedCall,
  caller: Caller,
): Promise<ToolResult> {
  const { catalogue, clock, audit } = client.runtime;
  const used = client.consent.used.get(id);
  const offered = catalogue.listed.get(name);
  if (!used || !offered || reply !== true || used.call !== fingerprint([name, parseArguments(raw)])) {
    const failure = reply === true || used ? answeredTooLate() : notConfirmed(reply);
    return conclude(client, { name }, answerOfFailure(failure), caller);
  }
  const given = readArguments(raw);
  const { args } = offered.parameters.accept(withoutBlankCursor(given, offered));
  const resume = async (): Promise<Resumed> => {
    const attempt = new WriteAttempt(audit, new Date(clock.now()).toISOString(), name, given);
    attempt.arguments = args;
    const write = { tool: offered.tool, given, args, attempt, proposal: used.proposal, arrivedAt: used.arrivedAt };
    return { result: await resumeWrite(client, write, true, caller), hasLeft: attempt.hasLeft };
  };
  if (offered.tool.runsOnce) return (await resume()).result;
  used.latest = used.latest.then((earlier) => (earlier.hasLeft ? earlier : resume()));
  return (await used.latest).result;
}

/** Runs a whole call for a client that can ask its user while the call is still open. */
export async function converse(
  client: Client,
  name: string,
  raw: unknown,
  caller: Caller,
  ask: (question: string) => Promise<UserReply>,
): Promise<ToolResult> {
  const step = await callTool(client, name, raw, caller);
  if ("content" in step) return step;
  const reply = await client.consent.askOnce(step, caller.signal, ask);
  return answerQuestion(client, { id: step.id, reply, name, raw }, caller);
}

/** Runs a read tool to serve an MCP resource or a completion. A failure is thrown, not returned. */
export async function readThrough(
  client: Client,
  { tool, parameters }: OfferedTool,
  raw: JsonObject,
  caller: Caller,
): Promise<Answer> {
  const { args } = parameters.accept(raw);
  const call = openCall(client, caller, client.runtime.clock.monotonic());
  return tool.run(args, call, undefined);
}

function refusal({ pulse: { live }, catalogue }: Runtime, name: string): Failure {
  if (!live.manifest)
    return (
      live.failure ??
      new Failure("timeout", "Pulse has not sent its manifest yet. Try again; pulse_status has details.")
    );
  const meant = nearest(name, [...catalogue.listed.keys()]);
  const hint = meant ? `Did you mean ${meant}?` : "pulse_status says which tools are left out, and why.";
  return catalogue.hidden.get(name)?.failure ?? new Failure("unknown_tool", `Unknown tool: ${clip(name, 64)}. ${hint}`);
}

function parseArguments(raw: unknown): unknown {
  return typeof raw === "string" ? parseJson(raw.trim() || "{}") : (raw ?? {});
}

function readArguments(raw: unknown): JsonObject {
  const args = parseArguments(raw);
  if (!isObject(args)) throw invalidArguments('The arguments must be a JSON object, such as {"resourceId":"…"}.');
  return args;
}

function withoutBlankCursor(args: JsonObject, { parameters }: OfferedTool): JsonObject {
  if (!Object.hasOwn(args, "cursor") || parameters.declares("cursor")) return args;
  if (args.cursor !== null && args.cursor !== "") throw expiredCursor();
  return omit(args, ["cursor"]);
}
