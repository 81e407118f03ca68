import { distinct } from "../../base/lists.ts";
import { Inventory } from "../inventory.ts";
import { hasHostName, readResource } from "../look-up.ts";
import { isGuest, type Resource } from "../resource.ts";
import { hostKey } from "../source-ids.ts";
import type { Survey } from "../survey.ts";
import type { Entry } from "./ledger.ts";

/** One guest is answered without the inventory, which may be 200 pages. */
export async function inventoryFor(survey: Survey, only: Resource | undefined): Promise<Inventory> {
  if (only && isGuest(only)) {
    const { parentId } = only.links;
    const host = parentId ? await survey.attempt("its host", readResource(survey, parentId)) : undefined;
    return new Inventory(distinct([only, host]), false, survey.clock.now());
  }
  return only ? (await survey.scope(only.id)).inventory : survey.inventory();
}

/** Whether a record is of `only` or of what runs on it, ran on it, or is kept in it. */
export function concerns(entry: Entry, only: Resource, inventory: Inventory): boolean {
  const { resource, place, instance, node, kind } = entry;
  if (resource && inventory.isWithin(resource, only)) return true;
  const { proxmox } = only.links;
  if (isGuest(only)) return kind === "job" && instance === proxmox.instance && node === proxmox.node;
  if (only.type === "pbs") return place?.server === only.name;
  if (only.type === "storage") {
    const isThere = place?.server === (proxmox.instance ?? only.row.parentName) && place?.store === only.name;
    return isThere && (only.row.storage?.shared === true || !proxmox.instance || node === proxmox.node);
  }
  if (resource || !node) return false;
  return instance
    ? inventory.get(hostKey(instance, node))?.id === only.id
    : node === only.name || hasHostName(only, node);
}
