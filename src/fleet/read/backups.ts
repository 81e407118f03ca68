import { mapConcurrently } from "../../base/concurrently.ts";
import type { JsonObject } from "../../base/json.ts";
import { distinct, lowest } from "../../base/lists.ts";
import { HOUR, isoSeconds } from "../../base/time.ts";
import { PBS_BACKUPS, POSTURES, PVE_BACKUPS, RECOVERY_POINTS, ROLLUPS } from "../../pulse/monitoring/backups.ts";
import type { BackupReads, Posture } from "../model/backup.ts";
import { type Backup, PBS, PVE, RECORDED_FOR } from "../model/backup.ts";
import { fromPbs, fromPoint, fromPve, fromRollup } from "../model/backup-records.ts";
import type { Resource } from "../model/resource.ts";
import { noticeOf } from "../present/figures.ts";
import { toModel } from "../present/redact.ts";
import type { Survey } from "./survey.ts";

// These limits are chosen so that all of it, with an inventory of 15,000, fits into one minute's requests.
const MAX_NEWEST_PAGES = 4;
const MAX_PERIOD_PAGES = 30;
const MAX_ROLLUP_PAGES = 10;
const MAX_FAILURE_PAGES = 3;
const MAX_POSTURE_PAGES = 10;
const MAX_BATCHES = 30;
/** Pulse takes 200 ids in one request, but a proxy may refuse a request line of over 8 KB. */
const BATCH = 150;

/** What the judgement rests on. It is the same for every period, so that all the tools share these reads. */
export async function readFleetBackups(survey: Survey): Promise<BackupReads> {
  const [newest, lists] = await Promise.all([readNewestPoints(survey, {}), readLists(survey, [{}], {})]);
  if (!newest.hasOlder) return { points: newest.points, pointsFrom: newest.from, ...lists };
  const older = await readOlderPoints(survey, newest.from, newest.points ?? []);
  return { points: withoutRepeats([...(newest.points ?? []), ...older]), pointsFrom: newest.from, ...lists };
}

/** The same with the rest of a period's points, where the period reaches back beyond those that were read. */
export async function readPeriod(survey: Survey, reads: BackupReads, since: number): Promise<BackupReads> {
  const { points, pointsFrom, pointsOf } = reads;
  if (!points || pointsFrom <= Math.max(since, survey.now - RECORDED_FOR)) return reads;
  // Asking from a full hour lets the calls in a row share the read.
  const from = Math.floor(since / HOUR) * HOUR;
  const query = { from: isoSeconds(from), subjectResourceId: pointsOf?.id };
  const listing = await survey.list("the period's recovery points", RECOVERY_POINTS, query, MAX_PERIOD_PAGES, true);
  if (!listing) return reads;
  const ofPeriod = listing.rows.map(fromPoint);
  const completeFrom = listing.cut ? (lowest(ofPeriod.map(({ time }) => time)) ?? pointsFrom) : from;
  // The copies that stood for rollups are among the period's own points now, and must not count twice.
  const others = points.filter(({ place, time = 0 }) => place !== undefined || time < completeFrom);
  return { ...reads, points: withoutRepeats([...others, ...ofPeriod]), pointsFrom: completeFrom };
}

interface NewestPoints {
  points: Backup[] | undefined;
  from: number;
  hasOlder: boolean;
}

/** Pulse lists the newest points first. Reaching the limit leaves nothing unchecked, but any other early end does. */
async function readNewestPoints(survey: Survey, query: JsonObject): Promise<NewestPoints> {
  const what = "recovery points";
  const listing = await survey.attempt(
    { source: "backups", what },
    survey.getPages(RECOVERY_POINTS, query, MAX_NEWEST_PAGES),
  );
  const points = listing?.rows.map(fromPoint);
  const keptFrom = survey.now - RECORDED_FOR;
  if (!listing?.cut) return { points, from: keptFrom, hasOlder: false };
  const hasOlder = listing.total > MAX_NEWEST_PAGES * RECOVERY_POINTS.pageSize;
  if (listing.failure || !hasOlder) survey.note({ source: "backups", code: "cut", what, why: listing.cut });
  return { points, from: lowest(points?.map(({ endedAt }) => endedAt) ?? []) ?? keptFrom, hasOlder };
}

