import type { JsonObject } from "../base/json.ts";
import { HOUR, parseTime } from "../base/time.ts";
import type { DemoResource } from "./homelab.ts";
import { allows, paged } from "./paged.ts";
import { type DemoRoute, route } from "./route.ts";
import { hoursAgo, placeOf } from "./rows.ts";
import type { World } from "./world.ts";

const SCOPE = "monitoring:read";
/** Go writes this for a time that is not set. */
const NEVER = "0001-01-01T00:00:00Z";
const LAST_NIGHT = 7;
const STALE_AFTER = 7 * 24;

/** Something that Proxmox did `age` hours ago, to a guest or as a node's job. */
interface Happening {
  of: DemoResource;
  list: "pve-task" | "pve-backup" | "pve-snapshot" | "pbs-backup";
  age: number;
  /** A task's status, a PBS copy's verification, or a snapshot's name. */
  text?: string | undefined;
  /** How long a task took. */
  minutes?: number;
  /** A task that began `age` hours ago, and has not ended. */
  isRunning?: boolean;
}

export const backupRoutes: DemoRoute[] = [
  route("GET /api/recovery/points", SCOPE, ({ world, query }) => {
    const maxAge = (Date.now() - (parseTime(query.get("from")) ?? 0)) / HOUR;
    const subjects = everything(world).filter(({ id }) => allows(query, "subjectResourceId", id));
    const points = subjects
      .flatMap((subject) => recorded(world, subject))
      .filter((each) => each.age <= maxAge && allows(query, "outcome", outcomeOf(each)));
    return paged(
      points.sort((a, b) => a.age - b.age),
      query,
      500,
      (happening) => pointOf(happening, world),
    );
  }),
  route("GET /api/recovery/rollups", SCOPE, ({ world, query }) => {
    // The adapter asks only for the rollups of copies.
    const lastCopies = everything(world).flatMap(
      (subject) => recorded(world, subject).find(({ list }) => list.endsWith("backup")) ?? [],
    );
    return paged(
      lastCopies.sort((a, b) => a.age - b.age),
      query,
      500,
      (copy) => {
        const { subjectResourceId, subjectRef, display, provider, completedAt } = pointOf(copy, world);
        const times = { lastAttemptAt: completedAt, lastSuccessAt: completedAt, lastOutcome: "success" };
        return {
          rollupId: `res:${copy.of.id}`,
          subjectResourceId,
          subjectRef,
          display,
          ...times,
          providers: [provider],
        };
      },
    );
  }),
  route("GET /api/recovery/postures", SCOPE, ({ world, query }) => {
    const ids = new Set(query.getAll("resourceId"));
    const judged = everything(world).filter((each) => (ids.size > 0 ? ids.has(each.id) : each.backup));
    return paged(judged, query, 200, (guest) => postureOf(guest, recorded(world, guest)));
  }),
  route("GET /api/backups/pve", SCOPE, ({ world, query }) => {
    const all = listed(world, query).filter(({ of }) => allows(query, "instance", placeOf(of).instance));
    const rows = (list: string, more: (happening: Happening) => JsonObject): JsonObject[] =>
      all.filter((each) => each.list === list).map((each) => ({ id: idOf(each), ...placeOf(each.of), ...more(each) }));
    const data = {
      backupTasks: rows("pve-task", (task) => ({
        status: task.text,
        startTime: startOf(task),
        endTime: task.isRunning ? NEVER : timeOf(task.age),
      })),
      storageBackups: rows("pve-backup", ({ of, age }) => ({ storage: "local", notes: of.name, time: timeOf(age) })),
      guestSnapshots: rows("pve-snapshot", ({ text, age }) => ({ name: text, time: timeOf(age) })),
    };
    return [200, { data }];
  }),
  route("GET /api/backups/pbs", SCOPE, ({ world, query }) => {
    const backups = listed(world, query)
      .filter(({ list }) => list === "pbs-backup")
      .map((copy) => ({
        id: idOf(copy),
        instance: "backup-box",
        datastore: "vault",
        backupType: backupTypeOf(copy.of),
        vmid: String(copy.of.vmid),
        comment: copy.of.name,
        backupTime: hoursAgo(copy.age),
        verified: copy.text === "ok",
        verificationRaw: { state: copy.text },
      }));
    return [200, { data: { backups } }];
  }),
  route("GET /api/replication/jobs", SCOPE, ({ world }) => {
    const data = world.resources
      .filter(({ replication }) => replication)
      .map((guest) => {
        const error = guest.replication?.error;
        const job = {
          instance: placeOf(guest).instance,
          guestId: guest.vmid,
          guestName: guest.name,
          targetNode: "pve1",
        };
        return { ...job, enabled: true, lastSyncTime: hoursAgo(error ? 50 : 0.2), failCount: error && 12, error };
      });
    return [200, { data }];
  }),
];

