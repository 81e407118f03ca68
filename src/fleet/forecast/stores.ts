import type { Scope } from "../resolve/scope.ts";
import type { Resource } from "../resources/resource.ts";
import { isGuest, isHost, isStore } from "../resources/types.ts";
import type { Filesystem } from "../resources/usage.ts";

/** Something that can fill up: a store, or one filesystem of a host or a guest. */
export interface Store {
  resource: Resource;
  /** Tells one of several filesystems from the others, for a reader who may not see its mount path. */
  label: string | undefined;
  mount: string | undefined;
  percent: number | undefined;
  /** Pulse keeps the history of only one filesystem of a resource. */
  hasHistory: boolean;
}

/** The stores and hosts' filesystems in a scope, fullest first. Guests' disks count unless it is the whole fleet. */
export function storesIn(scope: Scope): Store[] {
  const canFill = (resource: Resource): boolean =>
    isStore(resource) || isHost(resource) || (scope.resource !== undefined && isGuest(resource));
  const resources = scope.resources.filter((resource) => canFill(resource) || resource === scope.resource);
  return resources.flatMap(storesOf).sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
}

function storesOf(resource: Resource): Store[] {
  const { disk, filesystems } = resource;
  const main = filesystemWithHistory(resource);
  const others = filesystems
    .filter((filesystem) => filesystem !== main)
    .map(
      ({ mount, percent }, index): Store => ({ resource, label: `${index + 2}`, mount, percent, hasHistory: false }),
    );
  if (!disk && others.length > 0) return others;
  const first: Store = {
    resource,
    label: others.length > 0 ? "main" : undefined,
    mount: others.length > 0 ? main?.mount : undefined,
    // The history counts reserved blocks, as a filesystem's own figure does.
    percent: (main ?? disk)?.percent,
    hasHistory: disk !== undefined || !isHost(resource),
  };
  return [first, ...others];
}

/** Pulse does not say which filesystem its one history is of, so that is found by its size and free space. */
function filesystemWithHistory({ disk, filesystems }: Resource): Filesystem | undefined {
  const distance = ({ free = 0 }: Filesystem): number => Math.abs(free - (disk?.free ?? 0));
  return filesystems.filter(({ total }) => total === disk?.total).sort((a, b) => distance(a) - distance(b))[0];
}
