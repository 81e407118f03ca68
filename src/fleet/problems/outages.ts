// What follows from a host that has stopped reporting.

import { isNotable, type Kind, type Symptom, withCause } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import { isHost } from "../model/types.ts";
import { causeOf } from "./causes.ts";
import { downNodeOf } from "./down-nodes.ts";

/** Only these end when the host is back. A worn disk or a degraded pool is a problem of its own either way. */
const KINDS_OF_BEING_DOWN: Kind[] = ["availability", "stopped", "pod"];

/** A host with several sources may have lost only one, and then only what that source reports is stale. */
export function silentHostOf(resource: Resource, inventory: Inventory): Resource | undefined {
  const host = isHost(resource) ? undefined : inventory.hostOf(resource);
  if (!host?.staleSince || !isHost(host)) return undefined;
  return host.status === "offline" || resource.staleSince ? host : undefined;
}

/** Puts what went down with a host down to that host's outage. What was down before keeps its own cause. */
export function blameHosts(symptoms: Symptom[], scope: Scope): Symptom[] {
  return symptoms.map((symptom) => {
    const host = hostToBlame(symptom, scope);
    return host ? { ...withCause(symptom, causeOf(host, "availability")), downWith: host } : symptom;
  });
}

function hostToBlame(symptom: Symptom, scope: Scope): Resource | undefined {
  const { resource, cause, since = Infinity } = symptom;
  // Naming a local-only resource in its host's item would say where it runs.
  if (!resource || !isShown(resource) || !isNotable(symptom)) return undefined;
  if (!KINDS_OF_BEING_DOWN.some((kind) => cause === causeOf(resource, kind))) return undefined;
  const node = downNodeOf(symptom, scope.inventory);
  if (node && isShown(node) && scope.includes(node)) return node;
  const host = silentHostOf(resource, scope.inventory);
  const wentDownSince = host?.staleSince !== undefined && since >= host.staleSince;
  return wentDownSince && scope.includes(host) ? host : undefined;
}
