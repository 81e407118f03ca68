// All that can be wrong, in one shape, so that it can be told once for each cause.
import { distinct, groupBy, lowest, rankIn } from "../base/lists.ts";
import { type Alert, causeOf, placeOf } from "./alerts.ts";
import { ownsPool } from "./faults.ts";
import type { Finding } from "./findings.ts";
import type { Inventory, Subject } from "./inventory.ts";
import type { Identity, Presenter } from "./presenter.ts";
import type { ReplicationJob } from "./replication.ts";
import type { Resource } from "./resource.ts";
import { comesFrom, type FailingSource, hostOfSource } from "./sources.ts";

export const SEVERITIES = ["critical", "error", "warning", "unknown", "info"];
const MAX_NAMES = 5;

export interface Concern {
  cause: string;
  kind: string;
  severity: string;
  message: string;
  resource: Resource | undefined;
  subject?: Subject;
  since?: number | undefined;
  minor?: boolean | undefined;
  sumsUp?: boolean | undefined;
  alert?: Alert;
  finding?: Finding;
  /** The host whose outage is its cause. */
  downWith?: Resource;
}

/** The concerns that have one cause, worst first. */
export interface Trouble {
  cause: string;
  kind: string;
  severity: string;
  resource: Resource | undefined;
  subject: Subject;
  withheld: boolean;
  since: number | undefined;
  concerns: Concern[];
  alerts: Alert[];
}

export function alertConcerns(alerts: Alert[], inventory: Inventory): Concern[] {
  return alerts.map((alert) => ({ ...alert, ...placeOf(alert, inventory), alert }));
}

export function faultConcerns(resources: Resource[]): Concern[] {
  return resources.flatMap((resource) =>
    resource.faults.map((fault) => ({
      ...fault,
      kind: fault.topic.split(" ", 1)[0] ?? "",
      cause: causeOf(resource, fault.topic),
      resource,
    })),
  );
}

function namesOf(resources: Resource[]): string {
  const names = resources.slice(0, MAX_NAMES).map(({ name }) => name);
  return `${names.join(", ")}${resources.length > MAX_NAMES ? ` and ${resources.length - MAX_NAMES} more` : ""}`;
}

export function replicationConcerns(jobs: ReplicationJob[], inventory: Inventory): Concern[] {
  return jobs.flatMap(({ guestKey, guestName, target, error }) => {
    if (!error) return [];
    const message = `Replication to ${target ?? "another node"} fails: ${error}`;
    const about = { resource: inventory.get(guestKey), subject: { id: undefined, name: guestName } };
    return [{ cause: `${guestKey} replication`, kind: "replication", severity: "warning", message, ...about }];
  });
}

export function findingConcerns(findings: Finding[], inventory: Inventory): Concern[] {
  return findings.map((finding) => ({
    ...finding,
    cause: `finding ${finding.id ?? finding.subject.id}`,
    kind: "finding",
    message: finding.title,
    resource: inventory.ownerOf(finding.subject),
    finding,
  }));
}

export function sourceConcerns(sources: FailingSource[], inventory: Inventory): Concern[] {
  return sources.map((source) => {
    const { name, type, state, error, lastSuccess: since } = source;
    const resource = hostOfSource(source, inventory);
    const old = inventory.all.filter((each) => each !== resource && each.staleSince && comesFrom(each, source));
    const effect = old.length > 0 ? `the readings of ${namesOf(old)} are old` : "its data is old or missing";
    return {
      cause: resource ? causeOf(resource, "availability") : `source ${type} ${name}`,
      kind: "source",
      severity: /^(paused|pending|degraded|partial)$/.test(state) ? "warning" : "critical",
      message: `Pulse cannot collect from ${name} (${state}), so ${effect}${error ? `. Last error: ${error}` : ""}`,
      resource,
      subject: { id: undefined, name, type },
      since,
    };
  });
}

export function bySeverity(a: { severity: string }, b: { severity: string }): number {
  return rankIn(SEVERITIES, a.severity) - rankIn(SEVERITIES, b.severity);
}

export function toTroubles(all: Concern[], inventory: Inventory): Trouble[] {
  return [...groupBy(all, ({ cause }) => cause)].map(([cause, concerns]) => {
    const [worst] = concerns.sort(bySeverity);
    const resources = distinct(concerns.map(({ resource, downWith }) => downWith ?? resource));
    const own = concerns.filter(({ downWith }) => !downWith);
    const subject = own.find((concern) => concern.subject)?.subject ?? { id: undefined };
    const alerts = distinct(concerns.map(({ alert }) => alert));
    return {
      cause,
      kind: cause.startsWith("zfs ") ? "zfs" : (own.find(({ alert }) => alert) ?? own[0] ?? worst).kind,
      severity: worst.severity,
      resource: resources.find(({ row }) => ownsPool(row)) ?? resources[0],
      subject,
      withheld:
        resources.length > 0 ? resources.some(({ localOnly }) => localOnly) : inventory.mayBeLocalOnly(subject.name),
      since: lowest(concerns.map(({ since }) => since)),
      concerns,
      alerts,
    };
  });
}

export function identityOf({ resource, subject }: Trouble, show: Presenter): Identity {
  return resource ? show.identity(resource) : show.stranger(subject);
}

export function tell({ concerns, resource }: Trouble): string {
  const down = distinct(concerns.map((concern) => concern.downWith && concern.resource));
  const own = concerns.filter(({ downWith }) => !downWith);
  return [wordsOf(own, resource), down.length > 0 && `down with it: ${namesOf(down)}`].filter(Boolean).join("; ");
}

/** An alert's own words, and a fault's only where it says more: that it is worse, or which disk of a pool. */
function wordsOf(concerns: Concern[], resource: Resource | undefined): string {
  const alerts = distinct(concerns.map(({ alert }) => alert));
  const faults = concerns.filter(({ alert }) => !alert);
  const told = alerts.map(({ message }) => message);
  // A source's failure explains all the rest.
  const source = faults.find(({ kind }) => kind === "source");
  if (source) return source.message;
  const pool = faults.find((fault) => fault.sumsUp && fault.resource === resource);
  if (pool) return distinct([pool.message, told[0]?.split("; ").at(-1)]).join("; ");
  const news =
    alerts[0]?.severity === concerns[0]?.severity ? [] : faults.filter(({ minor }) => !minor || told.length === 0);
  return distinct([...news.map(({ message }) => message), ...told])
    .slice(0, 3)
    .join("; ");
}
