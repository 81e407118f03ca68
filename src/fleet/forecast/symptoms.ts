import { round } from "../../base/numbers.ts";
import type { MemoryTrend } from "../analysis/forecast/memory.ts";
import type { Forecast } from "../analysis/forecast/predict.ts";
import { type Symptom, withCause } from "../checks/symptom.ts";
import type { Resource } from "../model/resource.ts";
import { ALL_FILESYSTEMS, type Store, storeInWords } from "../model/stores.ts";
import { capacityCause } from "./causes.ts";
import { capacityCauseOfAlert } from "./usage-alerts.ts";

/** What runs out within this many days needs attention. For a store that is critical. */
const SOON_DAYS = 7;
/** A store that is full within this many days is worth watching. */
const WATCH_DAYS = 30;
/** A restart gives memory back at once, so a leak is critical later than a filling store is. */
const CRITICAL_MEMORY_DAYS = 2;

export function storeSymptom(store: Store, result: Omit<Forecast, "forecast">): Symptom | undefined {
  const { resource, mount, percent = 0 } = store;
  const { daysUntilFull = Infinity, growthPercentPerDay = 0, jumpPercent = 0, peakPercent = 0, pattern } = result;
  // What has stopped writes nothing, and its figures are those of its last run.
  if (resource.status === "offline") return undefined;
  // A sum is full only when each of its filesystems is, and they say so themselves.
  if (store.label === ALL_FILESYSTEMS && percent >= 100) return undefined;
  const common = { kind: "capacity", cause: capacityCause(resource, "disk", mount), resource } as const;
  const subject = storeInWords(store);
  if (percent >= 100) return { ...common, severity: "critical", message: `${subject} is full` };

  const used = `${subject} is ${percentInWords(percent)} used`;
  if (pattern === "unlike_history" && percent + jumpPercent >= 100) {
    const message = `${used}, ${Math.round(jumpPercent)} points more than at any time in its history: too sudden for a date`;
    return { ...common, severity: "warning", message };
  }
  if (daysUntilFull > WATCH_DAYS) return undefined;

  const isSoon = daysUntilFull <= SOON_DAYS;
  const urgency = { ...common, severity: isSoon ? "critical" : "warning", minor: !isSoon } as const;
  if (pattern === "jump" && peakPercent + growthPercentPerDay * daysUntilFull < 99.9)
    return { ...urgency, message: `${used} after a jump of ${Math.round(jumpPercent)} points: another would fill it` };
  if (peakPercent >= 100) return { ...urgency, message: `${used}, and is full at its peaks` };
  return { ...urgency, message: `${used} and ${outlook(growthPercentPerDay, daysUntilFull)}` };
}

export function memorySymptom(resource: Resource, trend: MemoryTrend | undefined): Symptom | undefined {
  const { daysUntilFull = Infinity, growthPercentPerDay = 0 } = trend ?? {};
  const percent = resource.usage.memory ?? 0;
  const isFull = percent >= 100;
  if (!isFull && daysUntilFull > SOON_DAYS) return undefined;
  return {
    kind: "capacity",
    cause: capacityCause(resource, "memory"),
    resource,
    // A VM that does not report its own use shows its cache as used too, so being full is not critical by itself.
    severity: daysUntilFull <= CRITICAL_MEMORY_DAYS ? "critical" : "warning",
    message: isFull
      ? "Its memory is full"
      : `Its memory is ${percentInWords(percent)} used and ${outlook(growthPercentPerDay, daysUntilFull)}`,
  };
}

/** Makes one problem of a forecast and the usage alert on the same thing, and of stores that are the same space. */
export function joinCauses(symptoms: Symptom[], ofAlerts: Symptom[]): Symptom[] {
  const alertCauses = new Map(ofAlerts.map((symptom) => [capacityCauseOfAlert(symptom), symptom.cause]));
  const join = (symptom: Symptom, cause: string): Symptom => ({ ...withCause(symptom, cause), headline: true });
  return symptoms.map((symptom) => {
    const ofOwnAlert = alertCauses.get(symptom.cause);
    if (ofOwnAlert) return join(symptom, ofOwnAlert);
    const twins = symptoms.filter((other) => !other.minor && isSameSpace(symptom.resource, other.resource));
    if (symptom.minor || twins.length === 0) return symptom;
    const causes = [symptom, ...twins].map(({ cause }) => cause).sort();
    const [cause = symptom.cause] = [...causes.flatMap((each) => alertCauses.get(each) ?? []), ...causes];
    return join(symptom, cause);
  });
}

/**
 * Pulse lists a PBS datastore again for each cluster that backs up to it, and a shared store again for each
 * connection that mounts it. The datasets of a ZFS pool all draw on the pool's free space, unless they have a quota.
 */
function isSameSpace(one: Resource | undefined, other: Resource | undefined): boolean {
  if (!one?.row.storage || !other?.row.storage || one === other) return false;
  const [a, b] = [one.row.storage, other.row.storage];
  const { total = 0, free = Number.NaN } = one.disk ?? {};
  // The two were read at different moments.
  const hasSameFree = Math.abs(free - (other.disk?.free ?? Number.NaN)) <= total / 1000;
  if (a.type === "zfs-dataset" && b.type === a.type) return hasSameFree && one.links.parentId === other.links.parentId;
  const types = [a.type, b.type];
  const isSameDatastore = types.includes("pbs") && types.every((type) => type === "pbs" || type === "pbs-datastore");
  const isSameShare = a.shared === true && b.shared === true && one.name === other.name;
  return (isSameDatastore || isSameShare) && hasSameFree && total === other.disk?.total;
}

/** Only what is full is called 100%. */
function percentInWords(percent: number): string {
  return `${percent > 99 ? percent : Math.round(percent)}%`;
}

function outlook(growth: number, days: number): string {
  const points = round(growth, growth >= 10 ? 0 : growth >= 1 ? 1 : 2);
  return `grows ${points} ${points === 1 ? "point" : "points"} a day: full ${timeInWords(days)}`;
}

function timeInWords(days: number): string {
  const hours = Math.round(days * 24);
  if (hours <= 1) return "within about an hour";
  return hours < 48 ? `in about ${hours} hours` : `in about ${Math.round(days)} days`;
}
