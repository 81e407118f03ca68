import * as z from "zod";
import { toFailure } from "../../base/failure.ts";
import { asObject, asObjects } from "../../base/json.ts";
import { MINUTE } from "../../base/time.ts";
import { ACTION_PATH } from "../actions/routes.ts";
import type { PulseClient } from "../http/client.ts";
import { isMissingRoute } from "../http/response.ts";
import { fillPath, withQuery } from "../http/route.ts";
import { FINDINGS } from "../monitoring/contexts.ts";
import { flag, list, text } from "../monitoring/lenient.ts";
import type { ResourceDirectory } from "../resource-directory.ts";
import { CHANGE_KINDS, type PulseEvent, referencesOf, subjectOf } from "./event.ts";

const LICENCE_PATH = "/api/license/runtime-capabilities";
const LICENCE = z.lazy(() => z.object({ capabilities: list(text), hosted_mode: flag }));
const ASK_AGAIN_AFTER = 5 * MINUTE;
const APPROVAL_PATH = "/api/ai/approvals/{approvalId}";
/** The subject of Patrol's findings about itself, which no organisation has as a resource. */
const PATROL_ITSELF = "ai-service";

/**
 * Pulse sends the findings, approvals and actions of every organisation to every subscriber, and does not tell a token
 * which organisation it is bound to. So where there can be several, an event must be shown to be the token's own.
 */
export class Organisation {
  private lastAnswer: { hasOthers: boolean; until: number } | undefined;

  constructor(
    private readonly client: PulseClient,
    private readonly directory: ResourceDirectory,
    /** Whether the user named an organisation, which is taken to mean that there are several. */
    private readonly isNamed: boolean,
  ) {}

  /** Whether events are being filtered, as far as is known yet. */
  get hasOthers(): boolean {
    return this.isNamed || this.lastAnswer?.hasOthers === true;
  }

  /** Throws if Pulse cannot say, because to pass the event on might be a leak, and to drop it a loss. */
  async owns(event: PulseEvent): Promise<boolean> {
    const subject = subjectOf(event);
    // Pulse itself keeps these kinds within their organisation.
    if (CHANGE_KINDS.includes(event.kind)) return true;
    if (subject === undefined && !recordPathOf(event)) return true;
    const hasOthers = await this.mayHaveOthers().catch(toFailure);
    if (hasOthers === false) return true;
    if (subject && subject !== PATROL_ITSELF && (await this.directory.find(subject))) return true;
    if ((await this.hasRecordOf(event)) ?? subject === PATROL_ITSELF) return true;
    if (hasOthers !== true) throw hasOthers;
    return false;
  }

  private async mayHaveOthers(): Promise<boolean> {
    const now = this.client.clock.monotonic();
    if (!this.isNamed && now >= (this.lastAnswer?.until ?? -Infinity)) {
      const hasOthers = await this.allowsSeveral();
      this.lastAnswer = { hasOthers, until: now + ASK_AGAIN_AFTER };
    }
    return this.hasOthers;
  }

  private async allowsSeveral(): Promise<boolean> {
    const answer = await this.client.get(LICENCE_PATH).catch((error) => {
      if (isMissingRoute(toFailure(error))) return {};
      throw error;
    });
    const { capabilities, hosted_mode } = LICENCE.parse(answer);
    if (hosted_mode) return true;
    if (!capabilities.includes("multi_tenant")) return false;
    // A licence may allow organisations that are switched off. Only a token with `settings:read` can learn that.
    const refusal = await this.client.read({ method: "GET", path: "/api/orgs" }, {}).then(() => undefined, toFailure);
    return refusal?.info.status !== 501;
  }

  /**
   * An event's resource may have been deleted since, but its organisation still has the record that it tells of. Gives
   * `undefined` if the token may not read such records.
   */
  private async hasRecordOf(event: PulseEvent): Promise<boolean | undefined> {
    const path = recordPathOf(event);
    if (!path) return undefined;
    const { findingId, actionId, approvalId } = referencesOf(event);
    try {
      const { value } = await this.client.read({ method: "GET", path }, {});
      const records = Array.isArray(value) ? asObjects(value) : [asObject(asObject(value).audit ?? value)];
      return records.some(({ id }) => id === (findingId ?? approvalId ?? actionId));
    } catch (error) {
      const { status } = toFailure(error).info;
      if (status === 404) return false;
      if (status === 402 || status === 403) return undefined;
      throw error;
    }
  }
}

function recordPathOf(event: PulseEvent): string | undefined {
  const { findingId, actionId, approvalId } = referencesOf(event);
  if (findingId) return withQuery(FINDINGS.path, { include_resolved: 1, limit: 500 });
  if (approvalId) return fillPath(APPROVAL_PATH, { approvalId });
  return actionId && fillPath(ACTION_PATH, { actionId });
}
