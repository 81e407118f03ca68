import * as z from "zod";
import { toFailure } from "../../base/failure.ts";
import { asObjects, type JsonObject } from "../../base/json.ts";
import { MINUTE } from "../../base/time.ts";
import { ACTION_PATH } from "../actions/routes.ts";
import type { PulseClient } from "../http/client.ts";
import { isMissingRoute } from "../http/response.ts";
import { fillPath, withQuery } from "../http/route.ts";
import { FINDINGS } from "../monitoring/contexts.ts";
import { flag, list, text } from "../monitoring/lenient.ts";
import type { ResourceDirectory } from "../resource-directory.ts";
import { CHANGE_KINDS, type PulseEvent, payloadOf, referencesOf, subjectOf } from "./event.ts";

const LICENCE_PATH = "/api/license/runtime-capabilities";
const LICENCE = z.lazy(() => z.object({ capabilities: list(text), hosted_mode: flag }));
const ASK_AGAIN_AFTER = 5 * MINUTE;
const APPROVAL_PATH = "/api/ai/approvals/{approvalId}";
const TIMELINE_PATH = "/api/resources/{id}/timeline";
/** Pulse lists no more findings than this, and none of a lower severity. */
const MAX_FINDINGS = 500;
const LISTED_SEVERITIES: unknown[] = ["critical", "warning"];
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
    // Two organisations can have a resource with the same id, so the record decides wherever it can be read.
    if ((await this.hasRecordOf(event)) ?? (await this.hasResource(subject))) return true;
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
    const { capabilities, hosted_mode } = LICENCE.parse(await this.getIfServed(LICENCE_PATH));
    if (hosted_mode) return true;
    if (!capabilities.includes("multi_tenant")) return false;
    // A licence may allow organisations that are switched off. Only a token with `settings:read` can learn that.
    const refusal = await this.client.read({ method: "GET", path: "/api/orgs" }, {}).then(() => undefined, toFailure);
    return refusal?.info.status !== 501;
  }

  /** Whether the organisation has the finding, approval or action itself, or `undefined` if Pulse does not show that. */
  private async hasRecordOf(event: PulseEvent): Promise<boolean | undefined> {
    const path = recordPathOf(event);
    if (!path) return undefined;
    try {
      const { value } = await this.client.read({ method: "GET", path }, {});
      const { findingId } = referencesOf(event);
      if (!findingId) return true;
      const findings = asObjects(value);
      if (findings.some(({ id }) => id === findingId)) return true;
      const wouldBeListed = LISTED_SEVERITIES.includes(payloadOf(event).severity) && findings.length < MAX_FINDINGS;
      return wouldBeListed ? false : undefined;
    } catch (error) {
      const failure = toFailure(error);
      const { status } = failure.info;
      if (status === 402 || status === 403 || isMissingRoute(failure)) return undefined;
      if (status === 404) return false;
      throw error;
    }
  }

  private async hasResource(id: string | undefined): Promise<boolean> {
    if (id === undefined) return false;
    if (id === PATROL_ITSELF || (await this.directory.find(id))) return true;
    // A resource that has been deleted is still in the organisation's timeline.
    const timeline = await this.getIfServed(withQuery(fillPath(TIMELINE_PATH, { id }), { limit: 1 }));
    return asObjects(timeline.recentChanges).length > 0;
  }

  private getIfServed(path: string): Promise<JsonObject> {
    return this.client.get(path).catch((error) => (isMissingRoute(toFailure(error)) ? {} : Promise.reject(error)));
  }
}

function recordPathOf(event: PulseEvent): string | undefined {
  const { findingId, actionId, approvalId } = referencesOf(event);
  if (findingId) return withQuery(FINDINGS.path, { include_resolved: 1, limit: MAX_FINDINGS });
  if (approvalId) return fillPath(APPROVAL_PATH, { approvalId });
  return actionId && fillPath(ACTION_PATH, { actionId });
}
