// Alerts may be grouped differently from one release to the next, but a handle that a release gave out must keep
// working. This is how release 291802e grouped them, and it must not change.

import type { Alert } from "../model/alert.ts";
import type { Resource } from "../model/resource.ts";
import { causeOf } from "./causes.ts";

const RELEASED_KINDS: [alertKinds: RegExp, kinds: string[]][] = [
  [/^zfs-/, ["zfs"]],
  [/^disk-(health|wearout)$/, ["disk"]],
  [/^raid$/, ["raid"]],
  [/^storage-topology$/, ["risk"]],
  [/^docker-container-health$/, ["health"]],
  [/^(powered-off|docker-container-state)$/, ["stopped"]],
  [/^docker-service-health$/, ["replicas"]],
  [/^(connectivity|connection-degraded|offline|(docker-)?host-offline)$/, ["availability"]],
  // Which of these an incident got depended on what else was wrong with its resource.
  [/-incident$/, ["disk", "zfs", "ceph", "incident"]],
];

/** Every cause that an alert may have had. */
export function releasedCausesOf({ subject, kind }: Alert, resource: Resource | undefined): string[] {
  const kinds = RELEASED_KINDS.find(([alertKinds]) => alertKinds.test(kind))?.[1] ?? [];
  const ofResource = resource ? kinds.map((each) => causeOf(resource, each)) : [];
  return [`${subject.id ?? subject.name} ${kind}`, ...ofResource];
}
