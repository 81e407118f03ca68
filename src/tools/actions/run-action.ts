import * as z from "zod";
import { Failure, toFailure } from "../../base/failure.ts";
import { asList, asObjects, asText, type JsonObject } from "../../base/json.ts";
import { randomId } from "../../base/text.ts";
import { verbOf } from "../../pulse/actions/action.ts";
import { intentOf } from "../../pulse/actions/executions.ts";
import { outcomeOf } from "../../pulse/actions/outcome.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import { type Answer, answerOfFailure, type FailedAnswer } from "../../runtime/result.ts";
import { type Call, defineTool, type Proposal } from "../../runtime/tool.ts";
import { short } from "../../runtime/writes/question.ts";
import { callCapability } from "../from-manifest.ts";
import { execute, lookUp, report } from "./execution.ts";
import { findOnRecord, findRunning, REQUEST_PREFIX } from "./on-record.ts";
import { makePlan } from "./plan-action.ts";
import { type PinnedPlan, pinned, review } from "./review.ts";
import { failure, inBrief, RUN_RESULT, type RunAnswer, type Subject, stoppedAt } from "./run-answer.ts";
import { resolveTarget, type Target } from "./target.ts";

const OTHER_APPROVER =
  "Pulse wants another approver. Once it has one, make this same call again, which goes on with this action.";
/** An approval that ends in one of these may yet come about, so a retry goes on with the same action. */
const STILL_APPROVABLE = ["outcome_unknown", "cancelled", "action_separation_required"];
/** A retry by name comes to the new container, and so is not known for a retry. */
const NO_UPDATE = "A container has update only while one is available, so an earlier call may have updated it.";
const MAX_CAPABILITIES = 12;

interface Draft extends Subject {
  intent: string;
  needsApproval: boolean;
  /** An earlier call made the plan, and its user agreed to it. */
  isResumed: boolean;
}

type Plan = Draft & PinnedPlan;
type Step = Proposal<Plan> | RunAnswer;

const input = z.object({
  resourceId: z.string().describe("Its id or name."),
  capabilityName: z.string().describe("Such as restart, start or stop."),
  params: z.looseObject({}).meta({ additionalProperties: true }).optional(),
  reason: z.string(),
});

export const runAction = defineTool<typeof input, Plan, typeof RUN_RESULT>({
  name: "run_action",
  description:
    "Restart, reboot, start, stop or otherwise act on a VM or container: plans, asks the user, approves, executes, and reports the outcome. Once its end is shown, a repeat runs it again.",
  buildsOn: ["plan_action", "decide_action", "execute_action"],
  risk: "confirm",
  runsOnce: true,
  input,
  output: RUN_RESULT,
  pageBytes: 1150,
  async propose(args, call) {
    const resource = await resolveTarget(args.resourceId, call);
    const intent = intentOf({ ...args, resourceId: resource.id });
    const resumed = await resume(intent, resource, call);
    if (resumed) return resumed;
    const { running, approved, earlier } = await findOnRecord(intent, call);
    if (running) return runningElsewhere({ actionId: running, resource }, intent, call);
    if (!approved) return planAnew(args, { intent, resource, earlier }, call);
    call.noteActionId(approved);
    return proposalFor({ actionId: approved, resource, earlier, intent, needsApproval: false, isResumed: true }, call);
  },
  withdraw,
  async run({ reason }, call, plan) {
    const { actionId, resource, intent } = plan;
    const { executions } = call.pulse;
    call.noteActionId(actionId);
    // The user may have confirmed the same action in another call while this question was open.
    const earlier = executions.unsettled(intent, call.arrivedAt);
    if (earlier && earlier !== actionId) {
      await withdraw(plan, call);
      return repeated({ actionId: earlier, resource }, call);
    }
    const sentBefore = executions.get(actionId);
    if (!sentBefore) {
      // Or another process may have started it in that time.
      const running = call.willAsk ? await findRunning(intent, call) : undefined;
      if (running) {
        await withdraw(plan, call);
        return runningElsewhere({ actionId: running, resource }, intent, call);
      }
      executions.agree(actionId, intent);
      const refusal = plan.needsApproval && (await approve(plan, call, reason));
      if (refusal) return stoppedAt("approve", refusal, plan);
    }
    const capability = capabilityNamed("execute_action", call);
    const executed = await execute(capability, pinned(capability, { reason }, plan), call, intent);
    return inBrief(executed, plan, call, sentBefore !== undefined && sentBefore === executions.get(actionId));
  },
});

