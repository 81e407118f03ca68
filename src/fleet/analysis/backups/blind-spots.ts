import { groupBy } from "../../../base/lists.ts";
import type { Posture } from "../../model/backup.ts";
import { type Backup, PBS } from "../../model/backup.ts";
import type { Resource } from "../../model/resource.ts";
import { comesFrom, type FailingSource } from "../../model/sources.ts";
import type { MergedBackups } from "./merge.ts";
import { fitsType } from "./owners.ts";

export const NOT_LINKED =
  "A backup has the guest's VMID, but Pulse has not linked the two. It may have just restarted.";
export const OUT_OF_SIGHT = "Pulse cannot know: it cannot collect from the guest's host, or from a PBS.";

export interface Records {
  backups: MergedBackups;
  /** Those from Pulse's last poll first, and then those that it has judged afresh, which take their place. */
  postures: Posture[];
  listsRead: boolean;
  sources: FailingSource[];
}

/** Knows where the lack of a backup in Pulse's data does not prove that there is none. */
export class BlindSpots {
  private readonly clustersWithBackups: Set<string | undefined>;
  private readonly unlinkedCopiesByVmid: Map<string | undefined, Backup[]>;
  private readonly wronglyCreditedIds: Set<string | undefined>;
  readonly seesAnyCopy: boolean;

  constructor(private readonly evidence: Records) {
    const copies = evidence.backups.all.filter(({ kind }) => kind === "backup");
    const completeHistories = evidence.postures
      .flatMap(({ providerStates }) => providerStates)
      .filter(({ historyCompleteness }) => historyCompleteness === "complete");
    this.clustersWithBackups = new Set([
      ...completeHistories.map(({ scope }) => scope),
      ...copies.map(({ instance, resource }) => instance ?? resource?.links.proxmox.instance),
    ]);
    const unmatched = copies.filter(({ provider, resource }) => provider === PBS && !resource);
    this.unlinkedCopiesByVmid = groupBy(unmatched, ({ vmid }) => vmid);
    this.wronglyCreditedIds = new Set(copies.filter(({ resource }) => !resource).map(({ subjectId }) => subjectId));
    this.seesAnyCopy =
      copies.some(({ resource }) => resource?.links.proxmox.vmid) ||
      evidence.postures.some(({ lastSuccessfulPointAt }) => lastSuccessfulPointAt);
  }

  /** Pulse matches the copies on Proxmox's stores by VMID alone, and so may credit a VM with a container's. */
  isCreditedWrongly({ id }: Resource): boolean {
    return this.wronglyCreditedIds.has(id);
  }

  hasUnlinkedCopy(guest: Resource, since = 0): boolean {
    const copies = this.unlinkedCopiesByVmid.get(guest.links.proxmox.vmid) ?? [];
    return copies.some((copy) => fitsType(copy, guest) && (copy.time ?? since) >= since);
  }

  /** Any guest may have its copies on a PBS. */
  isOutOfSight(guest: Resource): boolean {
    const hidesCopies = (source: FailingSource): boolean => source.type === "pbs" || comesFrom(guest, source);
    return guest.staleSince !== undefined || this.evidence.sources.some(hidesCopies);
  }

  /** Why a guest may have a backup that Pulse does not show. */
  doubtAbout(guest: Resource): string | undefined {
    const { listsRead, backups } = this.evidence;
    const { instance, vmid } = guest.links.proxmox;
    if (!vmid) return "Pulse cannot know: it collects no backups of this kind of guest.";
    if (this.isOutOfSight(guest)) return OUT_OF_SIGHT;
    const hasBackupTime = guest.row.proxmox?.lastBackup && !this.isCreditedWrongly(guest);
    if (hasBackupTime || this.hasUnlinkedCopy(guest)) return NOT_LINKED;
    if (!this.clustersWithBackups.has(instance))
      return "Pulse has seen no backup of any guest in its cluster: there is none, or Pulse cannot list them.";
    if (!listsRead && backups.all.length === 0) return "Pulse's lists of backups could not be read.";
    return undefined;
  }
}
