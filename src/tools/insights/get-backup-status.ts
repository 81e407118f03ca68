import * as z from "zod";
import { countBy, lowest, rankIn, unlessEmpty } from "../../base/lists.ts";
import { DAY, isoSeconds } from "../../base/time.ts";
import { isBeyondPulse } from "../../fleet/analysis/backups/examine.ts";
import type { Protection } from "../../fleet/analysis/backups/protection.ts";
import { PROTECTION_STATES } from "../../fleet/analysis/backups/protection.ts";
import { oldSnapshotsOf } from "../../fleet/analysis/backups/snapshots.ts";
import {
  GuestRow,
  guestRowOf,
  HostTallies,
  hostTalliesOf,
  LastBackup,
  lastBackupOf,
  Tallies,
  talliesOf,
} from "../../fleet/answers/backup-tallies.ts";
import {
  explainedEnum,
  Head,
  headOf,
  identityOfScope,
  number,
  resourceId,
  severity,
  since,
  state,
  text,
} from "../../fleet/answers/fields.ts";
import { Item, WITHHELD } from "../../fleet/answers/item.ts";
import type { Symptom } from "../../fleet/checks/symptom.ts";
import { sentenceOf } from "../../fleet/checks/symptom.ts";
import type { BackupExamination } from "../../fleet/judge/backups.ts";
import { type Judgement, judge } from "../../fleet/judge/judge.ts";
import type { Problem } from "../../fleet/judge/problem.ts";
import { handleOf } from "../../fleet/judge/problem.ts";
import { BACKUP_PROBLEMS, type BackupDetails, isGoodCopy, keepsBackups } from "../../fleet/model/backup.ts";
import type { Inventory } from "../../fleet/model/inventory.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import type { Scope } from "../../fleet/model/scope.ts";
import { isGuest, isStore } from "../../fleet/model/types.ts";
import { parseSince } from "../../fleet/model/when.ts";
import { abridge, ageOf, noticeOf, stamp } from "../../fleet/present/figures.ts";
import { Identity, identityOf, identityOfUnlisted } from "../../fleet/present/identity.ts";
import { about, freeText, shorten } from "../../fleet/present/redact.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScope } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

const STATE_OF_SILENCE = { muting: "muted", settings: "silenced" } as const;

const MAX_NAMES = 10;
/** So many rows fit on the first page, with room for some problems. */
const MAX_GUESTS = 25;
const MAX_SNAPSHOTS = 5;
const MAX_RUNNING = 5;
const TOO_MANY_GUESTS = `For a row for each guest, ask about a host or a tag with up to ${MAX_GUESTS} guests.`;

export const BackupStatusInput = z.object({ since, resourceId: resourceId.optional() });

const BackupProblem = explainedEnum("BackupProblem", BACKUP_PROBLEMS, {
  failed: "An attempt failed",
  verification_failed: "A copy failed verification",
  warning: "An attempt ended with warnings, or partly failed",
  no_backup: "Pulse can list the cluster's backups, and this guest has none",
  unprotected: "Pulse has tasks or snapshots of the guest, but no copy",
  replication_failed: "A replication fails, or is overdue",
  stale: "A regular backup or a PBS job is overdue, or the last backup is too old",
  attention: "Pulse has another objection, or a verify job keeps passing the guest over",
  unknown: "An attempt has no known outcome, or Pulse cannot see the guest's backups",
  not_in_inventory: "A deleted guest or a template has current backups",
});

const BackupItem = z.object({
  problem: BackupProblem,
  severity,
  state: state.optional().describe("muted if the user told Pulse to ignore it, or else that of its alert."),
  ...Item.pick({ check: true, alert: true }).shape,
  kind: z.enum(["backup", "snapshot", "job"]).optional().describe("What was attempted."),
  resource: z
    .object({ ...Identity.shape, inInventory: z.literal(false).optional().describe("It is deleted, or a template.") })
    .optional()
    .describe("Absent for a job."),
  host: text.describe("Where a job ran."),
  at: z.string().nullish().describe("When it was attempted."),
  lastSuccessAt: z.string().nullish().describe("null if Pulse knows of none."),
  reason: text,
  succeededSince: z.boolean().optional().describe("true for a failure in the period that a success has followed."),
  count: number.describe("How many failures for the same reason it stands for, if several."),
  notice: text.describe("Why its details are withheld."),
});
export type BackupItem = z.output<typeof BackupItem>;

