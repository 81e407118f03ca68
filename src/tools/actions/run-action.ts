import * as z from "zod";
import type { ErrorCode } from "../../base/error-codes.ts";
import { Failure, toFailure } from "../../base/failure.ts";
import { asObject, asObjects, asText, type JsonObject } from "../../base/json.ts";
import { clip, randomId } from "../../base/text.ts";
import { ACTION_STATES, knownState } from "../../pulse/actions/action.ts";
import { OUTCOME, type Outcome } from "../../pulse/actions/outcome.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import { type Answer, type AnswerOrFailure, answerOfFailure, type FailedAnswer } from "../../runtime/result.ts";
import { type Call, defineTool } from "../../runtime/tool.ts";
import { short } from "../../runtime/writes/question.ts";
import { callCapability } from "../from-manifest.ts";
import { execute, reportOn } from "./execution.ts";
import { makePlan, targetOf } from "./plan-action.ts";
import { type PinnedPlan, pinned, review } from "./review.ts";

const REPEAT_NOTICE = "An earlier call started this action, so it was not run again. This is the outcome of that run.";
const OTHER_APPROVER = "Pulse wants another approver. Once it has one, call execute_action, or run it in Pulse.";
const MAX_CAPABILITIES = 12;
const MAX_MESSAGE_LENGTH = 380;

type Stage = "plan" | "approve" | "execute";

interface Plan extends PinnedPlan {
  request: JsonObject;
  requiresApproval: boolean;
}

const input = z.object({
  resourceId: z.string().describe("Its id or name."),
  capabilityName: z.string().describe("Such as restart, start or stop."),
  params: z.looseObject({}).meta({ additionalProperties: true }).optional(),
  reason: z.string(),
});

const output = z.lazy(() =>
  z.object({
    notice: z.string().optional().describe("Says that an earlier call started this action, so it was not run again."),
    actionId: z.string().describe("For `get_action`."),
    state: z.enum(ACTION_STATES).optional().describe("The action's state in Pulse."),
    outcome: OUTCOME,
  }),
);

type RunAnswer = AnswerOrFailure<z.output<typeof output>>;

export const runAction = defineTool<typeof input, Plan, typeof output>({
  name: "run_action",
  description:
    "Do something to a resource, such as a restart: plans, asks the user, approves, executes, and reports the outcome. Never repeat it to check: use get_action.",
  buildsOn: ["plan_action", "decide_action", "execute_action"],
  risk: "confirm",
  input,
  output,
  pageBytes: 1024,
  async propose({ resourceId: given, capabilityName, params, reason }, call) {
    const resourceId = await targetOf(given, call);
    const request = {
      requestId: `run-${randomId()}`,
      resourceId,
      capabilityName,
      params,
      reason,
      requestedBy: "agent:pulse-mcp",
    };
    const earlier = call.pulse.executions.unsettled(request, call.arrivedAt);
    if (earlier) return repeated(earlier, call);
    const planned = await makePlan(capabilityNamed("plan_action", call), request, call).catch((error) =>
      refusedPlan(error, resourceId, call),
    );
    const { actionId, allowed, requiresApproval, message } = planned.body;
    if (planned.failed) return stoppedAt("plan", planned);
    if (allowed === false) {
      const refusal = failure("action_not_run", `Pulse does not allow this action. ${asText(message) ?? ""}`);
      return stoppedAt("plan", refusal, actionId);
    }
    try {
      const proposal = await review({ actionId }, call, "Approve and run");
      return { ...proposal, plan: { ...proposal.plan, request, requiresApproval: requiresApproval !== false } };
    } catch (error) {
      return stoppedAt("plan", answerOfFailure(toFailure(error)), actionId);
    }
  },
  withdraw,
  async run({ reason }, call, plan) {
    const { actionId, request } = plan;
    // The user may have confirmed the same action in another call while this question was open.
    const earlier = call.pulse.executions.unsettled(request, call.arrivedAt);
    if (earlier) return withdraw(plan, call).then(() => repeated(earlier, call));
    if (plan.requiresApproval) {
      const decided = await decide("approved", plan, call, reason);
      if (decided.failed) return stoppedAt("approve", decided, actionId);
      if (decided.body.state !== "approved")
        return stoppedAt("approve", failure("approval_required", OTHER_APPROVER), actionId);
    }
    const capability = capabilityNamed("execute_action", call);
    return inBrief(await execute(capability, pinned(capability, { reason }, plan), call), actionId);
  },
});

