import type { Inventory } from "../inventory.ts";
import type { Identity, Presenter } from "../presenter.ts";
import type { Resource } from "../resource.ts";
import { guestKey } from "../source-ids.ts";
import { FRESH_FOR } from "./protection.ts";
import type { BackupRecord } from "./records.ts";

const MAX_SHOWN = 5;

export interface OldSnapshots {
  total: number;
  oldest: { resource: Identity; name: string | undefined; age: string | undefined }[];
}

type Tree = NonNullable<Resource["row"]["vmware"]>["snapshotTree"];

/** The snapshots of `guests` that have outlived the week for which Pulse calls a backup current. */
export function oldSnapshots(
  guests: Resource[],
  listed: BackupRecord[],
  inventory: Inventory,
  show: Presenter,
  now: number,
): OldSnapshots | undefined {
  const wanted = new Set(guests.filter(({ localOnly }) => !localOnly).map(({ id }) => id));
  const flatten = (tree: Tree): Tree => tree.flatMap((node) => [node, ...flatten(node.children)]);
  const all = [
    ...listed
      .filter(({ kind }) => kind === "snapshot")
      .map(({ instance, vmid, name, time }) => ({ guest: inventory.get(guestKey(instance, vmid)), name, time })),
    ...guests.flatMap((guest) =>
      flatten(guest.row.vmware?.snapshotTree ?? []).map(({ name, createdAt }) => ({ guest, name, time: createdAt })),
    ),
  ];
  const old = all.flatMap(({ guest, name, time = now }) =>
    guest && wanted.has(guest.id) && now - time > FRESH_FOR ? [{ guest, name, time }] : [],
  );
  const oldest = old
    .sort((a, b) => a.time - b.time)
    .slice(0, MAX_SHOWN)
    .map(({ guest: { id, name, host }, ...snapshot }) => ({
      resource: { id, name, host },
      name: snapshot.name && show.text(snapshot.name, 60),
      age: show.age(snapshot.time),
    }));
  return old.length > 0 ? { total: old.length, oldest } : undefined;
}
