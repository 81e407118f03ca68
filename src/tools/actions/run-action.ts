import * as z from "zod";
import { Failure, toFailure } from "../../base/failure.ts";
import { asObject, asObjects, asText, type JsonObject, stringifyJson } from "../../base/json.ts";
import { clip, randomId } from "../../base/text.ts";
import type { Run } from "../../pulse/actions/executions.ts";
import type { Outcome } from "../../pulse/actions/outcome.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import { type Answer, answerOfFailure } from "../../runtime/result.ts";
import { type Call, defineTool } from "../../runtime/tool.ts";
import { callCapability } from "../from-manifest.ts";
import { execute, judged } from "./execution.ts";
import { makePlan, targetOf } from "./plan-action.ts";
import { type PinnedPlan, pinned, review } from "./review.ts";

const REPEAT_NOTICE = "An earlier call started this action, so it was not run again.";
const MAX_CAPABILITIES = 12;

interface Plan extends PinnedPlan {
  /** The same for every call that would do the same. */
  intent: string;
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
    const intent = stringifyJson([
      resourceId,
      capabilityName.trim().toLowerCase(),
      Object.entries(params ?? {}).sort(),
    ]);
    const earlier = runInTheWay(intent, call);
    if (earlier) return reportOn(earlier, call);
    const request = {
      requestId: `run-${randomId()}`,
      resourceId,
      capabilityName,
      params,
      reason,
      requestedBy: "agent:pulse-mcp",
    };
    const planned = await makePlan(stage("plan_action", call), request, call).catch((error) =>
      refusedPlan(error, resourceId, call),
    );
    const { actionId, allowed, requiresApproval, message } = planned.body;
    if (planned.failed) return brief(planned, "plan");
    if (allowed === false)
      return stopped("action_not_run", `Pulse does not allow this action. ${asText(message) ?? ""}`, "plan", actionId);
    try {
      const proposal = await review({ actionId }, call, "Approve and run");
      return { ...proposal, plan: { ...proposal.plan, intent, requiresApproval: requiresApproval !== false } };
    } catch (error) {
      return brief(answerOfFailure(toFailure(error)), "plan", actionId);
    }
  },
  withdraw,
  async run({ reason }, call, plan) {
    const { actionId, intent } = plan;
    // Another call may have got its yes while the user read this one's question.
    const earlier = runInTheWay(intent, call);
    if (earlier) return withdraw(plan, call).then(() => reportOn(earlier, call));
    if (plan.requiresApproval) {
      const decided = await decide("approved", plan, call, reason);
      if (decided.failed) return brief(decided, "approve", actionId);
      if (decided.body.state !== "approved")
        return stopped(
          "approval_required",
          "Pulse wants another approver. Once it has one, call execute_action, or run it in Pulse.",
          "approve",
          actionId,
        );
    }
    const run: Run = { actionId };
    call.pulse.executions.runs.set(intent, run);
    const capability = stage("execute_action", call);
    return follow(run, execute(capability, pinned(capability, { reason }, plan), call), call);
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

/** The same action, if it was still running or in doubt when this call was made. */
function runInTheWay(intent: string, { pulse, arrivedAt }: Call): Run | undefined {
  const run = pulse.executions.runs.get(intent);
  return run && (run.settledAt ?? Infinity) > arrivedAt ? run : undefined;
}

async function reportOn(run: Run, call: Call): Promise<Answer> {
  const { actionId } = run;
  const { executions, actions } = call.pulse;
  call.endTurn();
  const reporting = executions.open.get(actionId)
    ? execute(stage("execute_action", call), { actionId }, call)
    : actions.lookUp(actionId, { signal: call.signal }).then(
        (audit) => judged({ body: audit }),
        (error) => stopped("outcome_unknown", `Looking it up failed (${toFailure(error).code}).`, "execute", actionId),
      );
  const answer = await follow(run, reporting, call);
  return { ...answer, body: { ...answer.body, notice: REPEAT_NOTICE } };
}

async function follow(run: Run, execution: Promise<Answer>, { clock }: Call): Promise<Answer> {
  const answer = await execution.catch((error) => answerOfFailure(toFailure(error)));
  const isOpen = answer.body.error === "outcome_unknown" || asObject(answer.body.outcome).execution === "running";
  if (!isOpen) run.settledAt ??= clock.monotonic();
  return brief(answer, "execute", run.actionId);
}

async function refusedPlan(error: unknown, resourceId: string, call: Call): Promise<Answer> {
  const failure = toFailure(error);
  const lister = findCapability(call.pulse.live.manifest, "list_resource_capabilities");
  const listed =
    failure.code === "capability_not_found" &&
    lister &&
    (await callCapability(lister, { resourceId }, call).catch(() => undefined));
  if (!listed) return answerOfFailure(failure);
  const names = asObjects(listed.body.capabilities).map(({ name }) => clip(String(name), 40));
  const message = `This resource has no such capability. It has ${names.slice(0, MAX_CAPABILITIES).join(", ") || "none"}.`;
  return { body: { error: failure.code, message }, failed: true };
}

function stopped(error: string, message: string, at: string, actionId: unknown): Answer {
  return brief({ body: { error, message }, failed: true }, at, actionId);
}

/** The verdict without Pulse's record, which `get_action` has. */
function brief({ body, failed, advice }: Answer, at: string, actionId?: unknown): Answer {
  const outcome = body.outcome as Outcome | undefined;
  const words = [
    body.message === outcome?.summary ? "See outcome." : asText(body.message),
    asText(asObject(body.details).reason),
    advice,
  ];
  const failure = failed && { error: body.error, message: clip(words.filter(Boolean).join(" "), 380), stage: at };
  return { body: { ...failure, actionId, state: body.state, outcome }, failed };
}
