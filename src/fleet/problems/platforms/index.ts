// What a resource's own row says is wrong with it, whether or not an alert says so too.
import type { Resource } from "../../resources/resource.ts";
import { isHost } from "../../resources/types.ts";
import { causeOf } from "../causes.ts";
import { severityOf } from "../severity.ts";
import type { Kind, Symptom } from "../symptom.ts";
import { cephSymptoms } from "./ceph.ts";
import { dockerSymptoms } from "./docker.ts";
import { hostSymptoms } from "./host.ts";
import { kubernetesSymptoms } from "./kubernetes.ts";
import { pbsSymptoms } from "./pbs.ts";
import { NO_REASON, type RowSymptom, type Rules, type Surroundings } from "./row-symptom.ts";
import { statusSymptoms } from "./status.ts";
import { storageSymptoms } from "./storage.ts";

const PLATFORMS: Rules[] = [
  storageSymptoms,
  cephSymptoms,
  pbsSymptoms,
  kubernetesSymptoms,
  hostSymptoms,
  dockerSymptoms,
];

export function rowSymptoms(resource: Resource, surroundings: Surroundings): Symptom[] {
  const ofPlatforms = PLATFORMS.flatMap((symptomsOf) => symptomsOf(resource, surroundings));
  const found = [...ofPlatforms, ...incidentSymptoms(resource, ofPlatforms)];
  return [...found, ...statusSymptoms(resource, found)].map(({ part, ...symptom }) => ({
    ...symptom,
    cause: causeOf(resource, part ? `${symptom.kind} ${part}` : symptom.kind),
    resource,
  }));
}

/** A provider's incident on a disk, a pool or a Ceph cluster tells of the same thing as the state of that does. */
export function incidentKindOf(resource: Resource): Kind {
  const ofStorage = [...storageSymptoms(resource), ...cephSymptoms(resource)];
  return ofStorage.find(({ kind }) => kind === "disk" || kind === "zfs" || kind === "ceph")?.kind ?? "incident";
}

function incidentSymptoms(resource: Resource, ofPlatforms: RowSymptom[]): RowSymptom[] {
  // TrueNAS repeats the incident of a disk or a pool on the host that has it.
  const echo = isHost(resource) && resource.row.truenas !== undefined && ofPlatforms.length > 0;
  return resource.row.incidents.map(({ severity = "warning", summary = NO_REASON }) => {
    return { kind: incidentKindOf(resource), severity: severityOf(severity), message: summary, echo };
  });
}
