import { distinct, lowest } from "../../base/lists.ts";
import type { BackupFaults } from "../analysis/backups/examine.ts";
import { beyondPulseIn, findBackupFaults, isBeyondPulse, isInDoubt } from "../analysis/backups/examine.ts";
import { mergeBackups } from "../analysis/backups/merge.ts";
import { canHaveBackups } from "../analysis/backups/owners.ts";
import { lacksVerification, type Protection, protectionOf } from "../analysis/backups/protection.ts";
import { type RunningBackup, runningBackups } from "../analysis/backups/running.ts";
import { isInScope } from "../analysis/backups/scope.ts";
import type { ReplicationJob } from "../model/backup.ts";
import { type Backup, FRESH_FOR, isGoodCopy } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import { datastoresOf, pbsJobsOf, unreadFamiliesOf } from "../model/pbs-jobs.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import type { Silencers } from "../model/silencers.ts";
import type { FailingSource } from "../model/sources.ts";
import { comesFrom } from "../model/sources.ts";
import { isGuest } from "../model/types.ts";
import { counted, namesOf, noticeOf, stamp } from "../present/figures.ts";
import { toModel } from "../present/redact.ts";
import {
  readFleetBackups,
  readGuestBackups,
  readPeriod,
  readPostures,
  readSomePostures,
  readStoredPostures,
} from "../read/backups.ts";
import type { Survey } from "../read/survey.ts";
import { noteSource } from "./unchecked.ts";

/** All that is known of the backups of a scope. */
export interface BackupExamination {
  /** Of any age, newest first. A task or a job has its `startedAt` and, unless it still runs, its `endedAt`. */
  backups: Backup[];
  /** Those of the period, if one was asked about. */
  recent: Backup[];
  running: RunningBackup[];
  /** The snapshots in Proxmox's own list, which alone says that a snapshot still exists. */
  snapshots: Backup[];
  /** Which of Pulse's accounts of the backups could be read. */
  read: { points: boolean; lists: boolean };
  protections: Protection[];
  /** The guests of platforms whose backups Pulse does not collect. */
  beyondPulse: Protection[];
  hasStoppedRecording: boolean;
  faults: BackupFaults;
}

/** Gives `undefined` if no period was asked about, and nothing in the scope can have backups. */
export async function examineBackups(
  survey: Survey,
  scope: Scope,
  failing: FailingSource[],
  silencers: Silencers | undefined,
  since: number | undefined,
): Promise<BackupExamination | undefined> {
  const { now } = survey;
  const { inventory } = scope;
  if (since === undefined && inventory.whole && !scope.resources.some(canHaveBackups)) return undefined;
  const guest = scope.resource && isGuest(scope.resource) ? scope.resource : undefined;
  const [reads, stored] = await Promise.all([
    guest ? readGuestBackups(survey, guest) : readFleetBackups(survey),
    guest ? [] : readStoredPostures(survey),
  ]);
  const merged = mergeBackups(reads, inventory, now);
  const sources = [...failing, ...serversWithoutDatastores(inventory, failing)];
  const inScope = (backup: Backup): boolean => isInScope(backup, scope);
  const backups = merged.all.filter(inScope);

  const guests = guestsOf(scope, backups);
  const fresh = await readPostures(survey, leastBackedUpFirst(guests, backups));
  // Whether Pulse can see a cluster's backups at all shows only in the postures of its other guests.
  const needsOthers = guest?.links.proxmox.vmid && fresh.some(({ lastSuccessfulPointAt }) => !lastSuccessfulPointAt);
  const postures = [...(needsOthers ? await readSomePostures(survey) : stored), ...fresh];
  const protections = protectionOf(guests, {
    ...{ backups: merged, postures, listsRead: reads.listsRead, sources, now },
    verifyingServers: verifyingServersIn(inventory),
    warnAfter: (each) => silencers?.warningBackupAge(each) ?? FRESH_FOR,
  });

  const periodsReads = since === undefined ? reads : await readPeriod(survey, reads, since);
  const ofPeriod = periodsReads === reads ? merged : mergeBackups(periodsReads, inventory, now);
  const isRecent = (backup: Backup): boolean => since !== undefined && (backup.time ?? now) >= since && inScope(backup);
  const evidence = { all: merged.all, ofPeriod: ofPeriod.all, isRecent, protections, stored, sources, now };

  const unrecordedSince = lowest([merged, ...protections].map((each) => each.unrecordedSince));
  noteLimits(survey, scope, protections, unrecordedSince);
  noteServers(survey, scope, sources, guests);
  return {
    backups,
    recent: ofPeriod.all.filter(isRecent),
    running: runningBackups(merged.all, guests, scope, now),
    snapshots: reads.listed.filter(({ kind }) => kind === "snapshot"),
    read: { points: reads.points !== undefined, lists: reads.listsRead },
    protections,
    beyondPulse: beyondPulseIn(scope, protections),
    hasStoppedRecording: unrecordedSince !== undefined,
    faults: findBackupFaults(scope, evidence),
  };
}

/** The guests in the scope and, for a store or a PBS, those whose copies it keeps. */
function guestsOf(scope: Scope, backups: Backup[]): Resource[] {
  const withBackups = new Set(backups.map(({ resource }) => resource));
  return scope.inventory.all.filter((each) => isGuest(each) && (scope.includes(each) || withBackups.has(each)));
}