/** Of the points before `from`, those that can still matter: the failures, and each subject's last good copy. */
async function readOlderPoints(survey: Survey, from: number, newest: Backup[]): Promise<Backup[]> {
  const listing = await survey.list("last good backups", ROLLUPS, { kind: "backup" }, MAX_ROLLUP_PAGES, true);
  const rollups = listing?.rows ?? [];
  const isProxmox = (provider: string): boolean => provider === PVE || provider === PBS;
  // A Pulse that takes tasks for copies does so in its rollups too. Proxmox's own lists then have to do.
  const lastCopies = (newest.some(({ passesForCopy }) => passesForCopy) ? [] : rollups)
    .filter(({ providers, lastSuccessAt = from }) => providers.some(isProxmox) && lastSuccessAt < from)
    .map(fromRollup);
  // Other providers have no list of their own, and a rollup mixes up all the tasks that copy one subject.
  const others = distinct(rollups.flatMap(({ providers }) => providers)).filter((provider) => !isProxmox(provider));
  const ofOthers = await mapConcurrently(others, (platform) => readNewestPoints(survey, { platform, kind: "backup" }));
  // Pulse calls many of Proxmox's failures `unknown`.
  const filters = [{ outcome: "failed" }, { outcome: "warning" }, { outcome: "unknown", platform: PVE }];
  const failures = await mapConcurrently(filters, (filter) =>
    survey.list("older failures of backups", RECOVERY_POINTS, filter, MAX_FAILURE_PAGES, true),
  );
  return [
    ...lastCopies,
    ...ofOthers.flatMap(({ points = [] }) => points),
    ...failures.flatMap((each) => each?.rows.map(fromPoint) ?? []),
  ];
}

function withoutRepeats(points: Backup[]): Backup[] {
  return [...new Map(points.map((point) => [point.id ?? point, point])).values()];
}

/** One guest's backups of any age, and the jobs of its node. */
export async function readGuestBackups(survey: Survey, guest: Resource): Promise<BackupReads> {
  const { instance, node, vmid } = guest.links.proxmox;
  const [ofGuest, ofNodesJobs] = [
    { instance, vmid },
    { instance, node, vmid: 0 },
  ];
  const [{ points, from }, lists] = await Promise.all([
    readNewestPoints(survey, { subjectResourceId: guest.id }),
    vmid ? readLists(survey, [ofGuest, ofNodesJobs], { vmid }) : { listed: [], listsRead: true },
  ]);
  return { points, pointsFrom: from, pointsOf: guest, ...lists };
}

async function readLists(
  survey: Survey,
  pveQueries: JsonObject[],
  pbsQuery: JsonObject,
): Promise<Pick<BackupReads, "listed" | "listsRead">> {
  const readPve = async (query: JsonObject): Promise<Backup[] | undefined> => {
    const what = "Proxmox's backups and snapshots, and whether Pulse still records them";
    const body = await survey.read(what, PVE_BACKUPS, query);
    return body && fromPve(body);
  };
  const readPbs = async (): Promise<Backup[] | undefined> => {
    const body = await survey.read("PBS's backups, and whether Pulse still records them", PBS_BACKUPS, pbsQuery);
    return body && fromPbs(body);
  };
  const lists = await Promise.all([...pveQueries.map(readPve), readPbs()]);
  const byId = new Map(lists.flatMap((backups) => backups ?? []).map((backup) => [backup.id, backup]));
  return { listed: [...byId.values()], listsRead: lists.every(Boolean) };
}

/** The postures from Pulse's last poll. They leave out a guest with no backup, and include one that was deleted. */
export async function readStoredPostures(survey: Survey): Promise<Posture[]> {
  const what = "backups of deleted guests";
  const listing = await survey.attempt({ source: "backups", what }, survey.getPages(POSTURES, {}, MAX_POSTURE_PAGES));
  const isBeyondLimit = !listing?.failure && (listing?.total ?? 0) > MAX_POSTURE_PAGES * POSTURES.pageSize;
  if (isBeyondLimit) survey.noteNotCovered("Some backups of deleted guests: there are too many guests to list them.");
  else if (listing?.cut) survey.note({ source: "backups", code: "cut", what, why: listing.cut });
  return listing?.rows ?? [];
}

/** The first page of those, which is enough to tell whether Pulse can see a cluster's backups at all. */
export async function readSomePostures(survey: Survey): Promise<Posture[]> {
  return (
    (await survey.attempt({ source: "backups", what: "other guests' protection" }, survey.getPages(POSTURES, {}, 1)))
      ?.rows ?? []
  );
}

/** When it is asked by id, Pulse judges afresh. The guests that matter most must come first, as there is a limit. */
export async function readPostures(survey: Survey, guests: Resource[]): Promise<Posture[]> {
  const ids = guests.slice(0, MAX_BATCHES * BATCH).map(({ id }) => id);
  if (ids.length < guests.length)
    survey.noteNotCovered(
      noticeOf(
        `Pulse's fresh verdict on the backups of ${guests.length - ids.length} guests.`,
        toModel("Ask about one host."),
      ),
    );
  const starts = Array.from({ length: Math.ceil(ids.length / BATCH) }, (_, index) => index * BATCH);
  const listings = await mapConcurrently(starts, (start) =>
    survey.list("protection", POSTURES, { resourceId: ids.slice(start, start + BATCH) }, 1, start > 0),
  );
  return listings.flatMap((listing) => listing?.rows ?? []);
}
