import { groupBy } from "../../base/lists.ts";
import { isNamed, vmidIn } from "../resolve/names.ts";
import type { Inventory } from "../resources/inventory.ts";
import { guestKey } from "../resources/platform-ids.ts";
import type { Resource } from "../resources/resource.ts";
import { type Backup, chainOf, PBS } from "./backup.ts";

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
    const { subjectId, instance, vmid, name, kind } = backup;
    if (kind === "job") return undefined;
    // Where the backup has an id, a miss means that its guest was deleted.
    const hasId = subjectId !== undefined || (instance !== undefined && vmid !== undefined);
    if (hasId) return this.inventory.get(subjectId) ?? this.inventory.get(guestKey(instance, vmid));
    return vmid && vmidIn(vmid) ? this.ofPbsCopy(backup) : theOnly(this.inventory.named(name));
  }

  /** A PBS knows a guest's VMID but not its cluster, and two clusters may use the same VMID. */
  private ofPbsCopy(copy: Backup): Resource | undefined {
    // Pulse's own link for that chain of copies counts first, even where Pulse found no guest.
    const point = this.pbsPointsByChain.get(chainOf(copy));
    if (point) return this.inventory.get(point.subjectId);
    const guests = this.guestsByVmid.get(copy.vmid) ?? [];
    if (this.inventory.whole && guests.length === 1) return guests[0];
    return theOnly(guests.filter((guest) => isNamed(guest.name, copy.name ?? "")));
  }
}

function theOnly(resources: Resource[]): Resource | undefined {
  return resources.length === 1 ? resources[0] : undefined;
}
