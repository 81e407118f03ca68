import { countBy, lowest, unlessEmpty } from "../../base/lists.ts";
import { abridge } from "../facts.ts";
import { stamp } from "../figures.ts";
import type { Inventory } from "../inventory.ts";
import type { Identity } from "../presenter.ts";
import { readReplication } from "../replication.ts";
import { isGuest, type Resource, WITHHELD } from "../resource.ts";
import { startOf } from "../since.ts";
import { comesFrom, noteSources, readFailingSources } from "../sources.ts";
import type { Gap, Survey } from "../survey.ts";
import { type Entry, toLedger } from "./ledger.ts";
import { type BackupProblem, ProblemTeller, worstFirst } from "./problems.ts";
import { judge } from "./protection.ts";
import { readFleetRecords, readGuestRecords, readPostures, readSomePostures, readStoredPostures } from "./reading.ts";
import { isGoodBackup } from "./records.ts";
import { concerns, inventoryFor } from "./scope.ts";
import { failuresIn, strangers, untold } from "./selection.ts";
import { type OldSnapshots, oldSnapshots } from "./snapshots.ts";
import { byHost, countsOf, type HostTallies, type LastBackup, lastBackupOf, type Tallies } from "./tallies.ts";

const MAX_NAMES = 10;
const CANNOT_KNOW = "Pulse cannot know whether it is backed up: it has no guests, and Pulse has no record of it.";
const STOPPED_RECORDING =
  "Pulse has stopped recording backups, as it does after a node is added or changed. Restart Pulse.";

export interface BackupStatus extends Partial<Tallies & HostTallies> {
  asOf: string | undefined;
  since?: string | undefined;
  resource: Identity | undefined;
  unchecked?: Gap[] | undefined;
  notice: string | undefined;
  /** Guests by their state, whatever the period. */
  protection?: Record<string, number>;
  stores?: (Identity & { diskPercent: number | undefined; backups: number })[] | undefined;
  /** Guests of platforms whose backups Pulse does not collect. */
  cannotKnow?: { total: number; reason: string | undefined; guests: string[] | undefined } | undefined;
  lastBackup?: LastBackup | null | undefined;
  replication?: { jobs: number; failing: number; lastSyncAt: string | undefined } | undefined;
  oldSnapshots?: OldSnapshots | undefined;
  problems?: BackupProblem[];
}

export async function backupStatus(
  survey: Survey,
  asked: { since?: string | undefined; resourceId?: string | undefined },
): Promise<BackupStatus> {
  const { show } = survey;
  const now = survey.clock.now();
  const from = startOf(asked.since, now);
  const only = asked.resourceId === undefined ? undefined : await survey.resolve(asked.resourceId);
  if (only?.localOnly) return { asOf: stamp(now), resource: show.identity(only), notice: WITHHELD };
  const guest = only && isGuest(only) ? only : undefined;
  const [{ points, pointsFrom, listed, listsRead }, allJobs, sources, inventory, allStored] = await Promise.all([
    guest ? readGuestRecords(survey, guest, from) : readFleetRecords(survey, from),
    readReplication(survey),
    readFailingSources(survey),
    inventoryFor(survey, only),
    guest ? [] : readStoredPostures(survey),
  ]);
  const ledger = toLedger(points, listed, inventory, { from: pointsFrom, now, guest });
  const covers = (resource: Resource | undefined): boolean => inventory.covers(only, resource);
  const entries = ledger.entries.filter((entry) => !only || concerns(entry, only, inventory));
  const recent = entries.filter(({ time = now }) => time >= from);

  const kept = new Set(entries.map(({ resource }) => resource?.id));
  const backedUp = new Set(recent.filter(isGoodBackup).map(({ resource }) => resource?.id));
  const guests = inventory.all.filter((resource) => isGuest(resource) && (covers(resource) || kept.has(resource.id)));
  const postures = await readPostures(
    survey,
    guests.toSorted((a, b) => Number(backedUp.has(a.id)) - Number(backedUp.has(b.id))),
  );
  // Whether Pulse can see a cluster's backups at all shows only in its other guests.
  const own = postures.find(({ subjectResourceId }) => subjectResourceId === guest?.id);
  const stored = guest?.links.proxmox.vmid && own?.state === "unknown" ? await readSomePostures(survey) : allStored;
  const verdicts = judge(guests, { ledger, postures, stored, listsRead, sources, now });
  const foreign =
    only && verdicts.length === 1
      ? []
      : verdicts.filter(({ state, guest }) => state === "unknown" && !guest.links.proxmox.vmid);
  const jobs = allJobs?.filter(({ guestKey }) => covers(inventory.get(guestKey))) ?? [];

  const teller = new ProblemTeller(inventory, show);
  const failures = failuresIn(entries, from);
  const problems = worstFirst([
    ...teller.failures(failures, entries),
    ...inventory.all.filter(covers).flatMap((resource) => teller.pbsJobs(resource)),
    ...untold(verdicts, foreign, failures).map((verdict) => teller.verdict(verdict)),
    ...jobs.filter(({ error }) => error).map((job) => teller.replication(job)),
    ...(guest ? [] : await strangers(survey, stored, inventory, only, teller)),
  ]);

  noteSources(
    survey,
    sources.filter(
      (source) =>
        source.type === "pbs" ||
        (source.type === "pve" && [only, ...guests].some((each) => !each || comesFrom(each, source))),
    ),
  );
  const stopped = lowest([ledger, ...verdicts].map(({ unrecordedSince }) => unrecordedSince));
  if (stopped)
    survey.note(`recovery points since ${stamp(stopped)}`, "Pulse has not recorded them. Proxmox's own lists fill in.");
  const unchecked = survey.unchecked();
  const sawNone = !recent.some(({ kind }) => kind !== "snapshot") && (points !== undefined || listsRead);
  const isBeyondPulse = only && entries.length + guests.length === 0 && !["pbs", "storage"].includes(only.type);
  const nothing = isBeyondPulse ? CANNOT_KNOW : "Pulse saw no backup at all in this period.";
  return {
    asOf: stamp(Math.min(now, inventory.asOf)),
    since: stamp(from),
    resource: only && show.identity(only),
    unchecked,
    notice: stopped ? STOPPED_RECORDING : sawNone ? nothing : undefined,
    ...((points || listed.length > 0) && countsOf(recent)),
    protection: countBy(verdicts, ({ state }) => state),
    ...(!only && byHost(verdicts, recent, inventory)),
    stores: only?.type === "pbs" ? storesOf(survey, only, inventory, recent) : undefined,
    cannotKnow: foreign[0] && {
      total: foreign.length,
      reason: foreign[0].reason,
      guests: abridge(
        foreign.map(({ guest }) => guest.name),
        MAX_NAMES,
      ),
    },
    lastBackup: guest && (points || own) && verdicts[0] && lastBackupOf(verdicts[0], own, show),
    replication: jobs[0] && {
      jobs: jobs.length,
      failing: jobs.filter(({ error }) => error).length,
      lastSyncAt: guest && stamp(jobs[0].lastSync),
    },
    oldSnapshots: oldSnapshots(guests, listed, inventory, show, now),
    problems,
  };
}

function storesOf(survey: Survey, server: Resource, inventory: Inventory, recent: Entry[]): BackupStatus["stores"] {
  const stores = inventory.all.filter((resource) => inventory.isChild(resource, server) && !resource.localOnly);
  return unlessEmpty(
    stores.map((store) => ({
      ...survey.show.identity(store),
      diskPercent: store.usage.disk,
      backups: recent.filter((entry) => isGoodBackup(entry) && entry.place?.store === store.name).length,
    })),
  );
}
