import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

/** Whether a store's ZFS pool is really its own. Pulse may attach a node's one pool to every store of that node. */
export function ownsPool({ storage }: ResourceRow): boolean {
  return storage?.zfsPool !== undefined && (storage.type?.includes("zfs") ?? true);
}
