import { type Backup, FRESH_FOR } from "../../model/backup.ts";
import type { Inventory } from "../../model/inventory.ts";
import { guestKey } from "../../model/platform-ids.ts";
import type { Resource } from "../../model/resource.ts";

export interface Snapshot {
  guest: Resource;
  name: string | undefined;
  time: number;
}

type SnapshotTree = NonNullable<Resource["row"]["vmware"]>["snapshotTree"];

/** The snapshots of `guests` that have outlived the week for which Pulse calls a backup current. Oldest first. */
export function oldSnapshotsOf(guests: Resource[], ofProxmox: Backup[], inventory: Inventory, now: number): Snapshot[] {
  const wanted = new Set(guests);
  const proxmox = ofProxmox.flatMap(({ instance, vmid, name, time = now }): Snapshot[] => {
    const guest = inventory.get(guestKey(instance, vmid));
    return guest && wanted.has(guest) ? [{ guest, name, time }] : [];
  });
  const vmware = guests.flatMap((guest) =>
    flatten(guest.row.vmware?.snapshotTree ?? []).map(({ name, createdAt = now }) => ({
      guest,
      name,
      time: createdAt,
    })),
  );
  return [...proxmox, ...vmware].filter(({ time }) => now - time > FRESH_FOR).sort((a, b) => a.time - b.time);
}

function flatten(tree: SnapshotTree): SnapshotTree {
  return tree.flatMap((snapshot) => [snapshot, ...flatten(snapshot.children)]);
}
