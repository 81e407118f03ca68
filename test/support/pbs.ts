// A PBS's row as Pulse writes it: its configured jobs have no results, and every task is an entry of its own.
import { HOUR } from "../../src/base/time.ts";
import { NOW, row } from "./checks.ts";

const TYPES = {
  backup: "backup",
  sync: "syncjob",
  verify: "verificationjob",
  prune: "prunejob",
  garbage: "garbage_collection",
};

export function configured(family, id, fields = {}) {
  return { id, family, store: "main", enabled: true, confidence: "config-only", ...fields };
}

/** A task that ended `age` hours before `now`. With no status, it began then and still runs. */
export function pbsTask(family, workerId, age, status = undefined, now = NOW) {
  const time = now - age * HOUR;
  return {
    id: `${family}:${workerId}`,
    family,
    enabled: true,
    confidence: family === "backup" ? "observed-backup-task" : "task-history-only",
    "worker-type": TYPES[family],
    "worker-id": workerId,
    "task-status": status,
    "task-starttime": Math.floor(time / 1000) - 60,
    freshness: { lastRunEndTime: status ? new Date(time).toISOString() : "0001-01-01T00:00:00Z" },
  };
}

export function unread(family, id = "partial") {
  return { id: `${family}:${id}`, family, enabled: true, error: `/config/${family}: API error 403` };
}

export function pbsWith(fields, rest = {}) {
  const pbs = { connectionHealth: "healthy", datastores: [{ name: "main", status: "available" }], ...fields };
  return row("pbs", "vault", { lastSeen: new Date(NOW).toISOString(), pbs, ...rest });
}

export function datastore(name, storage = {}, rest = {}) {
  return row("storage", name, {
    status: "unknown",
    parentId: "vault",
    storage: { type: "pbs-datastore", ...storage },
    ...rest,
  });
}
