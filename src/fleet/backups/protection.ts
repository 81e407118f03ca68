import { groupBy, highest } from "../../base/lists.ts";
import { DAY, MINUTE } from "../../base/time.ts";
import type { Resource } from "../resource.ts";
import { comesFrom, type FailingSource } from "../sources.ts";
import { type Entry, isDue, type Ledger } from "./ledger.ts";
import type { Posture } from "./reading.ts";
import { isGoodBackup, PBS } from "./records.ts";

/** Pulse's own, for a backup to count as current. */
export const FRESH_FOR = 7 * DAY;

export interface Verdict {
  guest: Resource;
  /** Pulse's `protected`, `attention`, `unprotected` or `unknown`; or `stale`, `no_backup` or `not_checked`. */
  state: string;
  reason: string | undefined;
  lastSuccess: number | undefined;
  /** The time of a backup that Pulse has left out of its own verdict. */
  unrecordedSince?: number;
  /** Its backups, tasks and snapshots, newest first. */
  entries: Entry[];
}

export interface Evidence {
  ledger: Ledger;
  /** Judged afresh. */
  postures: Posture[];
  stored: Posture[];
  listsRead: boolean;
  sources: FailingSource[];
  now: number;
}

export function stateOf({ state = "unknown", freshness }: Posture): string {
  return state === "attention" && freshness === "stale" ? "stale" : state;
}

export function judge(guests: Resource[], evidence: Evidence): Verdict[] {
  const { ledger, postures, stored, now } = evidence;
  const byGuest = groupBy(ledger.entries, ({ resource }) => resource?.id);
  const postureOf = new Map([...stored, ...postures].map((posture) => [posture.subjectResourceId, posture]));
  const doubtOf = doubts(evidence);
  return guests.map((guest): Verdict => {
    const posture = postureOf.get(guest.id);
    const entries = byGuest.get(guest.id) ?? [];
    const copy = entries.find(
      ({ kind, outcome }) => kind === "backup" && outcome !== "running" && outcome !== "failed",
    );
    const newest = entries.find(isGoodBackup);
    const good = newest?.time;
    const common = { guest, entries, lastSuccess: highest([good, posture?.lastSuccessfulPointAt]) };
    if (copy?.outcome === "verification_failed")
      return { ...common, state: "attention", reason: "Its newest copy failed verification.", lastSuccess: good };
    const state = posture ? stateOf(posture) : "not_checked";
    // Pulse judges by its recovery points, which lack whatever came after it stopped recording.
    const isUnseen =
      newest && posture && isDue(newest, now) && (good ?? 0) - (posture.lastSuccessfulPointAt ?? 0) > MINUTE;
    if (good && isUnseen && !newest.subjectId && (newest.provider !== PBS || ledger.unrecordedSince)) {
      const reason = "Judged by Proxmox's own list.";
      return { ...common, state: now - good > FRESH_FOR ? "stale" : "protected", reason, unrecordedSince: good };
    }
    if (state !== "unknown" || common.lastSuccess) return { ...common, state, reason: posture?.explanation };
    const doubt = doubtOf(guest);
    return {
      ...common,
      state: doubt ? "unknown" : "no_backup",
      reason: doubt ?? "Pulse lists its cluster's backups, and none is of this guest.",
    };
  });
}

/** Pulse says `unknown` both of a guest that was never backed up and of one whose backups it cannot see. */
function doubts({ ledger, postures, stored, listsRead, sources }: Evidence): (guest: Resource) => string | undefined {
  const complete = [...stored, ...postures]
    .flatMap(({ providerStates }) => providerStates)
    .filter(({ historyCompleteness }) => historyCompleteness === "complete");
  const copies = ledger.entries.filter(({ kind }) => kind === "backup");
  const seen = new Set([
    ...complete.map(({ scope }) => scope),
    ...copies.map(({ instance, resource }) => instance ?? resource?.links.proxmox.instance),
  ]);
  const unlinked = new Set(
    copies.filter(({ provider, resource }) => provider === PBS && !resource).map(({ vmid }) => vmid),
  );
  return (guest) => {
    const { instance, vmid } = guest.links.proxmox;
    if (!vmid) return "Pulse cannot know: it collects no backups of this kind of guest.";
    if (guest.staleSince || sources.some((source) => source.type === "pbs" || comesFrom(guest, source)))
      return "Pulse cannot know: it cannot collect from the guest's host, or from a PBS.";
    if (guest.row.proxmox?.lastBackup || unlinked.has(vmid))
      return "A backup has its VMID, but Pulse has not linked the two.";
    if (!seen.has(instance))
      return "Pulse has seen no backup of any guest in its cluster: there is none, or Pulse cannot list them.";
    if (!listsRead && !ledger.entries.length) return "Pulse's lists of backups could not be read.";
    return undefined;
  };
}