export const BackupStatus = Head.extend({
  since: z.string().describe("When the period begins."),
  recordsSince: text.describe("The period's oldest record of a backup, if it is over a day after since."),
  resource: Identity.optional(),
  ...Tallies.partial().shape,
  protection: z
    .partialRecord(z.enum(PROTECTION_STATES), z.number())
    .optional()
    .describe("Guests, whatever the period."),
  ...HostTallies.shape,
  stores: z
    .array(
      z.object({ ...Identity.shape, diskPercent: number, backups: number.describe("The period's good copies on it.") }),
    )
    .optional()
    .describe("A PBS's datastores."),
  cannotKnow: z
    .object({ total: z.number(), reason: text, guests: z.array(z.string()).optional() })
    .optional()
    .describe("Guests of platforms whose backups Pulse does not collect."),
  running: z
    .object({
      total: z.number(),
      longest: z.array(
        z.object({
          resource: Identity,
          kind: z.literal("job").optional().describe("Absent for one guest's backup."),
          since: text,
        }),
      ),
    })
    .optional()
    .describe("The backups that are running now. For a job, the resource is its node."),
  lastBackup: LastBackup.nullish().describe("Of a guest. null if Pulse knows of none."),
  guests: z.array(GuestRow).optional().describe("Of a host or a group with up to 25 guests, the oldest backup first."),
  replication: z.object({ jobs: z.number(), failing: z.number(), lastSyncAt: text }).optional(),
  oldSnapshots: z
    .object({ total: z.number(), oldest: z.array(z.object({ resource: Identity, name: text, age: text })) })
    .optional()
    .describe("Snapshots over 7 days old."),
  problems: z
    .array(BackupItem)
    .describe("What is wrong now, whatever the period, and the period's failures that are over."),
});
export type BackupStatus = z.output<typeof BackupStatus>;

export async function getBackupStatus(
  survey: Survey,
  asked: z.output<typeof BackupStatusInput> = {},
): Promise<BackupStatus> {
  const from = parseSince(asked.since, survey.now);
  return backupStatusOf(
    survey,
    await judge(survey, readScope(survey, asked.resourceId), { backupsSince: from, ignores: ["findings", "history"] }),
    from,
  );
}

/** `judgement` must have read the backups since `from`. */
export function backupStatusOf(survey: Survey, judgement: Judgement, from: number): BackupStatus {
  const { scope } = judgement;
  const { now } = survey;
  const examination = judgement.backups as BackupExamination;
  const { recent, protections, beyondPulse, read } = examination;
  const ofGuest = scope.resource && isGuest(scope.resource) ? protections[0] : undefined;
  const items = [...judgement.problemsOf(() => true), ...judgement.remarks].flatMap((problem) =>
    problem.symptoms.flatMap((symptom) =>
      symptom.backup ? toItem(symptom, symptom.backup, problem, judgement, now) : [],
    ),
  );
  // A day without a backup is usual, and does not show that the records begin later than the period.
  const oldest = lowest(recent.filter(({ kind }) => kind !== "snapshot").map(({ time }) => time));
  const nothingToCount = whyNothingToCount(examination, scope);
  const namesBeyondPulse = beyondPulse.map(({ guest }) => guest.name);
  return {
    ...headOf(survey, {
      ignores: ["history", "own-alerts", "readings"],
      limitsOf: ["resources", "backups", "replication"],
    }),
    since: isoSeconds(from),
    recordsSince: oldest !== undefined && oldest > from + DAY ? isoSeconds(oldest) : undefined,
    resource: identityOfScope(scope, now),
    notice: noticeOf(
      nothingToCount ?? noticeOn(examination, scope),
      hasGuestRows(scope) && protections.length > MAX_GUESTS && TOO_MANY_GUESTS,
    ),
    ...(!nothingToCount && (read.points || examination.backups.length > 0) && talliesOf(recent)),
    protection: countBy(protections, ({ state }) => state),
    ...(!scope.resource && hostTalliesOf(protections, recent, scope.inventory)),
    stores: datastoresOf(scope, examination, now),
    cannotKnow: beyondPulse[0] && {
      total: beyondPulse.length,
      reason: beyondPulse[0].reason,
      guests: abridge(namesBeyondPulse, MAX_NAMES),
    },
    lastBackup: ofGuest && (read.points || ofGuest.posture) ? lastBackupOf(ofGuest, now) : undefined,
    guests: hasGuestRows(scope) ? guestRowsOf(protections, now) : undefined,
    running: runningIn(examination, scope.inventory, now),
    replication: replicationOf(judgement, ofGuest !== undefined),
    oldSnapshots: oldSnapshotsIn(examination, scope.inventory, now),
    problems: items.sort((a, b) => rankOf(a) - rankOf(b) || (b.at ?? "").localeCompare(a.at ?? "")),
  };
}

