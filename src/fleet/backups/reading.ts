import { mapConcurrently } from "../../base/concurrently.ts";
import type { JsonObject } from "../../base/json.ts";
import { lowest } from "../../base/lists.ts";
import { isoSeconds } from "../../base/time.ts";
import { PBS_BACKUPS, POSTURES, PVE_BACKUPS, RECOVERY_POINTS } from "../../pulse/monitoring/backups.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Resource } from "../resource.ts";
import type { Survey } from "../survey.ts";
import { type BackupRecord, fromPbs, fromPoint, fromPve } from "./records.ts";

// With an inventory of 15,000, all of these still fit into one minute's requests.
const MAX_POINT_PAGES = 30;
const MAX_FAILURE_PAGES = 3;
const MAX_POSTURE_PAGES = 10;
const MAX_BATCHES = 30;
/** Pulse takes 200 ids, but a proxy may refuse a request line of over 8 KB. */
const BATCH = 150;
const MAX_NAMED = 20;

export type Posture = Read<typeof POSTURES>;

export interface Records {
  /** `undefined` if Pulse did not give them. */
  points: BackupRecord[] | undefined;
  /** From when they are all there: the start of the period, or later if their list was cut. */
  pointsFrom: number;
  /** Proxmox's own lists, of any age. */
  listed: BackupRecord[];
  /** Whether both of those were read. */
  listsRead: boolean;
}

export async function readFleetRecords(survey: Survey, from: number): Promise<Records> {
  const period = { from: isoSeconds(from) };
  const [points, lists] = await Promise.all([
    survey.list("recovery points", RECOVERY_POINTS, period, MAX_POINT_PAGES),
    readLists(survey, [{}], {}),
  ]);
  // Where not all can be read, the failures matter most. Many of them are `unknown` to Pulse.
  const failures = await mapConcurrently(points?.cut ? ["failed", "unknown", "warning"] : [], (outcome) =>
    survey.list(`${outcome} recovery points`, RECOVERY_POINTS, { ...period, outcome }, MAX_FAILURE_PAGES),
  );
  const rows = [points, ...failures].flatMap((listing) => listing?.rows ?? []);
  const oldest = points?.cut ? lowest(points.rows.map((row) => fromPoint(row).time)) : undefined;
  const all = [...new Map(rows.map((row) => [row.id ?? row, row])).values()].map(fromPoint);
  return { points: points && all, pointsFrom: oldest ?? from, ...lists };
}

/** One guest's records of any age, and the jobs of its node. */
export async function readGuestRecords(survey: Survey, guest: Resource, from: number): Promise<Records> {
  const { instance, node, vmid } = guest.links.proxmox;
  const query = { subjectResourceId: guest.id };
  const [listing, lists] = await Promise.all([
    survey.attempt("recovery points", survey.monitor.api.list(RECOVERY_POINTS, query, 2, survey.limits)),
    vmid
      ? readLists(
          survey,
          [
            { instance, vmid },
            { instance, node, vmid: 0 },
          ],
          { vmid },
        )
      : { listed: [], listsRead: true },
  ]);
  const points = listing?.rows.map(fromPoint);
  if (listing?.cut && points?.every(({ time = from }) => time >= from)) survey.note("recovery points", listing.cut);
  return { points, pointsFrom: from, ...lists };
}

async function readLists(
  survey: Survey,
  pveQueries: JsonObject[],
  pbsQuery: JsonObject,
): Promise<Pick<Records, "listed" | "listsRead">> {
  const lists = await Promise.all([
    ...pveQueries.map((query) =>
      survey
        .read("Proxmox's backups and snapshots, and whether Pulse still records them", PVE_BACKUPS, query)
        .then((body) => body && fromPve(body)),
    ),
    survey
      .read("PBS's backups, and whether Pulse still records them", PBS_BACKUPS, pbsQuery)
      .then((body) => body && fromPbs(body)),
  ]);
  const listed = new Map(lists.flatMap((records) => records ?? []).map((record) => [record.id, record]));
  return { listed: [...listed.values()], listsRead: lists.every(Boolean) };
}

/** The verdicts of Pulse's last poll. They leave out a guest with no backup, and include one that has gone. */
export async function readStoredPostures(survey: Survey): Promise<Posture[]> {
  return (await survey.list("backups of deleted guests", POSTURES, {}, MAX_POSTURE_PAGES))?.rows ?? [];
}

/** Asked by id, Pulse judges afresh. Give the guests that matter most first. */
export async function readPostures(survey: Survey, guests: Resource[]): Promise<Posture[]> {
  const asked = guests.slice(0, MAX_BATCHES * BATCH).map(({ id }) => id);
  if (asked.length < guests.length)
    survey.note(
      "protection",
      `Only ${asked.length} of ${guests.length} guests were judged afresh. Ask about one host.`,
    );
  const batches = Array.from({ length: Math.ceil(asked.length / BATCH) }, (_, index) =>
    asked.slice(index * BATCH, (index + 1) * BATCH),
  );
  const listings = await mapConcurrently(batches, (resourceId) =>
    survey.list("protection", POSTURES, { resourceId }, 1, resourceId !== batches[0]),
  );
  return listings.flatMap((listing) => listing?.rows ?? []);
}

/** A posture has only an id, so the name of a guest that has gone must come from one of its points. */
export async function readLastRecords(survey: Survey, ids: string[]): Promise<BackupRecord[]> {
  if (ids.length > MAX_NAMED)
    survey.note("names of deleted guests", `Only ${MAX_NAMED} of ${ids.length} were looked up.`);
  const listings = await mapConcurrently(ids.slice(0, MAX_NAMED), (subjectResourceId) =>
    survey.attempt(
      "names of deleted guests",
      survey.monitor.api.list({ ...RECOVERY_POINTS, pageSize: 5 }, { subjectResourceId }, 1, survey.limits),
    ),
  );
  return listings.flatMap((listing) => listing?.rows.map(fromPoint) ?? []);
}

export async function readSomePostures(survey: Survey): Promise<Posture[]> {
  const listing = await survey.attempt(
    "other guests' protection",
    survey.monitor.api.list(POSTURES, {}, 1, survey.limits),
  );
  return listing?.rows ?? [];
}
