// Every check, and the one function that runs them. docs/checks.md is generated from this.
import { byId } from "../../base/lists.ts";
import type { Resource } from "../model/resource.ts";
import { alertChecks } from "./alerts.ts";
import { ARRAY_CHECKS } from "./arrays.ts";
import { BACKUP_CHECKS } from "./backups.ts";
import { type Check, type Context, flatten, type Need, type Reads } from "./check.ts";
import { DOCKER_CHECKS } from "./docker.ts";
import { GUEST_CHECKS } from "./guests.ts";
import { HOST_CHECKS } from "./hosts.ts";
import { jobCheck } from "./kubernetes/jobs.ts";
import { OBJECT_CHECKS } from "./kubernetes/objects.ts";
import { WORKLOAD_CHECKS } from "./kubernetes/workloads.ts";
import { MAIL_CHECKS } from "./mail-gateway.ts";
import { PBS_CHECKS } from "./pbs.ts";
import { PROBE_CHECKS } from "./probes.ts";
import type { Sign } from "./rule.ts";
import { STATUS_CHECKS } from "./status.ts";
import { STORAGE_CHECKS } from "./storage.ts";
import { SWARM_CHECKS } from "./swarm.ts";
import type { Symptom } from "./symptom.ts";
import { TRUENAS_CHECKS } from "./truenas.ts";
import { USAGE_CHECKS } from "./usage.ts";
import { VMWARE_CHECKS } from "./vmware.ts";

/** The order counts: Pulse's status is judged after everything that could explain it, and before what could not. */
const OWN_CHECKS = {
  Hosts: HOST_CHECKS,
  Guests: GUEST_CHECKS,
  Storage: [...STORAGE_CHECKS, ...ARRAY_CHECKS],
  "Docker and Swarm": [...DOCKER_CHECKS, ...SWARM_CHECKS],
  Kubernetes: [...WORKLOAD_CHECKS, jobCheck, ...OBJECT_CHECKS],
  "Other platforms": [...PBS_CHECKS, ...MAIL_CHECKS, ...TRUENAS_CHECKS, ...VMWARE_CHECKS, ...PROBE_CHECKS],
  "Any resource": STATUS_CHECKS,
  Usage: USAGE_CHECKS,
  Backups: BACKUP_CHECKS,
};

/** By the heading under which the manual lists them. */
export const CATALOGUE: Record<string, Check[]> = {
  ...OWN_CHECKS,
  "Alerts and findings": alertChecks(Object.values(OWN_CHECKS).flat()),
};

export const CHECKS: Check[] = Object.values(CATALOGUE).flat();
const BY_ID = byId(CHECKS);

export function checkById(id: string): Check {
  const check = BY_ID.get(id);
  if (!check) throw new Error(`The catalogue has no check "${id}".`);
  return check;
}

export function canRun({ needs = [] }: Check, reads: Reads): boolean {
  return needs.every((need) => reads[need] !== undefined);
}

/** Runs each check whose needs were read: on each of `resources`, and on Pulse's other records. */
export function runChecks(reads: Reads, resources: Resource[]): Symptom[] {
  const running = CHECKS.filter((check) => canRun(check, reads)).map((check) => {
    const context = { ...reads, found: check.found, limits: check.limits ?? {} } as Context<string, string, Need>;
    return { check, context };
  });
  const ofResources = resources.flatMap((resource) => {
    const found: Symptom[] = [];
    for (const { check, context } of running) {
      const signs = check.on?.(resource) && check.find?.(resource, context, found);
      if (signs) found.push(...flatten(signs).map((sign) => toSymptom({ resource, ...sign }, check, reads)));
    }
    return found;
  });
  const ofRecords = running.flatMap(({ check, context }) =>
    flatten(check.search?.(context)).map((sign) => toSymptom(sign, check, reads)),
  );
  return [...ofResources, ...ofRecords];
}

/** Fills in what a sign leaves to its check. */
function toSymptom({ part, ...sign }: Sign, finder: Check, { inventory }: Reads): Symptom {
  const { resource, subject } = sign;
  const check = sign.check ? checkById(sign.check) : finder;
  const about = resource?.id ?? subject?.id ?? subject?.name ?? "";
  const topic = sign.topic ??
    (resource && check.topic?.(resource, inventory, part)) ?? { check: check.id, about, part };
  const usualExplanations = resource && !sign.alert ? check.explainedBy?.(resource, inventory) : undefined;
  return {
    ...sign,
    check: check.id,
    kind: sign.kind ?? finder.kind,
    resource,
    topic,
    explainedBy: [...(usualExplanations ?? []), ...(sign.explainedBy ?? [])],
    effects: sign.effects ?? check.effects ?? checkById(topic.check).effects ?? [],
    besideStatus: check.besideStatus,
  };
}
