// The counts and rows that `get_backup_status` gives beside its problems.

import * as z from "zod";
import { countBy, distinct, groupBy, unlessEmpty } from "../../base/lists.ts";
import { nodeKeyOf } from "../analysis/backups/failures.ts";
import { PROTECTION_STATES, type Protection } from "../analysis/backups/protection.ts";
import { type Backup, destinationOf, isFailure, isGoodCopy } from "../model/backup.ts";
import type { Inventory } from "../model/inventory.ts";
import { hostKey } from "../model/platform-ids.ts";
import { isShown } from "../model/privacy.ts";
import { ageOf, stamp } from "../present/figures.ts";
import { about } from "../present/redact.ts";
import { counts, text } from "./fields.ts";

const MAX_HOSTS = 10;
const byOutcome = z.record(z.string(), z.number());

export const Tallies = z.object({
  recoveryPoints: byOutcome.describe("The period's copies by outcome, and the attempts that failed and left none."),
  snapshots: byOutcome.describe("Counted apart, since a snapshot lives on the disk that it copies."),
  jobs: byOutcome.optional().describe("The runs of whole nodes' backup jobs."),
  resourcesBackedUp: z.number().describe("How many have a good copy. One backup can leave several copies."),
});

export const HostTallies = z.object({
  hosts: z
    .array(z.object({ host: z.string().optional(), guests: z.number(), backedUp: z.number(), failures: z.number() }))
    .optional()
    .describe("How the period went on the Proxmox nodes that did worst."),
  moreHosts: z.number().optional().describe("How many further nodes are left out."),
});

export const LastBackup = z.object({
  at: z.string().optional(),
  age: z.string().optional(),
  store: z.string().optional(),
  verification: z.enum(["verified", "failed", "not_verified"]),
  lastVerifiedAt: z.string().optional(),
});

export const GuestRow = z.object({
  id: text,
  name: text,
  protection: z.enum(PROTECTION_STATES).optional(),
  lastBackupAt: z.string().nullish().describe("null if Pulse knows of none."),
  copies: counts.optional().describe("How many good ones each store keeps. A PBS's store is SERVER/DATASTORE."),
  verification: LastBackup.shape.verification.optional().describe("Of the last backup."),
  notice: text,
});

export function talliesOf(recent: Backup[]): z.output<typeof Tallies> {
  const outcomesOf = (isCounted: (backup: Backup) => boolean): Record<string, number> =>
    countBy(recent.filter(isCounted), ({ outcome }) => outcome);
  // A task that succeeded has left a copy, which is counted in its place.
  const points = outcomesOf((backup) => backup.kind === "backup" || (backup.kind === "task" && isFailure(backup)));
  const jobs = outcomesOf(({ kind }) => kind === "job");
  const backedUp = recent.filter(isGoodCopy).map(({ resource, subjectId, name }) => resource?.id ?? subjectId ?? name);
  return {
    recoveryPoints: { success: 0, failed: 0, ...points },
    snapshots: outcomesOf(({ kind }) => kind === "snapshot"),
    jobs: Object.keys(jobs).length > 0 ? jobs : undefined,
    resourcesBackedUp: distinct(backedUp).length,
  };
}

export function hostTalliesOf(
  protections: Protection[],
  recent: Backup[],
  inventory: Inventory,
): z.output<typeof HostTallies> {
  // A guest counts for the node that it is on now, and anything else for the node where it ran.
  const nodeOfBackup = ({ resource, instance, node }: Backup): string =>
    resource?.links.proxmox.vmid ? nodeKeyOf(resource) : hostKey(instance, node);
  const countable = recent.filter(({ resource }) => !resource || isShown(resource));
  const backupsByNode = groupBy(countable, nodeOfBackup);
  const guests = protections.map(({ guest }) => guest).filter((guest) => guest.links.proxmox.vmid && isShown(guest));

  const tallies = [...groupBy(guests, nodeKeyOf)].map(([node, onNode]) => {
    const backups = backupsByNode.get(node) ?? [];
    return {
      host: inventory.get(node)?.name ?? onNode[0].host,
      guests: onNode.length,
      backedUp: distinct(backups.filter(isGoodCopy).map(({ resource }) => resource?.id)).length,
      failures: backups.filter(isFailure).length,
    };
  });
  tallies.sort((a, b) => b.failures - a.failures || a.backedUp / a.guests - b.backedUp / b.guests);
  return { hosts: unlessEmpty(tallies.slice(0, MAX_HOSTS)), moreHosts: tallies.slice(MAX_HOSTS).length || undefined };
}

export function guestRowOf(protection: Protection, now: number): z.output<typeof GuestRow> {
  const { guest, state, backups } = protection;
  const last = lastBackupOf(protection, now);
  const places = backups.filter(isGoodCopy).flatMap((copy) => destinationOf(copy) ?? []);
  return {
    ...about(guest, (notice) => ({ notice })),
    id: guest.id,
    name: guest.name,
    protection: state,
    lastBackupAt: last?.at ?? null,
    copies: places.length > 0 ? countBy(places, (place) => place) : undefined,
    verification: last?.verification,
  };
}

/** Gives `null` if Pulse knows of no backup of the guest. */
export function lastBackupOf(protection: Protection, now: number): z.output<typeof LastBackup> | null {
  const { backups, lastSuccess, posture } = protection;
  const copies = backups.filter((backup) => isGoodCopy(backup) || backup.outcome === "verification_failed");
  const [newest] = copies;
  const time = newest?.time ?? lastSuccess;
  if (time === undefined) return null;
  const lastVerified = copies.find((copy) => copy.verified && isGoodCopy(copy))?.time ?? posture?.lastVerifiedAt;
  const isVerified = newest?.verified || (lastVerified !== undefined && lastVerified >= time);
  const verification = isVerified ? "verified" : "not_verified";
  return {
    at: stamp(time),
    age: ageOf(time, now),
    store: newest?.place?.store,
    verification: newest?.outcome === "verification_failed" ? "failed" : verification,
    lastVerifiedAt: stamp(lastVerified),
  };
}
