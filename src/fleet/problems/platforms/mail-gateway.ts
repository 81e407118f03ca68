import { MINUTE, SECOND } from "../../../base/time.ts";
import { span } from "../../figures.ts";
import type { Resource } from "../../resources/resource.ts";
import type { RowSymptom } from "./row-symptom.ts";
import { type States, stateSymptoms } from "./states.ts";

/** Pulse writes a node's role in its cluster where its state should be. */
const NODE_STATES: States = {
  fine: ["online", "master", "node", "standalone"],
  warning: ["degraded", "warning"],
  critical: ["offline", "down", "error"],
};

/** Pulse's own defaults for a warning. Only its alerts, which follow the user's thresholds, make a queue critical. */
const LONG_QUEUE = { queued: 500, deferred: 200, held: 100 };
const LONG_WAIT = 30 * MINUTE;

export function mailGatewaySymptoms({ row: { pmg } }: Resource): RowSymptom[] {
  if (!pmg) return [];
  const { queueTotal = 0, queueDeferred = 0, queueHold = 0, nodes } = pmg;
  const wait = Math.max(0, ...nodes.map(({ queueStatus }) => queueStatus?.oldestAge ?? 0)) * SECOND;
  const backlog = [
    ...(queueTotal >= LONG_QUEUE.queued ? [`${queueTotal} messages are queued`] : []),
    ...(queueDeferred >= LONG_QUEUE.deferred ? [`${queueDeferred} messages are deferred`] : []),
    ...(queueHold >= LONG_QUEUE.held ? [`${queueHold} messages are held`] : []),
    ...(wait >= LONG_WAIT ? [`The oldest message has waited for ${span(wait)}`] : []),
  ];
  return [
    ...nodes.flatMap(({ name, status }) => stateSymptoms("service", `Its node ${name}`, status, NODE_STATES)),
    ...backlog.map((message): RowSymptom => ({ kind: "mail-queue", severity: "warning", message })),
  ];
}
