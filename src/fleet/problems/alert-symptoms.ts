import type { Symptom } from "../checks/symptom.ts";
import { mergeUsageAlerts } from "../forecast/usage-alerts.ts";
import type { Alert } from "../model/alert.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import { causeElsewhere } from "./alerts-elsewhere.ts";
import { causeOf } from "./causes.ts";
import { DOCKER_ALERTS } from "./platforms/docker.ts";
import { incidentKindOf } from "./platforms/incidents.ts";
import type { SameAs } from "./platforms/row-symptom.ts";

/** The kinds of alert that tell of the same thing as a symptom in the resource's row. */
const SAME_AS: SameAs[] = [
  ...DOCKER_ALERTS,
  [/^zfs-/, "zfs"],
  [/^disk-(health|wearout)$/, "disk"],
  [/^raid$/, "raid"],
  [/^storage-topology$/, "risk"],
  [/^powered-off$/, "stopped"],
  [/^(connectivity|connection-degraded|offline|host-offline)$/, "availability"],
  [/^certificate$/, "certificate"],
  [/^(queue-(depth|total|deferred|hold)|message-age)$/, "mail-queue"],
  [/-incident$/, "incident"],
];

export function alertSymptoms(alerts: Alert[], inventory: Inventory): Symptom[] {
  const symptoms = alerts.map((alert): Symptom => {
    const { subject, severity, message, since } = alert;
    const resource = inventory.ownerOf(subject);
    const cause = (resource && causeElsewhere(alert, resource, inventory)) ?? causeOfAlert(alert, resource);
    return { kind: "alert", cause, severity, message, resource, subject, since, alert };
  });
  return mergeUsageAlerts(symptoms);
}

function causeOfAlert({ subject, kind }: Alert, resource: Resource | undefined): string {
  const [store, pool] = (subject.id ?? "").split(/\/zfs-pool:|\/device:/);
  if (!resource) return pool ? `zfs ${store} ${pool}` : `${subject.id ?? subject.name} ${kind}`;
  if (pool) return causeOf(resource, "zfs", pool);

  const rowKind = SAME_AS.find(([alertKinds]) => alertKinds.test(kind))?.[1];
  const isOfDeletedContainer = isHost(resource) && kind.startsWith("docker-container");
  // The subject's id keeps each filesystem, and each deleted container, a problem of its own.
  if (!rowKind || isOfDeletedContainer) return `${subject.id} ${kind}`;
  return causeOf(resource, rowKind === "incident" ? incidentKindOf(resource) : rowKind);
}
