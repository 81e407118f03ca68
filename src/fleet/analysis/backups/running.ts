import { groupBy, lowest } from "../../../base/lists.ts";
import { DAY } from "../../../base/time.ts";
import { type Backup, goalOf, startOf } from "../../model/backup.ts";
import { hostKey } from "../../model/platform-ids.ts";
import type { Resource } from "../../model/resource.ts";
import type { Scope } from "../../model/scope.ts";
import { isInScope } from "./scope.ts";

/** An attempt that has not ended after this long is taken to be stuck, or its end to be lost. */
const LONGEST_RUN = 2 * DAY;

export interface RunningBackup {
  /** What is being backed up or, for a job, the node where it runs. */
  resource: Resource | undefined;
  name: string | undefined;
  isJob: boolean;
  startedAt: number | undefined;
}

export function isRunning(backup: Backup, now: number): boolean {
  return backup.outcome === "running" && now - (startOf(backup) ?? now) <= LONGEST_RUN;
}

/** One entry for each subject, although a task and the copy that it is writing both run. `backups` are newest first. */
export function runningBackups(backups: Backup[], guests: Resource[], scope: Scope, now: number): RunningBackup[] {
  const attempts = backups.filter(({ kind }) => kind !== "snapshot");
  const recorded = [...groupBy(attempts, goalOf).values()].flatMap((own): RunningBackup[] => {
    // Pulse may keep the record of a run's start beside that of its end.
    const lastEnd = own.find(({ outcome }) => outcome !== "running")?.time ?? 0;
    const running = own.filter((each) => isRunning(each, now) && (each.time ?? now) > lastEnd);
    const [first] = running;
    if (!first || !running.some((each) => isInScope(each, scope))) return [];
    const { kind, instance, node, name, vmid } = first;
    const isJob = kind === "job";
    const resource = isJob ? scope.inventory.get(hostKey(instance, node)) : first.resource;
    return [{ resource, name: isJob ? node : (name ?? vmid), isJob, startedAt: lowest(running.map(startOf)) }];
  });
  const known = new Set(recorded.map(({ resource }) => resource?.id));
  const flagged = guests.filter(({ id, row }) => row.proxmox?.backupInProgress && !known.has(id));
  return [
    ...recorded,
    ...flagged.map((resource) => ({ resource, name: resource.name, isJob: false, startedAt: undefined })),
  ];
}
