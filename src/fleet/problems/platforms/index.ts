// What a resource's own row says is wrong with it, whether or not an alert says so too.

import type { Symptom } from "../../checks/symptom.ts";
import type { Resource } from "../../model/resource.ts";
import { causeOf } from "../causes.ts";
import { arraySymptoms } from "./arrays.ts";
import { cephSymptoms } from "./ceph.ts";
import { checkSymptoms } from "./checks.ts";
import { dockerSymptoms } from "./docker.ts";
import { guestSymptoms } from "./guests.ts";
import { hostSymptoms } from "./host.ts";
import { incidentSymptoms } from "./incidents.ts";
import { kubernetesSymptoms } from "./kubernetes.ts";
import { mailGatewaySymptoms } from "./mail-gateway.ts";
import { pbsSymptoms } from "./pbs.ts";
import { proxmoxSymptoms } from "./proxmox.ts";
import type { Rules, Surroundings } from "./row-symptom.ts";
import { statusSymptoms } from "./status.ts";
import { storageSymptoms } from "./storage.ts";
import { truenasSymptoms } from "./truenas.ts";
import { vmwareSymptoms } from "./vmware.ts";

const PLATFORMS: Rules[] = [
  storageSymptoms,
  cephSymptoms,
  pbsSymptoms,
  kubernetesSymptoms,
  arraySymptoms,
  vmwareSymptoms,
  hostSymptoms,
  dockerSymptoms,
  guestSymptoms,
  proxmoxSymptoms,
  mailGatewaySymptoms,
  truenasSymptoms,
  checkSymptoms,
];

export function rowSymptoms(resource: Resource, surroundings: Surroundings): Symptom[] {
  const ofPlatforms = PLATFORMS.flatMap((symptomsOf) => symptomsOf(resource, surroundings));
  const found = [...ofPlatforms, ...incidentSymptoms(resource, ofPlatforms, surroundings.inventory)];
  return [...found, ...statusSymptoms(resource, found)].map(({ part, cause, ...symptom }) => ({
    ...symptom,
    cause: cause ?? causeOf(resource, part ? `${symptom.kind} ${part}` : symptom.kind),
    resource,
  }));
}
