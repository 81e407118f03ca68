// A cause is the key that all symptoms of one problem share. An alert's handle is made from it, and handles are
// promised to keep working, so the form of these keys must not change.
import { createHash } from "node:crypto";
import { slug } from "../model/platform-ids.ts";
import type { Resource } from "../model/resource.ts";

/** The cause for one kind of trouble with one resource. All stores on a ZFS pool share the cause of that pool. */
export function causeOf({ id, links }: Resource, kind: string, pool = links.pool): string {
  return kind === "zfs" && pool ? `zfs ${links.parentId ?? id} ${slug(pool)}` : `${id} ${kind}`;
}

/** The cause of a processor being hot. For a Proxmox node it is the one that Pulse's alert about that has. */
export function heatCauseOf({ id, row }: Resource): string {
  return `${row.proxmox?.sourceId ?? id} temperature`;
}

/** A handle is short, the same in every process, and free of the platforms' ids. */
export function handleOf(cause: string): string {
  return `alert-${createHash("sha256").update(cause).digest("hex").slice(0, 12)}`;
}