function leastBackedUpFirst(guests: Resource[], backups: Backup[]): Resource[] {
  const backedUp = new Set(backups.filter(isGoodCopy).map(({ resource }) => resource));
  return guests.toSorted((a, b) => Number(backedUp.has(a)) - Number(backedUp.has(b)));
}

/** Pulse only logs that it failed to list a PBS's datastores. It then calls the server healthy, and lists no backups. */
function serversWithoutDatastores(inventory: Inventory, failing: FailingSource[]): FailingSource[] {
  const isBlind = (server: Resource): boolean =>
    server.row.pbs?.datastores.length === 0 &&
    datastoresOf(server, inventory).length === 0 &&
    !failing.some((source) => comesFrom(server, source));
  return inventory.all
    .filter((server) => server.status !== "offline" && isBlind(server))
    .map(({ name }) => ({
      name,
      type: "pbs",
      state: "it lists no datastores",
      error: undefined,
      lastSuccess: undefined,
    }));
}

function verifyingServersIn(inventory: Inventory): string[] {
  const verifies = ({ row }: Resource): boolean =>
    pbsJobsOf(row).some(({ family, isEnabled }) => family === "verify" && isEnabled);
  return inventory.all.filter(verifies).map(({ name }) => name);
}

function noteServers(survey: Survey, scope: Scope, sources: FailingSource[], guests: Resource[]): void {
  const { inventory, resource: asked } = scope;
  const servers = inventory.all.filter(
    (each) => each.row.pbs && (scope.includes(each) || each.id === asked?.links.parentId),
  );
  // Any of Proxmox's guests may have its copies on a PBS that Pulse cannot collect from.
  const ofProxmox = guests.filter(({ links }) => links.proxmox.vmid);
  for (const source of sources.filter(({ type }) => type === "pbs")) {
    const bearsOn = [...ofProxmox, ...servers.filter((server) => comesFrom(server, source))];
    if (bearsOn.length > 0) noteSource(survey, source, "backups", bearsOn);
  }
  for (const server of servers) {
    const unread = unreadFamiliesOf(server.row);
    const what = `the ${isShown(server) ? `${unread.join(", ")} ` : ""}jobs of ${server.name}`;
    const why = "Pulse could not read them from the PBS. Its token there needs the Audit role on the whole server.";
    if (unread.length > 0) survey.note({ source: "backups", code: "missing", resources: [server], what, why });
  }
}

/** Pulse reads each job's state in a request of its own, and says nothing if that fails. */
export function noteUnreadReplication(survey: Survey, scope: Scope, jobs: ReplicationJob[]): void {
  const guests = distinct(jobs.filter(({ isUnread }) => isUnread).map(({ guestKey }) => scope.inventory.get(guestKey)));
  const resources = guests.filter((guest) => scope.includes(guest));
  if (resources.length === 0) return;
  const what = `the replication of ${resources.every(isShown) ? namesOf(resources) : counted(resources.length, "guest")}`;
  const why = "Pulse lists the job, but no run of it. It may be new, or Pulse could not read its state.";
  survey.note({ source: "replication", code: "missing", resources, what, why });
}

function noteLimits(
  survey: Survey,
  scope: Scope,
  protections: Protection[],
  unrecordedSince: number | undefined,
): void {
  const doubts = protections.filter(isInDoubt);
  const howMany = (some: Protection[]): string => counted(some.length, "guest");
  const about = (some: Protection[]) => ({ source: "backups", resources: some.map(({ guest }) => guest) }) as const;
  const beyond = doubts.filter(isBeyondPulse);
  const unseen = doubts.filter((each) => !isBeyondPulse(each));
  if (beyond.length > 0)
    survey.noteNotCovered(`Backups of ${howMany(beyond)} outside Proxmox: Pulse collects none.`, about(beyond));
  if (unseen.length > 0)
    survey.noteNotCovered(
      noticeOf(`Backups of ${howMany(unseen)}: Pulse cannot see them.`, toModel("get_backup_status says why.")),
      about(unseen),
    );
  const partlySeen = protections.filter(({ isPartlySeen }) => isPartlySeen);
  if (partlySeen.length > 0)
    survey.noteNotCovered(`Backups of ${howMany(partlySeen)}: Pulse can list only some stores.`, about(partlySeen));
  const unverified = protections.filter(({ state, posture }) => state === "protected" && lacksVerification(posture));
  if (unverified.length > 0)
    survey.noteNotCovered(
      `Whether the copies of ${howMany(unverified)} are intact: their PBS has not verified them in the last week.`,
      about(unverified),
    );

  if (unrecordedSince === undefined) return;
  const what = `recovery points since ${stamp(unrecordedSince)}`;
  // Proxmox's own lists fill in, but the other providers have none.
  if (scope.resources.some(({ type, row }) => type === "k8s-cluster" || row.truenas))
    survey.note({
      source: "backups",
      code: "stale",
      what,
      why: "Pulse has not recorded them, and only Proxmox's own lists fill in. Restart Pulse.",
    });
  else survey.noteNotCovered(`Pulse has recorded no ${what}. Proxmox's own lists fill in.`);
}
