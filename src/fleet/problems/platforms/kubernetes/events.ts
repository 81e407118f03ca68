import { HOUR, MINUTE } from "../../../../base/time.ts";
import { involvedIn, lastSeenOfEvent } from "../../../model/kubernetes-links.ts";
import { isNotReady } from "../../../model/kubernetes-objects.ts";
import type { Resource } from "../../../model/resource.ts";
import { NO_REASON, type RowSymptom, type Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { unexplained, warning, withDetails } from "../workload-symptom.ts";

/** Kubernetes itself forgets an event after an hour, unless it is told to keep them longer. */
const RECENT = HOUR;
/** A healthy cluster gives these while pods start and stop. They count only while they keep coming. */
const PASSING_REASONS =
  /^(Unhealthy|ProbeWarning|BackOff|NodeNotReady|InvalidDiskCapacity|Failed(Scheduling|Mount|Get\w+Metric|ComputeMetricsReplicas|ToUpdateEndpoint\w*))$/;
const PERSISTENT = { count: 5, seenWithin: 15 * MINUTE };
/** The row of one of these says whether the trouble lasts, and its events only add the reason. */
const TYPES_THAT_TELL = ["pod", "k8s-job", "k8s-cronjob", "k8s-persistent-volume-claim"];
/** The exceptions: a CronJob that cannot start its runs, and a claim that cannot grow, look well in their rows. */
const UNSEEN_IN_ROW = /^(k8s-cronjob (FailedCreate|UnparseableSchedule|UnknownTimeZone)|\S+ \w+ResizeFailed)$/;

export function eventSymptoms(event: Resource, surroundings: Surroundings): RowSymptom[] {
  const { eventType, reason = NO_REASON, message, involvedKind, involvedName, count = 1 } = event.row.kubernetes ?? {};
  if (eventType === "Normal") return [];
  if (eventType !== "Warning") return [unexplained("event", "type", eventType)];
  const about = `${involvedKind ?? "object"} ${involvedName ?? "with no name"}${count > 1 ? `, ${count} times` : ""}`;
  const text = withDetails(`Warning ${reason}`, message ? `${about}: ${message}` : about);
  return [stillMatters(event, surroundings) ? warning("event", text) : minorSymptom("event", text)];
}

function stillMatters(event: Resource, { inventory, now }: Surroundings): boolean {
  const { reason = "", count = 1 } = event.row.kubernetes ?? {};
  const involved = involvedIn(event, inventory);
  if (involved && rowTells(involved, reason)) return false;
  const age = now - (lastSeenOfEvent(event) ?? now);
  return PASSING_REASONS.test(reason) ? count >= PERSISTENT.count && age < PERSISTENT.seenWithin : age < RECENT;
}

function rowTells(involved: Resource, reason: string): boolean {
  const { type, row } = involved;
  if (isNotReady(involved)) return true;
  // A pod that has restarted may be ready only until its next crash.
  return TYPES_THAT_TELL.includes(type) && !row.kubernetes?.restarts && !UNSEEN_IN_ROW.test(`${type} ${reason}`);
}