function capabilityNamed(name: string, { pulse }: Call): Capability {
  const capability = findCapability(pulse.live.manifest, name);
  if (!capability) throw new Failure("route_unavailable", `Pulse no longer offers ${name}.`);
  return capability;
}

async function decide(outcome: "approved" | "rejected", plan: Plan, call: Call, reason: string): Promise<Answer> {
  const capability = capabilityNamed("decide_action", call);
  return callCapability(capability, pinned(capability, { outcome, reason }, plan), call).catch((error) =>
    answerOfFailure(toFailure(error)),
  );
}

/** Rejects the plan in Pulse. If that fails no harm is done, since a plan that was never approved expires. */
async function withdraw(plan: Plan, call: Call): Promise<JsonObject> {
  const rejected = plan.requiresApproval
    ? await decide("rejected", plan, call, "Not confirmed in the MCP client.")
    : undefined;
  return { actionId: plan.actionId, state: rejected?.body.state };
}

/** Reports on the same action from an earlier call, instead of running it again. */
async function repeated(actionId: string, call: Call): Promise<RunAnswer> {
  call.endTurn();
  const answer = call.pulse.executions.open.get(actionId)
    ? await execute(capabilityNamed("execute_action", call), { actionId }, call)
    : await reportOn(actionId, call).catch((error) =>
        failure("outcome_unknown", `Looking it up failed (${toFailure(error).code}).`),
      );
  return inBrief(answer, actionId, REPEAT_NOTICE);
}

/** Pulse does not say which capabilities a resource has when it refuses one, so this looks them up. */
async function refusedPlan(error: unknown, resourceId: string, call: Call): Promise<Answer> {
  const refusal = toFailure(error);
  const lister = findCapability(call.pulse.live.manifest, "list_resource_capabilities");
  if (refusal.code !== "capability_not_found" || !lister) return answerOfFailure(refusal);
  const listed = await callCapability(lister, { resourceId }, call).catch(() => undefined);
  if (!listed) return answerOfFailure(refusal);
  const names = asObjects(listed.body.capabilities).map(({ name }) => short(name));
  const message = `This resource has no such capability. It has ${names.slice(0, MAX_CAPABILITIES).join(", ") || "none"}.`;
  return failure(refusal.code, message);
}

function failure(error: ErrorCode, message: string): FailedAnswer {
  return { body: { error, message }, failed: true };
}

/** The answer of an execution without Pulse's record, which is large and which `get_action` has. */
function inBrief(answer: Answer, actionId: string, notice?: string): RunAnswer {
  if (answer.failed) return { body: { notice, ...stoppedAt("execute", answer, actionId).body }, failed: true };
  const { state, outcome } = answer.body;
  // Every execution that has not failed comes with its outcome.
  return { body: { notice, actionId, state: knownState(state), outcome: outcome as Outcome } };
}

/** A failure in brief, with the stage at which it happened. */
function stoppedAt(stage: Stage, { body, advice }: Answer, actionId?: unknown): FailedAnswer {
  const { error, state, outcome } = body;
  const repeatsOutcome = outcome !== undefined && body.message === asObject(outcome).summary;
  const sentences = [
    repeatsOutcome ? "See outcome." : asText(body.message),
    asText(asObject(body.details).reason),
    advice,
  ];
  const message = clip(sentences.filter(Boolean).join(" "), MAX_MESSAGE_LENGTH);
  return { body: { error, message, stage, actionId, state, outcome }, failed: true };
}
