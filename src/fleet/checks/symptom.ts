import type { NamedLimit } from "../../pulse/monitoring/settings.ts";
import type { StoreForecast } from "../analysis/forecast/capacity.ts";
import type { Alert, AlertState, Finding } from "../model/alert.ts";
import type { BackupDetails } from "../model/backup.ts";
import type { Subject } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import type { Severity } from "../model/severity.ts";

/** The values of an item's `kind`, where it has no alert. `check` is finer, and is what the code goes by. */
export const KINDS = [
  ...["availability", "stopped", "status", "health", "crash", "replicas", "engine", "pod", "job", "volume"],
  ...["endpoints", "limit", "event", "disk", "zfs", "raid", "ceph", "risk", "incident", "pbs-job", "lock", "service"],
  ...["sensor", "device", "identity", "updates", "mail-queue", "certificate", "alert", "finding", "source"],
  ...["replication", "backup", "capacity", "usage", "monitor"],
] as const;
export type Kind = (typeof KINDS)[number];

/** What a fault does. `diagnose`, `assess_impact` and the check after an action select symptoms by these. */
export const EFFECTS = {
  down: "It does not run, or cannot be reached.",
  failing: "It runs, but does not do its work.",
  slow: "It may slow down what depends on it.",
  "fills up": "Writes fail once it is full.",
  "data at risk": "Storage has lost its redundancy, or is losing data.",
  "no good copy": "A restore would fail, or would bring back old data.",
};
export type Effect = keyof typeof EFFECTS;

/** One fault. Symptoms with the same topic are one problem, and the problem's handle is made from it. */
export interface Topic {
  /** The id of the check that the problem is reported as. */
  check: string;
  /** The id of a resource, or another key that lasts as long as the fault can. */
  about: string;
  /** Tells apart several faults of one kind, such as a host's filesystems. */
  part?: string | undefined;
  /** For a workload, whose symptoms are spread over its pods and tasks: the resource to name, if Pulse lists it. */
  workload?: { lead: Resource | undefined };
}

/** In `explainedBy`, this part stands for whichever part has the fault. */
export const ANY_PART = "*";

export function topicOf(check: string, { id }: Resource, part?: string): Topic {
  return { check, about: id, part };
}

/** What to do about a fault. */
export interface Advice {
  /** One sentence, without its full stop. */
  next: string;
  /** A command that changes nothing. It may name {name}, {engine}, {namespace}, {kind}, {pool} or {device}. */
  command?: string | undefined;
}

/** One piece of evidence that something is wrong: an alert, a finding, a bad field, a failing job or source. */
export interface Symptom {
  /** The id of the check that found it, and the name of the rule in that check. */
  check: string;
  rule: string;
  /** Symptoms of one rule are told together only if they share this, such as the reason for a failure. */
  variant?: string | undefined;
  kind: Kind;
  severity: Severity;
  effects: Effect[];
  topic: Topic;
  /** Other faults that it would only be a consequence of. It joins the first of them that exists. */
  explainedBy: Topic[];
  /** Absent if it is about something that Pulse does not list. `subject` then says what is known of that. */
  resource: Resource | undefined;
  subject?: Subject | undefined;
  since?: number | undefined;
  /** A count that only rises, such as of bad sectors. A higher one means that the fault has become worse. */
  errors?: number | undefined;

  /** What is wrong, in words that like symptoms of other resources share. */
  gist: string;
  /** The gist is Pulse's own text, and no sentence of a rule. */
  isQuoted?: boolean | undefined;
  /** What differs from one pod or task to the next. */
  details?: string | undefined;
  /** A cause that is said first, and only once for a whole workload. */
  preface?: string | undefined;
  /** Takes the place of the advice of its problem's check. */
  advice?: Advice | undefined;

  /** It may well be meant, or asks for nothing but watching. By itself it is no item for the fleet as a whole. */
  minor?: boolean | undefined;
  /** It only repeats what another resource says, so it is told only to someone who asks about this one. */
  echo?: boolean | undefined;
  /** It sums up its problem, and is said in place of the other symptoms. */
  headline?: boolean | undefined;
  /** It says more than Pulse's alert about the same fault, and so is told beside that. */
  addsToAlert?: boolean | undefined;
  /** Pulse's status takes no account of it. */
  besideStatus?: boolean | undefined;
  /** The name of Pulse's limit for this fault. A user who sets that to zero has silenced it. */
  limit?: NamedLimit | undefined;
  /** For a backup: the VMID, or the name of a PBS host, that it is kept under. Pulse's filters go by that. */
  vmid?: string | undefined;
  /** What keeps Pulse quiet about it, and that as the end of a sentence. judge/silence.ts decides this. */
  silencedBy?: "muting" | "settings" | undefined;
  silencer?: string | undefined;
  /** The severity that it would have if it were not silenced. */
  usualSeverity?: Severity | undefined;
  /** For an alert that is in no list of alerts that could be changed, and so is no `alert` here. */
  state?: AlertState | undefined;
  alert?: Alert | undefined;
  finding?: Finding | undefined;
  forecast?: StoreForecast | undefined;
  /** The days until a space or a memory runs out, if its history gives a date. It is 0 for one that has. */
  daysLeft?: number | undefined;
  /** What `get_backup_status` says of it, if it is about a backup, a backup job or a replication. */
  backup?: BackupDetails | undefined;
}

/** Whether a symptom alone is enough to make an item of its problem. */
export function isNotable({ minor, echo }: Pick<Symptom, "minor" | "echo">): boolean {
  return !minor && !echo;
}

export function hasEffect({ effects }: Symptom, ...wanted: Effect[]): boolean {
  return effects.some((effect) => wanted.includes(effect));
}

export function sentenceOf({ preface, gist, details }: Pick<Symptom, "preface" | "gist" | "details">): string {
  return `${preface ? `${preface}. ` : ""}${gist}${details ? ` (${details})` : ""}`;
}
