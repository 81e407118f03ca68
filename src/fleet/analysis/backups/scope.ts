import { type Backup, isJobOfItsNode } from "../../model/backup.ts";
import { hasHostName } from "../../model/names.ts";
import { hostKey } from "../../model/platform-ids.ts";
import type { Resource } from "../../model/resource.ts";
import type { Scope } from "../../model/scope.ts";
import { isGuest } from "../../model/types.ts";

/** Whether a backup is of something in the scope, was made on the scope's host, or is kept in the scope's store. */
export function isInScope(backup: Backup, scope: Scope): boolean {
  const asked = scope.resource;
  if (!asked || scope.includes(backup.resource)) return true;
  if (isGuest(asked)) return isJobOfItsNode(backup, asked);
  if (asked.type === "pbs") return backup.place?.server === asked.name;
  if (asked.type === "storage") return isKeptIn(backup, asked);
  // A job, or the backup of a deleted guest, belongs to the node where it ran.
  if (backup.resource || !backup.node) return false;
  if (backup.instance) return scope.includes(scope.inventory.get(hostKey(backup.instance, backup.node)));
  return backup.node === asked.name || hasHostName(asked, backup.node);
}

function isKeptIn({ place, node }: Backup, store: Resource): boolean {
  const { instance, node: storesNode } = store.links.proxmox;
  if (place?.server !== (instance ?? store.row.parentName) || place?.store !== store.name) return false;
  // Every node of a cluster may have a local store of the same name.
  const isLocalToNode = instance !== undefined && store.row.storage?.shared !== true;
  return !isLocalToNode || node === storesNode;
}