function toItem(
  symptom: Symptom,
  details: BackupDetails,
  whole: Problem,
  judgement: Judgement,
  now: number,
): BackupItem {
  const { inventory } = judgement.scope;
  const { resource, subject = { id: undefined }, severity, silencedBy } = symptom;
  const { problem, kind, host, at, lastSuccessAt, succeededSince, count } = details;
  const privacy = resource?.privacy ?? inventory.privacyOfUnlisted(subject.name);
  const {
    type: _type,
    status: _status,
    addresses: _addresses,
    ...identity
  } = resource ? identityOf(resource, now) : { ...identityOfUnlisted(subject, privacy), host };
  const isDeleted = !resource && inventory.whole && subject.id !== undefined;
  // A job is no resource, and the host where it ran takes the place of one.
  const whose =
    kind === "job"
      ? { kind, host }
      : { resource: { ...identity, inInventory: isDeleted ? (false as const) : undefined } };
  return {
    ...about({ privacy }, (notice) => ({ ...whose, ...WITHHELD, notice })),
    problem,
    severity,
    // Most backup problems have no alert and nobody has muted them, and those get no state.
    state: silencedBy ? STATE_OF_SILENCE[silencedBy] : whole.alerts[0] && whole.state,
    check: whole.topic.check,
    alert: handleOf(whole),
    kind,
    ...whose,
    at: at === null ? null : stamp(at),
    lastSuccessAt: lastSuccessAt === null ? null : stamp(lastSuccessAt),
    reason: shorten(details.reason ?? sentenceOf(symptom), 300),
    succeededSince,
    count,
  };
}

/** The old backups of a deleted guest come last, since they ask for nothing but a clean-up. */
function rankOf({ problem, resource, at }: BackupItem): number {
  const isLeftOver = resource?.inInventory === false && !at;
  return rankIn(BACKUP_PROBLEMS, problem) + (isLeftOver ? BACKUP_PROBLEMS.length : 0);
}

function noticeOn(examination: BackupExamination, { resource }: Scope): string | undefined {
  if (examination.hasStoppedRecording)
    return "Pulse has stopped recording backups, as it does after a node is added or changed. Restart Pulse.";
  if (!sawNoBackup(examination)) return undefined;
  if (!resource) return "Pulse saw no backup at all in this period.";
  return `Pulse saw no backup ${keepsBackups(resource) ? "made to" : "of"} it in this period.`;
}

function sawNoBackup({ read, recent }: BackupExamination): boolean {
  return (read.points || read.lists) && recent.every(({ kind }) => kind === "snapshot");
}

