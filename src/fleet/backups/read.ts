import { mapConcurrently } from "../../base/concurrently.ts";
import type { JsonObject } from "../../base/json.ts";
import { lowest } from "../../base/lists.ts";
import { HOUR, isoSeconds } from "../../base/time.ts";
import { PBS_BACKUPS, POSTURES, PVE_BACKUPS, RECOVERY_POINTS } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Resource } from "../resources/resource.ts";
import type { Survey } from "../survey.ts";
import type { Backup } from "./backup.ts";
import { fromPbs, fromPoint, fromPve } from "./records.ts";

// These limits are chosen so that all of it, with an inventory of 15,000, fits into one minute's requests.
const MAX_POINT_PAGES = 30;
const MAX_FAILURE_PAGES = 3;
const MAX_POSTURE_PAGES = 10;
const MAX_BATCHES = 30;
/** Pulse takes 200 ids in one request, but a proxy may refuse a request line of over 8 KB. */
const BATCH = 150;
const MAX_DELETED_GUESTS = 20;

/** Pulse's own verdict on how well one guest is backed up. */
export type Posture = Read<typeof POSTURES>;

export interface BackupReads {
  /** Pulse's recovery points. Absent if they could not be read. */
  points: Backup[] | undefined;
  /** The time from which the points are complete: the start of the period, or later if their list was cut. */
  pointsFrom: number;
  /** Set if the points are those of one guest, and then of any age. */
  pointsOf?: Resource;
  /** Proxmox's and PBS's own lists, of any age. */
  listed: Backup[];
  /** Whether both of those lists were read. */
  listsRead: boolean;
}

export async function readFleetBackups(survey: Survey, since: number): Promise<BackupReads> {
  // Asking from a full hour lets the calls in a row share the read.
  const from = Math.floor(since / HOUR) * HOUR;
  const period = { from: isoSeconds(from) };
  const [listing, lists] = await Promise.all([
    survey.list("recovery points", RECOVERY_POINTS, period, MAX_POINT_PAGES),
    readLists(survey, [{}], {}),
  ]);
  if (!listing?.cut) return { points: listing?.rows.map(fromPoint), pointsFrom: from, ...lists };

  // Where not all points can be read, the failures matter most. Pulse calls many of them `unknown`.
  const failures = await mapConcurrently(["failed", "unknown", "warning"], (outcome) =>
    survey.list(`${outcome} recovery points`, RECOVERY_POINTS, { ...period, outcome }, MAX_FAILURE_PAGES),
  );
  const rows = [listing, ...failures].flatMap((each) => each?.rows ?? []);
  const points = [...new Map(rows.map((row) => [row.id ?? row, row])).values()].map(fromPoint);
  const oldest = lowest(listing.rows.map((row) => fromPoint(row).time));
  return { points, pointsFrom: oldest ?? from, ...lists };
}

/** One guest's backups of any age, and the jobs of its node. */
export async function readGuestBackups(survey: Survey, guest: Resource, since: number): Promise<BackupReads> {
  const { instance, node, vmid } = guest.links.proxmox;
  const [ofGuest, ofNodesJobs] = [
    { instance, vmid },
    { instance, node, vmid: 0 },
  ];
  const [listing, lists] = await Promise.all([
    survey.attempt("recovery points", survey.getPages(RECOVERY_POINTS, { subjectResourceId: guest.id }, 2)),
    vmid ? readLists(survey, [ofGuest, ofNodesJobs], { vmid }) : { listed: [], listsRead: true },
  ]);
  const points = listing?.rows.map(fromPoint);
  // The points come newest first, so a cut list lacks nothing of the period if it reaches back beyond it.
  const reachesBack = points?.some(({ time = since }) => time < since);
  if (listing?.cut && !reachesBack) survey.note("recovery points", listing.cut);
  return { points, pointsFrom: since, pointsOf: guest, ...lists };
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
  return (await survey.list("backups of deleted guests", POSTURES, {}, MAX_POSTURE_PAGES))?.rows ?? [];
}

/** The first page of those, which is enough to tell whether Pulse can see a cluster's backups at all. */
export async function readSomePostures(survey: Survey): Promise<Posture[]> {
  return (await survey.attempt("other guests' protection", survey.getPages(POSTURES, {}, 1)))?.rows ?? [];
}

/** When it is asked by id, Pulse judges afresh. The guests that matter most must come first, as there is a limit. */
export async function readPostures(survey: Survey, guests: Resource[]): Promise<Posture[]> {
  const ids = guests.slice(0, MAX_BATCHES * BATCH).map(({ id }) => id);
  if (ids.length < guests.length)
    survey.note("protection", `Only ${ids.length} of ${guests.length} guests were judged afresh. Ask about one host.`);
  const starts = Array.from({ length: Math.ceil(ids.length / BATCH) }, (_, index) => index * BATCH);
  const listings = await mapConcurrently(starts, (start) =>
    survey.list("protection", POSTURES, { resourceId: ids.slice(start, start + BATCH) }, 1, start > 0),
  );
  return listings.flatMap((listing) => listing?.rows ?? []);
}

/** A posture has only an id, so the name of a deleted guest must come from one of its recovery points. */
export async function readLastBackups(survey: Survey, ids: string[]): Promise<Backup[]> {
  const what = "names of deleted guests";
  if (ids.length > MAX_DELETED_GUESTS) survey.note(what, `Only ${MAX_DELETED_GUESTS} of ${ids.length} were looked up.`);
  const listings = await mapConcurrently(ids.slice(0, MAX_DELETED_GUESTS), (subjectResourceId) =>
    survey.attempt(what, survey.getPages({ ...RECOVERY_POINTS, pageSize: 5 }, { subjectResourceId }, 1)),
  );
  return listings.flatMap((listing) => listing?.rows.map(fromPoint) ?? []);
}
