import { toFailure } from "../../base/failure.ts";
import { asObject, asObjects, type JsonObject } from "../../base/json.ts";
import { parseTime, SECOND } from "../../base/time.ts";
import { readAction } from "../actions/action.ts";
import { ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../actions/routes.ts";
import type { PulseClient } from "../http/client.ts";
import { rowsOf } from "../http/response.ts";
import { withQuery } from "../http/route.ts";
import type { LiveManifest } from "../manifest/live-manifest.ts";
import { findCapability } from "../manifest/manifest.ts";
import { allowsScope } from "../manifest/scopes.ts";
import { announcesChanges, CHANGE_FAMILIES, CHANGES_CAPABILITY, CHANGES_LIMIT, recentChanges } from "./changes.ts";
import type { Coverage } from "./coverage.ts";
import { ACTION_COMPLETED, APPROVAL_PENDING, FINDING_CREATED, ownEvent, type PulseEvent, timeOf } from "./event.ts";

/** The most that Pulse gives of either list. */
const LIST_LIMIT = 500;
/** A settled action is about 5 KB, and most gaps hold few of them, so a short list is tried first. */
const FIRST_ACTIONS_LIMIT = 25;
const TIMEOUT = 5 * SECOND;

export interface Recovery {
  /** Oldest first. */
  events: PulseEvent[];
  /** Kinds that may have been lost. */
  unrecovered: string[];
  notes: string[];
}

interface Found {
  events: PulseEvent[];
  /** Whether Pulse's list ended before `since` was reached. */
  truncated: boolean;
}

/** Rebuilds, from Pulse's lists, the events that may have been missed and that the token may read. Never rejects. */
export async function recover(client: PulseClient, live: LiveManifest, coverage: Coverage): Promise<Recovery> {
  const { start, doubtfulSince: since } = coverage;
  await live.ready();
  const changes = findCapability(live.manifest, CHANGES_CAPABILITY);
  const findings = findCapability(live.manifest, "list_findings");
  const sources = [
    {
      kinds: [FINDING_CREATED],
      limit: LIST_LIMIT,
      scope: findings?.scope,
      load: findings && (() => newFindings(client, findings.path, since)),
    },
    {
      kinds: [ACTION_COMPLETED],
      limit: LIST_LIMIT,
      scope: READ_ACTIONS_SCOPE,
      load: () => settledActions(client, since),
    },
    ...(announcesChanges(live.manifest) ? CHANGE_FAMILIES : []).map((family) => ({
      kinds: Object.values(family.kinds),
      limit: CHANGES_LIMIT,
      scope: changes?.scope,
      load:
        changes &&
        (() =>
          recentChanges(client, { route: changes.path, timeout: TIMEOUT }, family, { start, doubtfulSince: since })),
    })),
  ];
  const recovery: Recovery = { events: [], unrecovered: [APPROVAL_PENDING], notes: [] };
  const lose = (kinds: string[], reason: string): void => {
    recovery.unrecovered.push(...kinds);
    recovery.notes.push(`${kinds.join(" and ")}: ${reason}.`);
  };
  for (const { kinds, limit, scope, load } of sources) {
    if (!load) lose(kinds, "Pulse offers no list of them");
    else if (!allowsScope(live.token.scopes, scope)) lose(kinds, `the token lacks the scope ${scope}`);
    else {
      try {
        const { events, truncated } = await load();
        recovery.events.push(...events);
        if (truncated) lose(kinds, `Pulse lists only ${limit}, and there may be more`);
      } catch (error) {
        lose(kinds, `the list could not be read (${toFailure(error).code})`);
      }
    }
  }
  if (!recovery.unrecovered.includes(FINDING_CREATED)) {
    recovery.notes.push("Pulse does not list findings of severity info or watch, so those are not recovered.");
  }
  recovery.events.sort((a, b) => timeOf(a) - timeOf(b));
  return recovery;
}

async function newFindings(client: PulseClient, route: string, since: number): Promise<Found> {
  const path = withQuery(route, { include_resolved: 1, limit: LIST_LIMIT });
  const findings = rowsOf((await client.read({ method: "GET", path }, { timeout: TIMEOUT })).value, "findings");
  const events = findings
    .filter((finding) => !wasBornDismissed(finding))
    .map((finding) => {
      const { id, resource_id, resource_name, severity, title, category } = finding;
      const payload = {
        findingId: id,
        resourceId: resource_id,
        resourceName: resource_name,
        severity,
        title,
        category,
      };
      return ownEvent(FINDING_CREATED, finding.last_regression_at ?? finding.detected_at, payload, true);
    });
  return { events: events.filter((event) => timeOf(event) >= since), truncated: findings.length >= LIST_LIMIT };
}

/**
 * Whether maintenance or a monitoring mode dismissed a finding as it was raised. Pulse sends no event for
 * such a finding, so none is recovered. It did send one for a finding that a person dismissed later.
 */
function wasBornDismissed({ dismissed_reason, lifecycle }: JsonObject): boolean {
  const dismissal = asObjects(lifecycle).findLast(({ type }) => type === "dismissed");
  return (
    dismissed_reason === "expected_behavior" && (!dismissal || "operator_state_cause" in asObject(dismissal.metadata))
  );
}

async function settledActions(client: PulseClient, since: number, limit = FIRST_ACTIONS_LIMIT): Promise<Found> {
  const list = await client.get(withQuery(ACTIONS_PATH, { view: "settled", limit }), { timeout: TIMEOUT });
  const recent = rowsOf(list.actions, "actions").filter((action) => (parseTime(action.updatedAt) ?? 0) >= since);
  const truncated = recent.length >= limit;
  if (truncated && limit < LIST_LIMIT) return settledActions(client, since, LIST_LIMIT);
  // Pulse sends no event for an action that was rejected or expired.
  const ran = recent.filter(({ state }) => state === "completed" || state === "failed");
  return {
    events: ran.map((action) => ownEvent(ACTION_COMPLETED, action.updatedAt, completion(action), true)),
    truncated,
  };
}

/** The payload that `action.completed` would have had. Pulse's account of the result passes through untouched. */
function completion(action: JsonObject): JsonObject {
  const { id, state, updatedAt, request } = readAction(action);
  const { success, errorMessage, actionResultV2, verification } = asObject(action.result);
  return {
    actionId: id,
    resourceId: request?.resourceId,
    capabilityName: request?.capabilityName,
    state,
    success: success === true,
    errorMessage,
    actionResultV2,
    verification,
    verificationOutcome: action.verificationOutcome,
    requestedBy: request?.requestedBy,
    completedAt: updatedAt,
  };
}