/** Where Pulse would list no backup even if all were well, a count of none would be a false alarm. */
function whyNothingToCount(examination: BackupExamination, { resource, inventory }: Scope): string | undefined {
  const { backups, protections, hasStoppedRecording } = examination;
  if (!resource || hasStoppedRecording || !sawNoBackup(examination)) return undefined;
  if (resource.row.storage?.type === "pbs" && inventory.ofType("pbs").length > 0)
    return "Pulse lists the copies in this store under the PBS that keeps them, so ask about that.";
  if (backups.length > 0 || keepsBackups(resource)) return undefined;
  if (isStore(resource)) return "It is not a store for backups, and Pulse has no record of a backup of it.";
  if (protections.length === 0)
    return "Pulse cannot know whether it is backed up: it has no guests, and Pulse has no record of it.";
  return protections.every(isBeyondPulse) ? "Pulse collects no backups of this platform." : undefined;
}

/** A guest has `lastBackup`, and a store or a PBS answers for the copies that it keeps. */
function hasGuestRows({ resource }: Scope): boolean {
  return resource !== undefined && !isGuest(resource) && !isStore(resource) && resource.type !== "pbs";
}

function guestRowsOf(protections: Protection[], now: number): BackupStatus["guests"] {
  if (protections.length > MAX_GUESTS) return undefined;
  // The place of a local-only guest in the order would tell the age of its backup.
  const rankOf = ({ guest, lastSuccess = 0 }: Protection): number => (isShown(guest) ? lastSuccess : now);
  return unlessEmpty(protections.toSorted((a, b) => rankOf(a) - rankOf(b)).map((each) => guestRowOf(each, now)));
}

function datastoresOf(
  { resource, inventory }: Scope,
  { recent }: BackupExamination,
  now: number,
): BackupStatus["stores"] {
  if (resource?.type !== "pbs") return undefined;
  const datastores = inventory.all.filter((each) => inventory.isChild(each, resource));
  return unlessEmpty(
    datastores.map((store) => ({
      ...identityOf(store, now),
      diskPercent: store.usage.disk,
      backups: recent.filter((backup) => isGoodCopy(backup) && backup.place?.store === store.name).length,
    })),
  );
}

function runningIn({ running }: BackupExamination, inventory: Inventory, now: number): BackupStatus["running"] {
  const shown = running.filter(({ resource, name }) =>
    isShown(resource ?? { privacy: inventory.privacyOfUnlisted(name) }),
  );
  const longest = shown
    .sort((a, b) => (a.startedAt ?? now) - (b.startedAt ?? now))
    .slice(0, MAX_RUNNING)
    .map(({ resource, name, isJob, startedAt }) => ({
      resource: resource
        ? { id: resource.id, name: resource.name }
        : identityOfUnlisted({ id: undefined, name }, "shown"),
      kind: isJob ? ("job" as const) : undefined,
      since: stamp(startedAt),
    }));
  return shown.length > 0 ? { total: shown.length, longest } : undefined;
}

function replicationOf({ replication, scope }: Judgement, isOfGuest: boolean): BackupStatus["replication"] {
  const jobs = replication.filter(({ guestKey }) => scope.includes(scope.inventory.get(guestKey)));
  const failing = jobs.filter(({ error }) => error).length;
  return jobs[0] && { jobs: jobs.length, failing, lastSyncAt: isOfGuest ? stamp(jobs[0].lastSync) : undefined };
}

function oldSnapshotsIn(
  examination: BackupExamination,
  inventory: Inventory,
  now: number,
): BackupStatus["oldSnapshots"] {
  const guests = examination.protections.map(({ guest }) => guest).filter(isShown);
  const old = oldSnapshotsOf(guests, examination.snapshots, inventory, now);
  const oldest = old.slice(0, MAX_SNAPSHOTS).map(({ guest, name, time }) => ({
    resource: { id: guest.id, name: guest.name, host: guest.host },
    name: name && freeText(shorten(name, 60)),
    age: ageOf(time, now),
  }));
  return old.length > 0 ? { total: old.length, oldest } : undefined;
}

export const getBackupStatusTool = defineTool({
  ...INSIGHT,
  name: "get_backup_status",
  description:
    "Did the backups run last night: which jobs failed and why, VMs and containers with no or stale backups, replication and old snapshots. For the fleet, a host, a PBS, or a guest with its last backup.",
  input: BackupStatusInput,
  output: BackupStatus,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getBackupStatus(survey, args)) };
  },
});
