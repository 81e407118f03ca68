import { createHash } from "node:crypto";
import { ATTENTION, ATTENTION_HEAD } from "../pulse/monitoring/alerts.ts";
import type { Read } from "../pulse/monitoring/lenient.ts";
import { incidentTopic } from "./faults.ts";
import type { Inventory, Subject } from "./inventory.ts";
import { isHost, type Resource } from "./resource.ts";
import { slug } from "./source-ids.ts";
import type { Survey } from "./survey.ts";

export const MAX_ALERT_PAGES = 25;

export interface Alert {
  /** Holds platform ids, and is never shown. */
  id: string;
  subject: Subject;
  kind: string;
  severity: string;
  state: string;
  message: string;
  since: number | undefined;
}

export interface Alerts {
  alerts: Alert[];
  evaluatedAt: number | undefined;
  coverage: string | undefined;
  /** Whether an alert that is not here is not active. */
  whole: boolean;
}

/** The kinds of alert that tell of the same thing as a fault with that topic. */
const TOPICS: [RegExp, string][] = [
  [/^zfs-/, "zfs"],
  [/^disk-(health|wearout)$/, "disk"],
  [/^raid$/, "raid"],
  [/^storage-topology$/, "risk"],
  [/^docker-container-health$/, "health"],
  [/^(powered-off|docker-container-state)$/, "stopped"],
  [/^docker-service-health$/, "replicas"],
  [/^(connectivity|connection-degraded|offline|(docker-)?host-offline)$/, "availability"],
  [/-incident$/, "incident"],
];

/** Every alert that has not ended. Pulse's default filter leaves out the acknowledged and the suppressed. */
export async function readAlerts(survey: Survey, maxPages = MAX_ALERT_PAGES): Promise<Alerts | undefined> {
  const listing = await survey.list("alerts", ATTENTION, { filter: "all" }, maxPages);
  if (!listing) return undefined;
  const { summary } = ATTENTION_HEAD.parse(listing.head);
  const alerts = listing.rows.map(toAlert).filter(({ state }) => state !== "resolved");
  return { alerts, evaluatedAt: summary?.evaluatedAt, coverage: summary?.coverageState, whole: !listing.cut };
}

export function toAlert(row: Read<typeof ATTENTION>): Alert {
  return {
    id: row.id ?? `${row.subjectResourceId}::${row.kind}`,
    subject: { id: row.subjectResourceId, name: row.subjectResourceName, type: row.subjectResourceType },
    kind: row.kind ?? "alert",
    severity: row.severity ?? "unknown",
    state: row.state ?? "unknown",
    message: row.plainLanguageSummary ?? row.title ?? "Pulse gives no message.",
    since: row.firstObservedAt,
  };
}

/** The resource that an alert is about, and a key that all alerts and faults with the same cause share. */
export function placeOf({ subject, kind }: Pick<Alert, "subject" | "kind">, inventory: Inventory): Place {
  const resource = inventory.ownerOf(subject);
  const topic = TOPICS.find(([kinds]) => kinds.test(kind))?.[1];
  const [store, pool] = (subject.id ?? "").split(/\/zfs-pool:|\/device:/);
  if (!resource) return { resource, cause: pool ? `zfs ${store} ${pool}` : `${subject.id ?? subject.name} ${kind}` };
  if (pool) return { resource, cause: causeOf(resource, "zfs", pool) };
  // Each filesystem, and each container that has gone, is a matter of its own.
  if (!topic || (isHost(resource) && kind.startsWith("docker-container")))
    return { resource, cause: `${subject.id} ${kind}` };
  return { resource, cause: causeOf(resource, topic === "incident" ? incidentTopic(resource.faults) : topic) };
}

export interface Place {
  resource: Resource | undefined;
  cause: string;
}

export function causeOf({ id, links }: Resource, topic: string, pool = links.pool): string {
  return topic === "zfs" && pool ? `zfs ${links.parentId ?? id} ${slug(pool)}` : `${id} ${topic}`;
}

/** Short, the same in every process, and free of platform ids. */
export function handleOf(cause: string): string {
  return `alert-${createHash("sha256").update(cause).digest("hex").slice(0, 12)}`;
}
