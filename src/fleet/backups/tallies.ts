import { countBy, distinct, groupBy, unlessEmpty } from "../../base/lists.ts";
import { stamp } from "../figures.ts";
import type { Inventory } from "../inventory.ts";
import type { Presenter } from "../presenter.ts";
import { hostKey } from "../source-ids.ts";
import type { Entry } from "./ledger.ts";
import type { Verdict } from "./protection.ts";
import type { Posture } from "./reading.ts";
import { isFailure, isGoodBackup } from "./records.ts";

const MAX_HOSTS = 10;

export interface Tallies {
  /** Copies by outcome, and the attempts that failed and left none. */
  recoveryPoints: Record<string, number>;
  /** A snapshot lives on the disk that it copies, so it is no backup. */
  snapshots: Record<string, number>;
  jobs: Record<string, number> | undefined;
  /** One backup can leave a local archive and a copy on PBS. */
  resourcesBackedUp: number;
}

export interface HostTallies {
  hosts: HostTally[] | undefined;
  moreHosts: number | undefined;
}

interface HostTally {
  host: string | undefined;
  guests: number;
  backedUp: number;
  failures: number;
}

export interface LastBackup {
  at: string | undefined;
  age: string | undefined;
  store: string | undefined;
  verification: "verified" | "failed" | "not_verified";
  lastVerifiedAt: string | undefined;
}

export function countsOf(recent: Entry[]): Tallies {
  const outcomes = (isCounted: (entry: Entry) => boolean): Record<string, number> =>
    countBy(recent.filter(isCounted), ({ outcome }) => outcome);
  const jobs = outcomes(({ kind }) => kind === "job");
  return {
    recoveryPoints: {
      success: 0,
      failed: 0,
      ...outcomes((entry) => entry.kind === "backup" || (entry.kind === "task" && isFailure(entry))),
    },
    snapshots: outcomes(({ kind }) => kind === "snapshot"),
    jobs: Object.keys(jobs).length > 0 ? jobs : undefined,
    resourcesBackedUp: distinct(
      recent.filter(isGoodBackup).map(({ resource, subjectId, name }) => resource?.id ?? subjectId ?? name),
    ).length,
  };
}

/** How the period went on each Proxmox node, the worst first. */
export function byHost(verdicts: Verdict[], recent: Entry[], inventory: Inventory): HostTallies {
  const keyOf = ({ resource, instance, node }: Entry): string =>
    resource?.links.proxmox.vmid
      ? hostKey(resource.links.proxmox.instance, resource.links.proxmox.node)
      : hostKey(instance, node);
  const entriesOf = groupBy(
    recent.filter(({ resource }) => !resource?.localOnly),
    keyOf,
  );
  const shown = verdicts.filter(({ guest }) => guest.row.proxmox?.vmid);
  const tallies = [
    ...groupBy(shown, ({ guest }) => hostKey(guest.links.proxmox.instance, guest.links.proxmox.node)),
  ].map(([key, own]) => {
    const entries = entriesOf.get(key) ?? [];
    const backedUp = distinct(entries.filter(isGoodBackup).map(({ resource }) => resource?.id)).length;
    return {
      host: inventory.get(key)?.name ?? own[0].guest.host,
      guests: own.length,
      backedUp,
      failures: entries.filter(isFailure).length,
    };
  });
  tallies.sort((a, b) => b.failures - a.failures || a.backedUp / a.guests - b.backedUp / b.guests);
  return { hosts: unlessEmpty(tallies.slice(0, MAX_HOSTS)), moreHosts: tallies.slice(MAX_HOSTS).length || undefined };
}

/** `null` if Pulse knows of none. */
export function lastBackupOf(
  { entries, lastSuccess }: Verdict,
  posture: Posture | undefined,
  show: Presenter,
): LastBackup | null {
  const copies = entries.filter(
    ({ kind, outcome }) => kind === "backup" && (outcome === "success" || outcome === "verification_failed"),
  );
  const time = copies[0]?.time ?? lastSuccess;
  if (time === undefined) return null;
  const lastVerified =
    copies.find(({ verified, outcome }) => verified && outcome === "success")?.time ?? posture?.lastVerifiedAt;
  const [newest] = copies;
  const verified = newest?.verified || (lastVerified !== undefined && lastVerified >= time);
  return {
    at: stamp(time),
    age: show.age(time),
    store: newest?.place?.store,
    verification: newest?.outcome === "verification_failed" ? "failed" : verified ? "verified" : "not_verified",
    lastVerifiedAt: stamp(lastVerified),
  };
}
