import * as z from "zod";
import { Failure, toFailure } from "../../base/failure.ts";
import { asObject, asObjects, asText, type JsonObject } from "../../base/json.ts";
import { clip, randomId } from "../../base/text.ts";
import type { Outcome } from "../../pulse/actions/outcome.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import { type Answer, answerOfFailure } from "../../runtime/result.ts";
import { type Call, defineTool } from "../../runtime/tool.ts";
import { short } from "../../runtime/writes/question.ts";
import { callCapability } from "../from-manifest.ts";
import { execute, reportOn } from "./execution.ts";
import { makePlan, targetOf } from "./plan-action.ts";
import { type PinnedPlan, pinned, review } from "./review.ts";

const REPEAT_NOTICE = "An earlier call started this action, so it was not run again. This is the outcome of that run.";
const OTHER_APPROVER = "Pulse wants another approver. Once it has one, call execute_action, or run it in Pulse.";
const MAX_CAPABILITIES = 12;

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

export const runAction = defineTool<typeof input, Plan>({
  name: "run_action",
  description:
    "Do something to a resource, such as a restart: plans, asks the user, approves, executes, and reports the outcome. Never repeat it to check: use get_action.",
  buildsOn: ["plan_action", "decide_action", "execute_action"],
  risk: "confirm",
  input,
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
    const planned = await makePlan(stage("plan_action", call), request, call).catch((error) =>
      refusedPlan(error, resourceId, call),
    );
    const { actionId, allowed, requiresApproval, message } = planned.body;
    if (planned.failed) return brief(planned, "plan");
    if (allowed === false)
      return brief(
        failure("action_not_run", `Pulse does not allow this action. ${asText(message) ?? ""}`),
        "plan",
        actionId,
      );
    try {
      const proposal = await review({ actionId }, call, "Approve and run");
      return { ...proposal, plan: { ...proposal.plan, request, requiresApproval: requiresApproval !== false } };
    } catch (error) {
      return brief(answerOfFailure(toFailure(error)), "plan", actionId);
    }
  },
  withdraw,
  async run({ reason }, call, plan) {
    const { actionId, request } = plan;
    // Another call may have got its yes while the user read this one's question.
    const earlier = call.pulse.executions.unsettled(request, call.arrivedAt);
    if (earlier) return withdraw(plan, call).then(() => repeated(earlier, call));
    if (plan.requiresApproval) {
      const decided = await decide("approved", plan, call, reason);
      if (decided.failed) return brief(decided, "approve", actionId);
      if (decided.body.state !== "approved")
        return brief(failure("approval_required", OTHER_APPROVER), "approve", actionId);
    }
    const capability = stage("execute_action", call);
    return brief(await execute(capability, pinned(capability, { reason }, plan), call), "execute", actionId);
  },
});

function stage(name: string, { pulse }: Call): Capability {
  const capability = findCapability(pulse.live.manifest, name);
  if (!capability) throw new Failure("route_unavailable", `Pulse no longer offers ${name}.`);
  return capability;
}

async function decide(outcome: string, plan: Plan, call: Call, reason: string): Promise<Answer> {
  const capability = stage("decide_action", call);
  return callCapability(capability, pinned(capability, { outcome, reason }, plan), call).catch((error) =>
    answerOfFailure(toFailure(error)),
  );
}

/** A plan that cannot be rejected was never approved, and expires by itself. */
async function withdraw(plan: Plan, call: Call): Promise<JsonObject> {
  const rejected = plan.requiresApproval
    ? await decide("rejected", plan, call, "Not confirmed in the MCP client.")
    : undefined;
  return { actionId: plan.actionId, state: rejected?.body.state };
}

async function repeated(actionId: string, call: Call): Promise<Answer> {
  call.endTurn();
  const answer = call.pulse.executions.open.get(actionId)
    ? await execute(stage("execute_action", call), { actionId }, call)
    : await reportOn(actionId, call).catch((error) =>
        failure("outcome_unknown", `Looking it up failed (${toFailure(error).code}).`),
      );
  const { body, failed } = brief(answer, "execute", actionId);
  return { body: { notice: REPEAT_NOTICE, ...body }, failed };
}

async function refusedPlan(error: unknown, resourceId: string, call: Call): Promise<Answer> {
  const refusal = toFailure(error);
  const lister = findCapability(call.pulse.live.manifest, "list_resource_capabilities");
  const listed =
    refusal.code === "capability_not_found" &&
    lister &&
    (await callCapability(lister, { resourceId }, call).catch(() => undefined));
  if (!listed) return answerOfFailure(refusal);
  const names = asObjects(listed.body.capabilities).map(({ name }) => short(name));
  const message = `This resource has no such capability. It has ${names.slice(0, MAX_CAPABILITIES).join(", ") || "none"}.`;
  return failure(refusal.code, message);
}

function failure(error: string, message: string): Answer {
  return { body: { error, message }, failed: true };
}

/** The verdict without Pulse's record, which `get_action` has. */
function brief({ body, failed, advice }: Answer, at: string, actionId?: unknown): Answer {
  const outcome = body.outcome as Outcome | undefined;
  const words = [
    body.message === outcome?.summary ? "See outcome." : asText(body.message),
    asText(asObject(body.details).reason),
    advice,
  ];
  const fault = failed && { error: body.error, message: clip(words.filter(Boolean).join(" "), 380), stage: at };
  return { body: { ...fault, actionId, state: body.state, outcome }, failed };
}
