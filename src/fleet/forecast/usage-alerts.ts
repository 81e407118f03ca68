// Which store, filesystem or memory one of Pulse's usage alerts is about.
import { groupBy } from "../../base/lists.ts";
import { type Symptom, withCause } from "../checks/symptom.ts";
import { slug } from "../model/platform-ids.ts";
import type { Resource } from "../model/resource.ts";
import { filesystemWithHistory } from "../model/stores.ts";
import { isHost } from "../model/types.ts";
import type { Filesystem } from "../model/usage.ts";
import { capacityCause } from "./causes.ts";

/** A host's alert is on `agent:ID/disk:MOUNT`, and a guest's on `GUEST-disk-MOUNT-DEVICE`. */
const FILESYSTEM_IN_SUBJECT = /(?:\/disk:|-disk-)(.+)$/;

/** The filesystem that an alert's subject names, if the resource still lists it. */
export function filesystemOfSubject({ filesystems }: Resource, subjectId = ""): Filesystem | undefined {
  const key = FILESYSTEM_IN_SUBJECT.exec(subjectId)?.[1];
  if (key === undefined) return undefined;
  return filesystems.find(({ mount = "", device = "" }) => {
    // Nothing is left of `/` in a key. Pulse then writes "unknown" for a host, and "root" for a guest.
    const ofMount = mount === "/" ? ["unknown", "root"] : [slug(mount)];
    return [...ofMount, slug(`${mount}-${device}`)].includes(slug(key));
  });
}

/** The `capacityCause` of what a usage alert is about. Any other symptom has none. */
export function capacityCauseOfAlert({ alert, resource }: Symptom): string | undefined {
  if (!alert || !resource) return undefined;
  const { id = "", name = "" } = alert.subject;
  // An alert about a container that has gone is put down to its host, but is not about the host's memory or disk.
  if (/^docker:.+\//.test(id) && isHost(resource)) return undefined;
  if (alert.kind === "memory") return capacityCause(resource, "memory");
  if (alert.kind !== "disk" && alert.kind !== "usage") return undefined;
  const isOfWhole = resource.links.platformIds.includes(id) || !FILESYSTEM_IN_SUBJECT.test(id);
  if (isOfWhole) return capacityCause(resource, "disk", filesystemWithHistory(resource)?.mount);
  // The subject's name ends with the mount path, which serves where its id has a key that no filesystem gives.
  const isNamed = ({ mount }: Filesystem): boolean => name.endsWith(` (${mount})`);
  const filesystem = filesystemOfSubject(resource, id) ?? resource.filesystems.find(isNamed);
  return filesystem && capacityCause(resource, "disk", filesystem.mount);
}

/** Pulse raises two alerts for a guest's only filesystem: one for it, and one for the guest's disk as a whole. */
export function mergeUsageAlerts(symptoms: Symptom[]): Symptom[] {
  const byCapacity = groupBy(symptoms, capacityCauseOfAlert);
  return symptoms.map((symptom) => {
    const capacity = capacityCauseOfAlert(symptom);
    const same = capacity === undefined ? [] : (byCapacity.get(capacity) ?? []);
    const [first = symptom.cause] = same.map(({ cause }) => cause).sort();
    return first === symptom.cause ? symptom : withCause(symptom, first);
  });
}
