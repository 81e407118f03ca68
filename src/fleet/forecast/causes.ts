import type { Resource } from "../model/resource.ts";

/** What a resource can run out of. */
export type Capacity = "memory" | "disk";

/**
 * The cause that all symptoms of one store, filesystem or memory share. Leave `mount` out for a store, and for a disk
 * of which Pulse lists no filesystems. A resource's only filesystem is its disk, so both forms give the same cause.
 */
export function capacityCause({ id, filesystems }: Resource, capacity: Capacity, mount?: string): string {
  const isOneOfSeveral = capacity === "disk" && mount !== undefined && filesystems.length > 1;
  return isOneOfSeveral ? `${id} capacity disk ${mount}` : `${id} capacity ${capacity}`;
}
