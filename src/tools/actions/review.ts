import * as z from "zod";
import { Failure, toFailure } from "../../base/failure.ts";
import { asObject, asObjects, asText, asTexts, type JsonObject, omit } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import { planHashOf } from "../../pulse/actions/action-book.ts";
import { isMissingRoute } from "../../pulse/http/response.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import type { Call, Proposal } from "../../runtime/tool.ts";
import { namesLine, parametersLine, question, short } from "../../runtime/writes/question.ts";

const HASH_MISMATCH = "action_plan_identity_mismatch";
const LOOKUP_TIMEOUT = 5 * SECOND;
const MAX_NAMED_RESOURCES = 6;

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

/** Works out which plan a decision or an execution is about. With a `verb`, also how to put it to the user. */
export async function review(args: JsonObject, call: Call, verb: string | undefined): Promise<Proposal<PinnedPlan>> {
  const actionId = String(args.actionId);
  const asking = call.willAsk && verb !== undefined;
  const given = asText(args.planHash);
  const known = call.pulse.actions.recall(actionId);
  const record =
    asking || !(given ?? known) ? ((await currentRecord(actionId, call, asking && !known)) ?? known) : known;
  const shown = planHashOf(record);
  if (asking && given && shown && given !== shown)
    throw new Failure(
      HASH_MISMATCH,
      "planHash is not the hash of this action's plan, so nothing was sent. Read the plan again.",
    );
  const planHash = given ?? shown;
  return {
    question: asking ? await describe(verb, actionId, record, call) : verb,
    plan: { actionId, planHash },
    key: planHash && `${actionId} ${planHash}`,
  };
}

/** The arguments with the plan's hash. Pulse 6.0 has neither the check nor its error code, and rejects the field. */
export function pinned(capability: Capability, args: JsonObject, plan: PinnedPlan): JsonObject {
  const pins = plan.planHash !== undefined && capability.errorCodes.includes(HASH_MISMATCH);
  return { ...omit(args, ["planHash"]), actionId: plan.actionId, ...(pins && { planHash: plan.planHash }) };
}

/** With `needed`, only a token or a Pulse that can never show the plan lets the question go without it. */
async function currentRecord(
  actionId: string,
  { pulse, signal }: Call,
  needed: boolean,
): Promise<JsonObject | undefined> {
  try {
    return await pulse.actions.lookUp(actionId, { signal, timeout: LOOKUP_TIMEOUT });
  } catch (error) {
    const failure = toFailure(error);
    if (needed && failure.code !== "missing_scope" && !isMissingRoute(failure)) throw failure;
    return undefined;
  }
}

/** The reason and the requester are left out: those are the model's words. */
async function describe(
  verb: string,
  actionId: string,
  record: JsonObject | undefined,
  { pulse }: Call,
): Promise<string> {
  if (!record)
    return question(
      `${verb} the action ${short(actionId)}?`,
      "Pulse does not show this plan to this token. Review it in Pulse first.",
    );
  const { resourceId, capabilityName, params } = asObject(record.request);
  const { predictedBlastRadius, rollbackAvailable, expiresAt } = asObject(record.plan);
  const names = new Map(
    asObjects([record.resource, record.blastRadius].flat()).map(({ id, name }) => [id, asText(name)]),
  );
  const nameOf = async (id: string): Promise<string> =>
    names.get(id) ?? (await pulse.directory.find(id, { timeout: LOOKUP_TIMEOUT }).catch(() => undefined))?.name ?? id;
  const affected = asTexts(predictedBlastRadius);
  const [target, ...radius] = await Promise.all(
    [String(resourceId), ...affected.slice(0, MAX_NAMED_RESOURCES)].map(nameOf),
  );
  const source = record.createdAt
    ? `Expires ${short(expiresAt ?? "at no stated time")}`
    : "As planned here; its record is unreadable.";
  return question(
    `${verb}: ${short(capabilityName, 24)} ${short(target)}?`,
    parametersLine(pulse.http.connection.secrets.maskArguments(asObject(params))),
    radius.length > 0 ? namesLine("Blast radius", radius, affected.length) : "Blast radius: not stated",
    `Rollback: ${rollbackAvailable === true ? "available" : "not available"}. ${source}`,
  );
}
