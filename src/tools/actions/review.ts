import * as z from "zod";
import { Failure, toFailure } from "../../base/failure.ts";
import { asText, type JsonObject, omit } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import type { ImpactSummary } from "../../fleet/impact/summary.ts";
import { type Action, readAction } from "../../pulse/actions/action.ts";
import { isMissingRoute } from "../../pulse/http/response.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import type { Call, Proposal } from "../../runtime/tool.ts";
import { LINE_LENGTH, namesLine, parametersLine, question, short } from "../../runtime/writes/question.ts";

const HASH_MISMATCH = "action_plan_identity_mismatch";
const LOOKUP_TIMEOUT = 5 * SECOND;
const MAX_NAMED_RESOURCES = 6;
/** The question goes out with what is known of the impact after this long. */
const IMPACT_TIME_LIMIT = 1.5 * SECOND;
const GUEST_ID = /^(vm|system-container)-/;
const STOPS_GUEST = /^(stop|shutdown|reboot|restart|reset|suspend|pause)$/;

export const PLAN_HASH_FIELD = {
  planHash: z
    .string()
    .optional()
    .describe("The plan's hash. Pulse refuses the call if the plan has changed. Filled in when known."),
};

export interface PinnedPlan {
  actionId: string;
  planHash: string | undefined;
}

/**
 * Works out which plan a decision or an execution is about, and the question to put to the user.
 * `verb` begins that question. It is `undefined` where the call needs no confirmation. `warning` ends its first line.
 */
export async function review(
  args: JsonObject,
  call: Call,
  verb: string | undefined,
  warning?: string,
): Promise<Proposal<PinnedPlan>> {
  const actionId = String(args.actionId);
  const asking = call.willAsk && verb !== undefined;
  const given = asText(args.planHash);
  const known = call.pulse.actions.recall(actionId);
  const current = asking || !known ? await currentRecord(actionId, call, asking && !known) : undefined;
  // An action that was planned elsewhere is remembered too, so that its execution is known to be for its resource.
  if (current && !known) call.pulse.actions.note(current);
  const record = current ?? known;
  const shown = record?.plan?.planHash;
  if (asking && given && shown && given !== shown)
    throw new Failure(
      HASH_MISMATCH,
      "planHash is not the hash of this action's plan, so nothing was sent. Read the plan again.",
    );
  const planHash = given ?? shown;
  return {
    question: asking ? await describe({ verb, warning }, actionId, record, call) : verb,
    plan: { actionId, planHash },
    key: planHash && `${actionId} ${planHash}`,
  };
}

/** Adds the plan's hash to the arguments. Pulse 6.0 rejects that field, and is known by its lack of the error code. */
export function pinned(capability: Capability, args: JsonObject, plan: PinnedPlan): JsonObject {
  const pins = plan.planHash !== undefined && capability.errorCodes.includes(HASH_MISMATCH);
  return { ...omit(args, ["planHash"]), actionId: plan.actionId, ...(pins && { planHash: plan.planHash }) };
}

/**
 * Looks the action up. If the question cannot be asked without it (`needed`), a passing failure ends the call.
 * Only when this token or this Pulse can never show the plan is the user asked without it.
 */
async function currentRecord(actionId: string, { pulse, signal }: Call, needed: boolean): Promise<Action | undefined> {
  try {
    return readAction(await pulse.actions.lookUp(actionId, { signal, timeout: LOOKUP_TIMEOUT }));
  } catch (error) {
    const failure = toFailure(error);
    if (needed && failure.code !== "missing_scope" && !isMissingRoute(failure)) throw failure;
    return undefined;
  }
}

/** The question for the user. It leaves out the reason and the requester, because the model wrote those. */
async function describe(
  { verb, warning }: { verb: string; warning: string | undefined },
  actionId: string,
  record: Action | undefined,
  call: Call,
): Promise<string> {
  const { pulse } = call;
  const ending = warning ? `? ${warning}` : "?";
  if (!record)
    return question(
      `${verb} the action ${short(actionId)}${ending}`,
      "Pulse does not show this plan to this token. Review it in Pulse first.",
    );
  const { request, plan } = record;
  const nameOf = async (id: string): Promise<string> => {
    const inRecord = [record.resource, ...record.blastRadius].find((resource) => resource?.id === id && resource.name);
    const named = inRecord ?? (await pulse.directory.find(id, { timeout: LOOKUP_TIMEOUT }).catch(() => undefined));
    return named?.name ?? id;
  };
  const affected = plan?.predictedBlastRadius ?? [];
  const [impact, [target, ...radius]] = await Promise.all([
    impactOf(record, call),
    Promise.all([String(request?.resourceId), ...affected.slice(0, MAX_NAMED_RESOURCES)].map(nameOf)),
  ]);
  const source = record.createdAt
    ? `Expires ${short(plan?.expiresAt ?? "at no stated time")}`
    : "As planned here; its record is unreadable.";
  const headline = `${verb}: ${short(request?.capabilityName, 24)} ${short(target)}${ending}`;
  const params = request?.params ?? {};
  const parameters = parametersLine(pulse.http.connection.secrets.maskArguments(params));
  const blastRadius =
    radius.length > 0 ? namesLine("Blast radius", radius, affected.length) : "Blast radius: not stated";
  const rollback = `Rollback: ${plan?.rollbackAvailable ? "available" : "not available"}. ${source}`;
  if (!impact) return question(headline, parameters, blastRadius, rollback);

  // There is no fifth line. The impact takes that of the parameters if there are none, or else that of the radius's names.
  if (Object.keys(params).length === 0) return question(headline, impactLine("", impact), blastRadius, rollback);
  return question(
    headline,
    parameters,
    impactLine(`Blast radius: ${affected.length || "not stated"}. `, impact),
    rollback,
  );
}

/** With `--insights`, a summary of `assess_impact` for an action that stops a guest. It never fails the question. */
async function impactOf({ request }: Action, { pulse, runtime, signal }: Call): Promise<ImpactSummary | undefined> {
  const id = String(request?.resourceId);
  if (!runtime.settings.insights || !GUEST_ID.test(id) || !STOPS_GUEST.test(String(request?.capabilityName)))
    return undefined;
  const { summariseImpact } = await import("../../fleet/impact/summary.ts");
  return pulse.fleet
    .answer({ signal, timeLimit: IMPACT_TIME_LIMIT }, (survey) => summariseImpact(survey, id))
    .catch(() => ({ label: "Impact", points: ["not checked, as Pulse gave no answer"] }));
}

/** As many of the impact's points as fit on one line, with a count of the rest. */
function impactLine(start: string, { label, points }: ImpactSummary): string {
  const line = (count: number): string => {
    const more = count < points.length ? ` (+${points.length - count})` : "";
    return `${start}${label}: ${points.slice(0, count).join("; ")}${more}`;
  };
  let count = points.length;
  while (count > 1 && line(count).length > LINE_LENGTH) count--;
  return line(count);
}
