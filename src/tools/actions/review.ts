import { Failure, toFailure } from "../../base/failure.ts";
import { asObject, asObjects, asText, asTexts, type JsonObject, omit, stringifyJson } from "../../base/json.ts";
import { maskSecrets } from "../../base/secrets.ts";
import { SECOND } from "../../base/time.ts";
import { isMissingRoute } from "../../pulse/http/response.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import type { ResourceDirectory } from "../../pulse/resource-directory.ts";
import { question } from "../question.ts";
import type { Call } from "../tool.ts";
import { type ActionBook, planHashOf } from "./action-book.ts";

const HASH_MISMATCH = "action_plan_identity_mismatch";
const LOOKUP_TIMEOUT = 5 * SECOND;
const MAX_NAMED_RESOURCES = 10;

export const PLAN_HASH_FIELD = {
  planHash: {
    type: "string",
    description: "The plan's hash. Pulse refuses the call if the plan has changed. Filled in when known.",
  },
};

export interface Review {
  /** The arguments to send, pinned to the plan. */
  args: JsonObject;
  question: string;
  key: string | undefined;
}

/** Works out which plan a decision or an execution is about, and how to put it to the user. */
export class PlanReviewer {
  constructor(
    private readonly book: ActionBook,
    private readonly directory: ResourceDirectory,
  ) {}

  async review(capability: Capability, args: JsonObject, call: Call, headline: string | undefined): Promise<Review> {
    const actionId = String(args.actionId);
    const asking = call.willAsk && headline !== undefined;
    const given = asText(args.planHash);
    const known = this.book.recall(actionId);
    const record =
      asking || !(given ?? known) ? ((await this.current(actionId, call, asking && !known)) ?? known) : known;
    const shown = planHashOf(record);
    if (asking && given && shown && given !== shown) {
      throw new Failure(
        HASH_MISMATCH,
        "planHash is not the hash of this action's plan, so nothing was sent. Read the plan again.",
      );
    }
    const planHash = given ?? shown;
    // Pulse 6.0 has neither the check nor its error code, and rejects the field.
    const pins = planHash !== undefined && capability.errorCodes.includes(HASH_MISMATCH);
    return {
      args: pins ? { ...args, planHash } : omit(args, ["planHash"]),
      question: asking ? await this.describe(headline, actionId, record) : "",
      key: planHash && `${actionId} ${planHash}`,
    };
  }

  /** With `needed`, only a token or a Pulse that can never show the plan lets the question go without it. */
  private async current(actionId: string, { signal }: Call, needed: boolean): Promise<JsonObject | undefined> {
    try {
      return await this.book.lookUp(actionId, { signal, timeout: LOOKUP_TIMEOUT });
    } catch (error) {
      const failure = toFailure(error);
      if (needed && failure.code !== "missing_scope" && !isMissingRoute(failure)) throw failure;
      return undefined;
    }
  }

  /** The reason and the requester are left out: those are the model's words. */
  private async describe(headline: string, actionId: string, record: JsonObject | undefined): Promise<string> {
    if (!record) {
      return question(headline, {
        Action: actionId,
        Warning: "Pulse does not show this plan to this token. Review it in Pulse first.",
      });
    }
    const { resourceId, capabilityName, params } = asObject(record.request);
    const { predictedBlastRadius, rollbackAvailable, expiresAt, preflight } = asObject(record.plan);
    const names = new Map(
      asObjects([record.resource, record.blastRadius].flat()).map(({ id, name }) => [id, asText(name)]),
    );
    const nameOf = async (id: string): Promise<string> =>
      names.get(id) ?? (await this.directory.find(id, { timeout: LOOKUP_TIMEOUT }).catch(() => undefined))?.name ?? id;
    const affected = asTexts(predictedBlastRadius);
    const [target, ...radius] = await Promise.all(
      [String(resourceId), ...affected.slice(0, MAX_NAMED_RESOURCES)].map(nameOf),
    );
    if (affected.length > radius.length) radius.push(`and ${affected.length - radius.length} more`);
    return question(headline, {
      Target: `${target} (${resourceId})`,
      Capability: capabilityName,
      Parameters: Object.keys(asObject(params)).length > 0 ? stringifyJson(maskSecrets(params)) : "none",
      Change: asText(asObject(preflight).intendedChange),
      "Blast radius": radius.join(", ") || "not stated",
      Rollback: rollbackAvailable === true ? "available" : "not available",
      Expires: expiresAt ?? "not stated",
      Action: actionId,
      Source: record.createdAt
        ? undefined
        : "the plan as Pulse issued it, with the request that it accepted; its current record could not be read",
    });
  }
}
