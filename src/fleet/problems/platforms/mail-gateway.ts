import { MINUTE, SECOND } from "../../../base/time.ts";
import type { Resource } from "../../model/resource.ts";
import { span } from "../../present/figures.ts";
import type { RowSymptom, Surroundings } from "./row-symptom.ts";
import { type States, stateSymptoms } from "./states.ts";

/** Pulse writes a node's role in its cluster where its state should be. */
const NODE_STATES: States = {
  fine: ["online", "master", "node", "standalone"],
  warning: ["degraded", "warning"],
  critical: ["offline", "down", "error"],
};

/** A new install's thresholds for a warning. Only Pulse's alerts make a queue critical. */
const NEW_INSTALL = { queueTotalWarning: 500, deferredQueueWarn: 200, holdQueueWarn: 100, oldestMessageWarnMins: 30 };

type Gateway = NonNullable<Resource["row"]["pmg"]>;

export function mailGatewaySymptoms({ row: { pmg } }: Resource, { settings }: Surroundings): RowSymptom[] {
  if (!pmg) return [];
  return [
    ...pmg.nodes.flatMap(({ name, status }) => stateSymptoms("service", `Its node ${name}`, status, NODE_STATES)),
    ...queueSymptoms(pmg, settings),
  ];
}

function queueSymptoms(gateway: Gateway, settings: Surroundings["settings"]): RowSymptom[] {
  const { instanceId = "", queueTotal = 0, queueDeferred = 0, queueHold = 0, nodes } = gateway;
  const wait = Math.max(0, ...nodes.map(({ queueStatus }) => queueStatus?.oldestAge ?? 0)) * SECOND;
  const readings: [threshold: keyof typeof NEW_INSTALL, value: number, message: string][] = [
    ["queueTotalWarning", queueTotal, `${queueTotal} messages are queued`],
    ["deferredQueueWarn", queueDeferred, `${queueDeferred} messages are deferred`],
    ["holdQueueWarn", queueHold, `${queueHold} messages are held`],
    ["oldestMessageWarnMins", wait / MINUTE, `The oldest message has waited for ${span(wait)}`],
  ];
  const areAlertsOff =
    settings?.enabled === false || settings?.disableAllPMG || settings?.overrides[instanceId]?.disabled;
  return readings.flatMap(([threshold, value, message]): RowSymptom[] => {
    const configured = settings?.pmgDefaults?.[threshold];
    if (value < (configured || NEW_INSTALL[threshold])) return [];
    const silencedBy = areAlertsOff || configured === 0 ? "threshold" : undefined;
    return [{ kind: "mail-queue", severity: "warning", message, silencedBy }];
  });
}
