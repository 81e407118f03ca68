// The part of the pipeline that only writes take: their turn in the queue, and the user's consent.
import { toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { type Caller, conclude, openCall } from "../call.ts";
import type { Client } from "../client.ts";
import { type Answer, answerOfFailure, type ToolResult } from "../result.ts";
import type { Call, Proposal, Tool } from "../tool.ts";
import { notConfirmed, type Question, type Suspended, type UserReply } from "./consent.ts";
import { parametersLine, question, short } from "./question.ts";

type Write = Omit<Suspended, "proposal">;

export function beginWrite(client: Client, write: Write, caller: Caller): Promise<ToolResult | Question> {
  const { tool, args, attempt } = write;
  return inTurn<Question>(client, write, caller, async (call) => {
    if (tool.risk !== "confirm" && !tool.needsYes?.(args)) return tool.run(args, call, undefined);
    const proposal = tool.propose ? await tool.propose(args, call) : plainProposal(tool, args, call);
    if ("body" in proposal) return proposal;
    if (proposal.question === undefined) return tool.run(args, call, proposal.plan);

    const proposed = { ...write, proposal };
    const standing = client.consent.standing(proposed, caller.canAsk);
    attempt.consent = standing ?? "not_confirmed";
    // If proposing has already sent a plan, its note in the audit log says that no consent was needed. Write the note
    // again, now that the consent is known.
    if (attempt.hasLeft) attempt.leave();
    if (standing === "not_confirmed") return decline(proposed, client.consent.whyNobodyIsAsked, call);
    if (standing) return tool.run(args, call, proposal.plan);
    if (client.closing.aborted) return decline(proposed, "the client has gone", call);
    if (client.consent.isFull) return decline(proposed, "too many other questions await an answer", call);
    // The turn ends here, so an open question holds up no other write. The reply joins the back of the queue.
    return client.consent.suspend(proposed, proposal.question);
  });
}

export async function resumeWrite(
  client: Client,
  write: Suspended,
  reply: UserReply,
  caller: Caller,
): Promise<ToolResult> {
  const { tool, args, proposal, attempt } = write;
  if (reply !== true) {
    client.consent.settle(proposal.key, false);
    // A plan must be withdrawn from Pulse even if the call was cancelled, so this gets a signal of its own.
    const lasting = { ...caller, signal: new AbortController().signal };
    if (tool.withdraw) return inTurn<never>(client, write, lasting, (call) => decline(write, reply, call));
    return conclude(client, tool, answerOfFailure(notConfirmed(reply)), caller, attempt);
  }
  attempt.consent = "confirmed";
  const result = await inTurn<never>(client, write, caller, (call) => {
    // The yes is recorded only once this write has its turn. Otherwise a later write that the same yes covers could
    // overtake it.
    client.consent.settle(proposal.key, true);
    return tool.run(args, call, proposal.plan);
  });
  // If the write's turn never came, its question is still open. Close it.
  client.consent.settle(proposal.key, false);
  return result;
}

/**
 * Runs `work` when its turn in the write queue comes. The audit line is written before the turn ends, so that no write
 * can follow one whose line could not be written.
 */
async function inTurn<Pause extends Question>(
  client: Client,
  { tool, arrivedAt, attempt }: Write,
  caller: Caller,
  work: (call: Call) => Promise<Answer | Pause>,
): Promise<ToolResult | Pause> {
  const turn = client.runtime.pulse.writes.take(caller.signal);
  const call = openCall(client, caller, arrivedAt, { attempt, turn });
  try {
    const step = await turn.start.then(() => work(call)).catch((error) => answerOfFailure(toFailure(error)));
    return "body" in step ? conclude(client, tool, step, caller, attempt) : step;
  } finally {
    turn.end();
  }
}

function plainProposal(tool: Tool, args: JsonObject, { pulse, willAsk }: Call): Proposal<undefined> {
  // Arguments that are too many to show stop only a write whose user would have had to read them.
  if (!willAsk) return { question: tool.name, plan: undefined };
  const masked = pulse.http.connection.secrets.maskArguments(args);
  const targets = tool.capability?.pathNames.map((name) => ` ${short(masked[name])}`) ?? [];
  return {
    question: question(`Run ${tool.name}${targets.join("")}?`, parametersLine(masked), "Rollback: not stated"),
    plan: undefined,
  };
}

async function decline({ tool, proposal }: Suspended, cause: string, call: Call): Promise<Answer> {
  return answerOfFailure(notConfirmed(cause, await tool.withdraw?.(proposal.plan, call)));
}
