import { groupBy } from "../../../base/lists.ts";
import { type Backup, chainOf, PBS } from "../../model/backup.ts";
import type { Inventory } from "../../model/inventory.ts";
import { isNamed, vmidIn } from "../../model/names.ts";
import { guestKey, hostKey } from "../../model/platform-ids.ts";
import type { Resource } from "../../model/resource.ts";
import { GUEST_TYPES, isGuest, isHost } from "../../model/types.ts";

/** The type of resource that each of Pulse's types of subject outside Proxmox is listed as. */
const RESOURCE_TYPES = new Map([
  ["truenas-dataset", "storage"],
  ["k8s-pvc", "k8s-persistent-volume-claim"],
  ["k8s-cluster", "k8s-cluster"],
]);

/** Whether a resource can be backed up, run backups or keep them. */
export function canHaveBackups(resource: Resource): boolean {
  return isGuest(resource) || isHost(resource) || [...RESOURCE_TYPES.values()].includes(resource.type);
}

/** Whether the backup could be of a guest of this type. */
export function fitsType({ guestType }: Backup, guest: Resource): boolean {
  return guestType === undefined || guestType === guest.type;
}

/** Whether what was backed up is known to exist no more. In doubt it exists, so that its failure is still told. */
export function isGone(backup: Backup, inventory: Inventory): boolean {
  const { resource, kind, instance, node, subjectId, vmid, guestType, foreign } = backup;
  if (resource || !inventory.whole) return false;
  if (kind === "job") return !inventory.get(hostKey(instance, node));
  if (foreign) {
    // Pulse lists datasets and claims only where it may read them, so one is missed only if others are there.
    const isOfSameKind = (each: Resource): boolean => isListedLike(each, foreign);
    return (
      !foreign.isRemote &&
      !inventory.named(backup.name).some(isOfSameKind) &&
      inventory.ofType(RESOURCE_TYPES.get(foreign.type) ?? "").some(isOfSameKind)
    );
  }
  if (subjectId !== undefined || (instance !== undefined && vmid !== undefined)) return true;
  const isOfGuest = guestType !== "host" && vmid !== undefined && vmidIn(vmid) !== undefined;
  // Pulse may watch a PBS without the cluster that backs up to it, and then lists none of its guests.
  const listsGuests = isOfGuest && GUEST_TYPES.some((type) => inventory.ofType(type).some(vmidOf));
  return listsGuests && !inventory.having(vmidOf, vmid).some((each) => fitsType(backup, each));
}

function vmidOf({ links }: Resource): string | undefined {
  return links.proxmox.vmid;
}

function isListedLike({ type, row }: Resource, foreign: NonNullable<Backup["foreign"]>): boolean {
  const isStoreOfOtherPlatform = type === "storage" && !row.storage?.type?.startsWith("zfs-");
  return type === RESOURCE_TYPES.get(foreign.type) && !isStoreOfOtherPlatform;
}

/** Finds the resource that a backup is of. A wrong match would call a guest protected, so in doubt it finds none. */
export class Owners {
  private readonly guestsByVmid: Map<string | undefined, Resource[]>;
  private readonly pbsPointsByChain: Map<string, Backup>;

  constructor(
    private readonly inventory: Inventory,
    points: Backup[],
  ) {
    this.guestsByVmid = groupBy(inventory.all, ({ links }) => links.proxmox.vmid);
    const onPbs = points.filter(({ provider }) => provider === PBS);
    this.pbsPointsByChain = new Map(onPbs.map((point) => [chainOf(point), point]));
  }

  of(backup: Backup): Resource | undefined {
    const { subjectId, instance, vmid, name, kind, guestType, foreign } = backup;
    if (kind === "job") return undefined;
    if (foreign) return this.inventory.get(subjectId) ?? this.ofForeignSubject(name, foreign);
    // Where the backup has an id, a miss means that its guest was deleted.
    const hasId = subjectId !== undefined || (instance !== undefined && vmid !== undefined);
    if (hasId) {
      const guest = this.inventory.get(subjectId) ?? this.inventory.get(guestKey(instance, vmid));
      return guest && (!isGuest(guest) || fitsType(backup, guest)) ? guest : undefined;
    }
    if (guestType !== "host" && vmid && vmidIn(vmid)) return this.ofPbsCopy(backup);
    return theOnly(this.inventory.named(name).filter((each) => isGuest(each) || isHost(each)));
  }

  private ofForeignSubject(name: string | undefined, foreign: NonNullable<Backup["foreign"]>): Resource | undefined {
    if (foreign.isRemote) return undefined;
    const namesakes = this.inventory.named(name).filter((each) => {
      const { namespace = foreign.namespace } = each.row.kubernetes ?? {};
      return isListedLike(each, foreign) && (!foreign.namespace || namespace === foreign.namespace);
    });
    return theOnly(namesakes) ?? theOnly(namesakes.filter(({ host }) => isNamed(host, foreign.host ?? "")));
  }

  /** A PBS knows a guest's VMID but not its cluster, and two clusters may use the same VMID. */
  private ofPbsCopy(copy: Backup): Resource | undefined {
    // Pulse's own link for that chain of copies counts first, even where Pulse found no guest.
    const point = this.pbsPointsByChain.get(chainOf(copy));
    if (point) return point.subjectId === undefined ? undefined : this.of(point);
    const guests = (this.guestsByVmid.get(copy.vmid) ?? []).filter((guest) => fitsType(copy, guest));
    if (this.inventory.whole && guests.length === 1) return guests[0];
    return theOnly(guests.filter((guest) => isNamed(guest.name, copy.name ?? "")));
  }
}

function theOnly(resources: Resource[]): Resource | undefined {
  return resources.length === 1 ? resources[0] : undefined;
}
