// What the user has told Pulse applies to every check, and is applied here. A fault that Pulse was told to keep quiet
// about is still listed, as muted or as silenced, but is not critical.
import { checkById } from "../checks/catalogue.ts";
import type { Reads } from "../checks/check.ts";
import { hasEffect, type Symptom } from "../checks/symptom.ts";
import type { MutedIds } from "../model/alert-settings.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Gauge, Silencers } from "../model/silencers.ts";
import { isGuest, isHost } from "../model/types.ts";
import { silentHostOf } from "./outages.ts";
import { keyOf, type PlacedSymptom } from "./problem.ts";

const GAUGES: Gauge[] = ["cpu", "memory", "disk", "temperature"];

type Silence = Pick<Symptom, "silencedBy" | "silencer">;

/** Whether a resource is muted itself, or is silent along with a host that is. */
export function isExcused(resource: Resource, inventory: Inventory, mutedIds: MutedIds): boolean {
  return mutedIds.has(resource.id) || mutedIds.has(silentHostOf(resource, inventory)?.id ?? "");
}

export function honourSilence(symptoms: PlacedSymptom[], reads: Reads): PlacedSymptom[] {
  const faultOf = ({ topic, resource }: Symptom): string => `${keyOf(topic)} ${resource?.id}`;
  const alerted = new Set(symptoms.filter(({ alert }) => alert).map(faultOf));
  return symptoms.map((symptom) => {
    const silence = silenceOf(symptom, reads, symptom.home.workload?.lead);
    // An open alert shows that the settings do not cover its fault, whatever they seem to say.
    if (!silence || (silence.silencedBy === "settings" && alerted.has(faultOf(symptom)))) return symptom;
    const { severity } = symptom;
    return {
      ...symptom,
      ...silence,
      usualSeverity: severity,
      severity: severity === "critical" ? "warning" : severity,
    };
  });
}

export function silenceOf(symptom: Symptom, reads: Reads, workload?: Resource): Silence | undefined {
  const { resource, alert, finding, vmid, silencedBy } = symptom;
  const { inventory, mutedIds, silencers } = reads;
  if (vmid !== undefined && silencers?.ignoresBackupsOf(vmid, !resource)) return { silencedBy: "muting" };
  if (!resource) return undefined;

  const isOffline = isBeingOffline(symptom, resource);
  // What is said of a workload covers its pods and tasks. A claim holds data that outlives it, and is not covered.
  const owners = [resource, ...(workload && resource.type !== "k8s-persistent-volume-claim" ? [workload] : [])];
  const silentHost = silentHostOf(resource, inventory);
  const muting = [...owners, silentHost].map((each) => mutedIds?.get(each?.id ?? ""));
  // Pulse closes the alerts that muting covers. One that it has left open, as for a ZFS pool, still counts.
  const isPulsesWord = (alert ?? finding) !== undefined;
  const isMuted = isOffline ? muting.some(Boolean) : !isPulsesWord && muting.includes("everything");
  if (isMuted) return { silencedBy: "muting" };

  // A check of readings has said itself what keeps Pulse quiet.
  if (silencedBy) return { silencedBy };
  if (!silencers || isPulsesWord) return undefined;
  const silencer = isOffline
    ? [...owners, silentHost].map((each) => each && silencerOfBeingOffline(each, silencers)).find(Boolean)
    : owners.map((owner) => silencerOf(symptom, owner, silencers, reads.now)).find(Boolean);
  return silencer ? { silencedBy: "settings", silencer } : undefined;
}

/** A container that keeps crashing is not merely offline. A probe or a workload that Pulse calls offline is. */
function isBeingOffline(symptom: Symptom, { status, row }: Resource): boolean {
  if (/^(running|restarting)$/i.test(row.docker?.containerState ?? "")) return false;
  const isUnavailable =
    symptom.topic.check === "probe.failing" || (status === "offline" && symptom.kind === "replicas");
  return isUnavailable || hasEffect(symptom, "down");
}

function silencerOfBeingOffline(resource: Resource, silencers: Silencers): string | undefined {
  return (
    silencers.ofBeingOffline(resource) ??
    (isHost(resource) ? silencers.ofResourceAlone(resource) : silencers.ofEverything(resource))
  );
}

function silencerOf(symptom: Symptom, owner: Resource, silencers: Silencers, now: number): string | undefined {
  const { kind, topic, backup, limit } = symptom;
  if (kind === "backup" && isGuest(owner)) {
    const lastSuccess = backup?.problem === "stale" ? backup.lastSuccessAt : undefined;
    return silencers.ofBackups(owner, lastSuccess ? now - lastSuccess : undefined);
  }
  // A backup job is told under the node where it ran, but it is the guests that go without.
  if (kind === "backup" && owner.row.proxmox) return undefined;
  if (limit && silencers.limit(owner, limit) === 0) return "that alert is switched off";
  // Pulse names its usage alerts after their gauges.
  const gauge = GAUGES.find((each) => checkById(topic.check).alerts?.includes(each));
  const mount = gauge === "disk" ? (topic.part ?? owner.filesystems[0]?.mount) : undefined;
  return silencers.ofEverything(owner, kind === "engine") ?? (gauge && silencers.ofGauge(owner, gauge, mount));
}