/** Goes on with the action of an earlier call that nobody saw to its end. Returns `undefined` if there is none. */
async function resume(intent: string, resource: Target, call: Call): Promise<Step | undefined> {
  const { executions } = call.pulse;
  const sent = executions.unsettled(intent, call.arrivedAt);
  const actionId = sent ?? executions.unsent(intent, call.arrivedAt);
  if (!actionId) return undefined;
  const subject = { actionId, resource };
  if (sent && !executions.get(sent)?.isLost) return repeated(subject, call);

  const audit = await lookUp(actionId, call).catch(() => undefined);
  if (!audit) return sent ? repeated(subject, call) : undefined;
  const { execution } = outcomeOf(audit);
  if (execution === "not_run") {
    // It was rejected or has expired, so not even a late request can start it.
    executions.forget(actionId);
    return resume(intent, resource, call);
  }
  if (execution !== "not_started") return repeated(subject, call);
  const needsApproval = audit.state === "pending_approval";
  call.noteActionId(actionId);
  if (needsApproval && asList(audit.approvals).length > 0)
    return stoppedAt("approve", failure("approval_required", OTHER_APPROVER), subject);
  return proposalFor({ ...subject, intent, needsApproval, isResumed: true }, call);
}

async function planAnew(
  args: z.output<typeof input>,
  { intent, resource, earlier }: Pick<Draft, "intent" | "resource" | "earlier">,
  call: Call,
): Promise<Step> {
  const request = { requestId: REQUEST_PREFIX + randomId(), ...args, requestedBy: "agent:pulse-mcp" };
  const planned = await makePlan(capabilityNamed("plan_action", call), request, resource, call).catch((error) =>
    refusedPlan(error, { ...args, resourceId: resource.id }, call),
  );
  if (planned.failed) return stoppedAt("plan", planned, { resource });
  const { allowed, requiresApproval, message } = planned.body;
  const subject = { actionId: String(planned.body.actionId), resource, earlier };
  call.noteActionId(subject.actionId);
  if (allowed === false) {
    const refusal = failure("action_not_run", `Pulse does not allow this action. ${asText(message) ?? ""}`);
    return stoppedAt("plan", refusal, subject);
  }
  return proposalFor({ ...subject, intent, needsApproval: requiresApproval !== false, isResumed: false }, call);
}

async function proposalFor(draft: Draft, call: Call): Promise<Step> {
  try {
    const proposal = await review({ actionId: draft.actionId }, call, "Approve and run", draft.earlier);
    return { ...proposal, plan: { ...draft, ...proposal.plan } };
  } catch (error) {
    return stoppedAt("plan", answerOfFailure(toFailure(error)), draft);
  }
}

/** Reports on the same action from an earlier call, instead of running it again. */
async function repeated(subject: Subject, call: Call): Promise<RunAnswer> {
  call.noteActionId(subject.actionId);
  return inBrief(await report(subject.actionId, call), subject, call, true);
}

function runningElsewhere(subject: Subject, intent: string, call: Call): Promise<RunAnswer> {
  call.pulse.executions.noteSent(subject.actionId, intent);
  return repeated(subject, call);
}

/** Returns the reason if the action is not approved afterwards. */
async function approve(plan: Plan, call: Call, reason: string): Promise<Answer | undefined> {
  const decided = await decide("approved", plan, call, reason);
  if (decided.failed) {
    if (!STILL_APPROVABLE.includes(String(decided.body.error))) call.pulse.executions.forget(plan.actionId);
    return decided;
  }
  return decided.body.state === "approved" ? undefined : failure("approval_required", OTHER_APPROVER);
}

async function decide(outcome: "approved" | "rejected", plan: Plan, call: Call, reason: string): Promise<Answer> {
  const capability = capabilityNamed("decide_action", call);
  return callCapability(capability, pinned(capability, { outcome, reason }, plan), call).catch((error) =>
    answerOfFailure(toFailure(error)),
  );
}

/**
 * Rejects the plan in Pulse. If that fails no harm is done, since a plan that was never approved expires. The plan of
 * an earlier call is left to expire, because other calls may be going on with it.
 */
async function withdraw(plan: Plan, call: Call): Promise<JsonObject> {
  const rejected =
    plan.needsApproval && !plan.isResumed
      ? await decide("rejected", plan, call, "Not confirmed in the MCP client.")
      : undefined;
  return { actionId: plan.actionId, resource: plan.resource, earlier: plan.earlier, state: rejected?.body.state };
}

function capabilityNamed(name: string, { pulse }: Call): Capability {
  const capability = findCapability(pulse.live.manifest, name);
  if (!capability) throw new Failure("route_unavailable", `Pulse no longer offers ${name}.`);
  return capability;
}

/** Pulse does not say which capabilities a resource has when it refuses one, so this looks them up. */
async function refusedPlan(
  error: unknown,
  { resourceId, capabilityName }: z.output<typeof input>,
  call: Call,
): Promise<FailedAnswer> {
  const refusal = toFailure(error);
  const lister = findCapability(call.pulse.live.manifest, "list_resource_capabilities");
  if (refusal.code !== "capability_not_found" || !lister) return answerOfFailure(refusal);
  const listed = await callCapability(lister, { resourceId }, call).catch(() => undefined);
  if (!listed) return answerOfFailure(refusal);
  const names = asObjects(listed.body.capabilities).map(({ name }) => short(name));
  const message = `This resource has no such capability. It has ${names.slice(0, MAX_CAPABILITIES).join(", ") || "none"}.`;
  return failure(refusal.code, verbOf(capabilityName) === "update" ? `${message} ${NO_UPDATE}` : message);
}
