import { rankIn } from "../../base/lists.ts";
import type { Inventory } from "./inventory.ts";
import type { Resource } from "./resource.ts";
import { GUEST_TYPES, HOST_TYPES, STORE_TYPES } from "./types.ts";
import { WORKLOAD_TYPES } from "./workloads.ts";

const MEMBER_ORDER = [...HOST_TYPES, ...GUEST_TYPES, "pod", "app-container", ...WORKLOAD_TYPES, ...STORE_TYPES];

/** All that belongs to a group or a host at any depth, without itself. Hosts come first, and then what runs on them. */
export function membersOf(whole: Resource, inventory: Inventory): Resource[] {
  return inventory.all
    .filter((resource) => resource.id !== whole.id && inventory.isWithin(resource, whole))
    .sort((a, b) => rankIn(MEMBER_ORDER, a.type) - rankIn(MEMBER_ORDER, b.type));
}
