// Pulse's alerts and Patrol's findings. An alert is reported as the check that lists its kind, so that it joins what
// that check finds by itself, and the problem keeps its handle.

import type { Alert } from "../model/alert.ts";
import { targetOf } from "../model/alert-target.ts";
import type { Inventory } from "../model/inventory.ts";
import { isStore } from "../model/types.ts";
import { type Check, defineCheck } from "./check.ts";
import { harmlessMeaningOf } from "./risks.ts";
import { asPulseSays, type Sign } from "./rule.ts";
import { ANY_PART } from "./symptom.ts";
import { spaceTopic } from "./topics.ts";

/** Pulse alone judges these, and they are listed so that each has an id and a next step. */
const ALERTS_ONLY = [
  defineCheck({
    id: "container.update",
    title: "A container's image has an update",
    kind: "updates",
    evidence:
      "`alerts/docker.go` raises it once the registry has had another digest for the user's delay, a day by default.",
    alerts: ["docker-container-update"],
    next: "Read the image's release notes, and update the container",
    rules: {},
  }),
  defineCheck({
    id: "snapshot.old",
    title: "A snapshot is old or large",
    kind: "backup",
    evidence:
      "`alerts/backup_snapshot.go` raises it for a snapshot's age or size, only if snapshot alerts are switched on.",
    alerts: ["snapshot-age"],
    next: "Delete the snapshot if you no longer need it, since it grows and is no backup",
    rules: {},
  }),
  defineCheck({
    id: "io.high",
    title: "Disk or network traffic is high",
    kind: "usage",
    evidence: "`alerts/unified_eval.go` compares each rate with the user's threshold. A new install has none.",
    alerts: ["diskRead", "diskWrite", "networkIn", "networkOut"],
    findings: ["performance"],
    next: "See whether a backup or a copy is running, and whether that is usual at this hour",
    rules: {},
  }),
  defineCheck({
    id: "mail.unusual",
    title: "A mail gateway gets unusually much spam or malware",
    kind: "mail-queue",
    evidence:
      "`alerts/pmg.go` compares the last hour's counts with those before, and the quarantines with the user's limits.",
    alerts: ["anomaly-*", "quarantine-*"],
    next: "Look at the gateway's statistics, and at whether the mail is coming in or going out",
    rules: {},
  }),
];

const ownAlert = defineCheck({
  id: "pulse.itself",
  title: "Pulse has an alert about itself",
  kind: "monitor",
  evidence: "`alerts/system_alert.go` gives these no resource, so only `/api/alerts/active` has them.",
  needs: ["ownAlerts"],
  next: "Open Alerts in Pulse, and test its notifications",
  rules: { alert: asPulseSays() },
  search: ({ found, ownAlerts }) =>
    ownAlerts.map(({ id, severity, message, state, since }) => {
      const topic = { check: "pulse.itself", about: id };
      return found.alert({ severity, message }, { topic, state, since, subject: { id: undefined, name: "Pulse" } });
    }),
});

const finding = defineCheck({
  id: "patrol.finding",
  title: "Patrol has a finding",
  kind: "finding",
  evidence:
    "`api/agent_resource_context.go` counts only the findings that are filed under a resource's canonical id. With `ai:execute`, all are listed.",
  needs: ["findings"],
  next: "Read the finding under Patrol in Pulse",
  rules: { finding: asPulseSays() },
  search: ({ found, findings, inventory }) =>
    findings.map((finding) => {
      const { id, subject, severity, title: message, since } = finding;
      const resource = inventory.ownerOf(subject);
      // Only here does the category say which fault it is, so that the handle can stay when an alert follows.
      const isOfSpace = resource !== undefined && isStore(resource) && finding.category === "capacity";
      const topic = isOfSpace ? spaceTopic(resource) : { check: "patrol.finding", about: id ?? subject.id ?? "" };
      return found.finding({ severity, message }, { topic, effects: [], resource, subject, since, finding });
    }),
});

const NOTHING_TO_MEND = { next: "Nothing needs mending, so acknowledge the alert or switch it off in Pulse" };

/** `others` are the rest of the catalogue. */
export function alertChecks(others: Check[]): Check[] {
  const byKind = new Map(
    [...others, ...ALERTS_ONLY].flatMap((check) => check.alerts?.map((kind) => [kind, check]) ?? []),
  );
  const checkOfKind = (kind: string): Check | undefined =>
    byKind.get(kind) ?? byKind.get(kind.replace(/^.+(?=-)/, "*")) ?? byKind.get(kind.replace(/-.+$/, "-*"));
  const anyAlert = defineCheck({
    id: "alert.other",
    title: "Pulse has an alert of a kind that no other check lists",
    kind: "alert",
    evidence: "`ai/attention.go` passes on every alert that has a resource, with its type as `kind`.",
    needs: ["alerts"],
    next: "Open the alert in Pulse",
    rules: { alert: asPulseSays() },
    search: ({ found, alerts, inventory }) =>
      alerts.map((alert) => {
        const placed = place(alert, checkOfKind, inventory);
        // A row says nothing of the time at which a past alert was open.
        const harmless = harmlessMeaningOf(
          alert.message,
          alert.state === "resolved" ? undefined : placed.resource?.row,
        );
        const sign = found.alert(harmless ?? { severity: alert.severity, message: alert.message }, placed);
        return sign?.minor ? { ...sign, advice: NOTHING_TO_MEND } : sign;
      }),
  });
  return [...ALERTS_ONLY, ownAlert, anyAlert, finding];
}

function place(alert: Alert, checkOfKind: (kind: string) => Check | undefined, inventory: Inventory): Partial<Sign> {
  const { subject, since } = alert;
  const owner = inventory.ownerOf(subject);
  const { resource, part, kind = alert.kind } = targetOf(alert, owner, inventory);
  const check = checkOfKind(kind);
  const rest = { resource: owner, subject, since, alert };
  const subjectKey = subject.id ?? subject.name ?? "";
  if (!check) {
    const isOfWhole = resource && inventory.get(subject.id) === resource;
    return { ...rest, topic: { check: "alert.other", about: isOfWhole ? resource.id : subjectKey, part: kind } };
  }
  if (resource) {
    const topic = check.topic?.(resource, inventory, part) ?? { check: check.id, about: resource.id, part };
    const explainedBy = check.explainedBy?.(resource, inventory) ?? [];
    // An agent's alert about a disk is raised on its host, and would pass for the words of the array that lost it.
    const isOfLostDisk = resource.row.physicalDisk !== undefined && explainedBy.length > 0;
    const placed = { ...rest, resource: isOfLostDisk ? resource : owner, check: check.id, topic, explainedBy };
    // What the rows say now has no bearing on an alert that has ended.
    const details = alert.state === "resolved" ? undefined : check.refutes?.(alert, resource, inventory);
    return details ? { ...placed, details, severity: "info", minor: true } : placed;
  }
  // An alert about the backups of something unlisted, such as a host on a PBS, is called "NAME backup".
  const about = check.id === "backup.stale" ? (subject.name?.replace(/ backup$/, "") ?? subjectKey) : subjectKey;
  const mayExplain = { "backup.stale": ["backup.failed", "backup.stale"], "container.unhealthy": ["container.down"] }[
    check.id
  ];
  return {
    ...rest,
    check: check.id,
    // All the alerts of a pool and of its devices begin with the same id.
    topic: { check: check.id, about: part ? (about.split("/", 1)[0] ?? about) : about, part },
    explainedBy: mayExplain?.map((id) => ({ check: id, about, part: ANY_PART })) ?? [],
  };
}