function everything({ resources, deletedGuests }: World): DemoResource[] {
  return [...resources, ...deletedGuests];
}

function happeningsOf(of: DemoResource): Happening[] {
  const { backup, backupJob, backupMinutes: minutes, backingUpFor, snapshot } = of;
  const found: Happening[] = [];
  const status = backupJob ?? backup?.error;
  if (status) found.push({ of, list: "pve-task", age: backupJob ? LAST_NIGHT + 0.5 : LAST_NIGHT, text: status });
  if (snapshot) found.push({ of, list: "pve-snapshot", age: snapshot.days * 24, text: snapshot.name });
  for (let night = 0; backup?.age && night < (backup.nights ?? 1); night++)
    found.push({
      of,
      list: backup.onPbs ? "pbs-backup" : "pve-backup",
      age: backup.age + 24 * night,
      text: night ? "ok" : backup.onPbs,
    });
  for (let night = 0; backup?.age && minutes && night < 7; night++)
    found.push({ of, list: "pve-task", age: backup.age + 24 * night, text: "OK", minutes });
  if (backingUpFor) found.push({ of, list: "pve-task", age: backingUpFor / 60, text: "", isRunning: true });
  return found;
}

function startOf({ age, minutes, isRunning }: Happening): string | undefined {
  if (isRunning) return timeOf(age);
  return minutes === undefined ? undefined : timeOf(age + minutes / 60);
}

function recorded(world: World, of: DemoResource): Happening[] {
  return happeningsOf(of).filter(({ age }) => age >= world.notRecordingFor);
}

function listed(world: World, query: URLSearchParams): Happening[] {
  return everything(world)
    .filter(({ vmid = 0 }) => allows(query, "vmid", vmid))
    .flatMap(happeningsOf);
}

/** The extra minute keeps an age of exactly 12 days from reading as 11d in one answer and 12d in the next. */
function timeOf(age: number): string {
  return hoursAgo(age + 1 / 60);
}

function backupTypeOf({ type }: DemoResource): string {
  return type === "vm" ? "vm" : "ct";
}

function idOf({ of, list, age }: Happening): string {
  return `${of.sourceId}-${list}-${age}`;
}

/** Pulse goes by the words of a task's status, and takes a copy that failed verification for a success. */
function outcomeOf({ list, text = "", isRunning }: Happening): string {
  if (isRunning) return "running";
  if (list !== "pve-task" || text === "OK") return "success";
  return /fail|error/.test(text) ? "failed" : "unknown";
}

function pointOf(happening: Happening, world: World): JsonObject {
  const { of, list, age, text } = happening;
  const place = placeOf(of);
  const name = world.deletedGuests.includes(of) ? String(of.vmid) : of.name;
  const onPbs = list === "pbs-backup";
  const details = onPbs
    ? { backupType: backupTypeOf(of), vmid: String(of.vmid), verificationState: text }
    : { ...place, notes: of.name, status: list === "pve-task" ? text : undefined };
  return {
    id: `${list}:${idOf(happening)}`,
    provider: onPbs ? "proxmox-pbs" : "proxmox-pve",
    kind: { "pve-task": "other", "pve-snapshot": "snapshot" }[list as string] ?? "backup",
    outcome: outcomeOf(happening),
    startedAt: startOf(happening),
    completedAt: happening.isRunning ? undefined : timeOf(age),
    verified: onPbs ? text === "ok" : undefined,
    ...(!of.backupJob && { subjectResourceId: of.id, subjectRef: { name } }),
    repositoryRef: onPbs ? { namespace: "backup-box", name: "vault" } : { namespace: place.instance, name: "local" },
    details,
    display: { subjectLabel: of.backupJob ? `${place.node} backup task` : name },
  };
}

function postureOf(guest: DemoResource, happenings: Happening[]): JsonObject {
  const { id: subjectResourceId, backup } = guest;
  const age = happenings.find(({ list }) => list.endsWith("backup"))?.age;
  const providerStates = [{ scope: placeOf(guest).instance, historyCompleteness: "complete" }];
  if (backup?.age === null)
    return {
      subjectResourceId,
      state: "unprotected",
      freshness: "unknown",
      providerStates,
      explanation: "It has never been backed up.",
    };
  if (!age)
    return { subjectResourceId, state: "unknown", freshness: "unknown", explanation: "Pulse has no history of it." };
  const stale = age > STALE_AFTER;
  const trouble = stale
    ? "Its newest backup is over a week old."
    : backup?.error && age > LAST_NIGHT
      ? "Its latest backup attempt failed."
      : undefined;
  return {
    subjectResourceId,
    state: trouble ? "attention" : "protected",
    lastSuccessfulPointAt: timeOf(age),
    freshness: stale ? "stale" : "current",
    providerStates,
    explanation: trouble ?? "It has a recent backup.",
  };
}
