// What goes down with a resource.

import { distinct, groupBy, rankIn } from "../../base/lists.ts";
import { storesUsedBy } from "../model/dependencies.ts";
import type { Inventory } from "../model/inventory.ts";
import { isStopped } from "../model/promised.ts";
import type { Resource } from "../model/resource.ts";
import { GUEST_TYPES, HOST_TYPES, isGuest, isHost, isStore } from "../model/types.ts";
import { DiskFinder } from "./disks.ts";

/** The types whose stopping someone would notice, in the order in which they are told. */
const TYPES_THAT_STOP = [...GUEST_TYPES, ...HOST_TYPES, "pod", "app-container", "network-share"];

export interface Reach {
  /** What was asked about. */
  target: Resource;
  /** The target, with all that is part of it or depends on it, whether or not that is running. */
  affected: Resource[];
  /** What is running now, and would stop. The target is not among them. */
  stops: Resource[];
  /** What is running now, and may have its disks on the target. */
  mayStop: Resource[];
  /** The hosts that are taken to run inside a guest only because they have its name. */
  matchedByName: Resource[];
  disks: DiskFinder;
}

export function reachOf(target: Resource, inventory: Inventory): Reach {
  const disks = new DiskFinder(inventory);
  const { users, possibleUsers } = usersOf(target, inventory, disks);
  const direct = within([target, ...users], inventory);
  const matchedByName = namesakeHostsOf(direct, inventory);
  const affected = distinct([target, ...direct, ...within(matchedByName, inventory)]);
  const stops = affected
    .filter((each) => each.id !== target.id && TYPES_THAT_STOP.includes(each.type) && isRunning(each))
    .sort((a, b) => rankIn(TYPES_THAT_STOP, a.type) - rankIn(TYPES_THAT_STOP, b.type));
  return { target, affected, stops, mayStop: possibleUsers.filter(isRunning), matchedByName, disks };
}

export function isRunning(resource: Resource): boolean {
  const { podPhase } = resource.row.kubernetes ?? {};
  if (podPhase) return podPhase.toLowerCase() === "running";
  return isGuest(resource) ? !isStopped(resource) : resource.status !== "offline";
}

/** A Swarm's services, tasks and nodes hang on the manager that reports them, but are no part of it. */
function within(wholes: Resource[], inventory: Inventory): Resource[] {
  const isOfSwarm = ({ type }: Resource): boolean =>
    ["docker-service", "docker-task", "docker-swarm-node"].includes(type);
  return inventory.within(wholes).filter((each) => !isOfSwarm(each));
}

/** The guests and apps that keep their disks on a store, and those that may. */
function usersOf(
  target: Resource,
  inventory: Inventory,
  disks: DiskFinder,
): { users: Resource[]; possibleUsers: Resource[] } {
  const users: Resource[] = [];
  const possibleUsers: Resource[] = [];
  if (!isStore(target)) return { users, possibleUsers };
  const lostIds = new Set(storesLostWith(target, inventory).map(({ id }) => id));
  const isLost = ({ id }: Resource): boolean => lostIds.has(id);
  for (const user of inventory.all.filter((each) => isGuest(each) || each.row.truenas?.app)) {
    const { stores, known } = disks.disksOf(user);
    if (!stores.some(isLost)) continue;
    (known || stores.every(isLost) ? users : possibleUsers).push(user);
  }
  return { users, possibleUsers };
}

/** A store with its datasets, the stores that a Ceph serves, and the other rows of a store that several nodes share. */
function storesLostWith(target: Resource, inventory: Inventory): Resource[] {
  const isSameSharedStore = ({ name, row, links }: Resource): boolean =>
    name === target.name &&
    !!(row.storage?.shared && target.row.storage?.shared && links.proxmox.instance) &&
    links.proxmox.instance === target.links.proxmox.instance;
  const isServed = (store: Resource): boolean =>
    target.type === "ceph" && storesUsedBy([store], inventory).some(({ id }) => id === target.id);
  return inventory.all
    .filter(isStore)
    .filter((store) => inventory.isWithin(store, target) || isSameSharedStore(store) || isServed(store));
}

/** Pulse does not always link a Docker host, a Kubernetes node or a PBS to the VM that it runs in. */
function namesakeHostsOf(resources: Resource[], inventory: Inventory): Resource[] {
  const firstLabel = (name: string): string => name.toLowerCase().replace(/\.[a-z].*/, "");
  const guestsByName = groupBy(resources.filter(isGuest).filter(isRunning), ({ name }) => firstLabel(name));
  const known = new Set(resources);
  const isUnlinked = (host: Resource): boolean => {
    const owner = inventory.hostOf(host);
    return !known.has(host) && (!owner || owner.type === "k8s-cluster");
  };
  return inventory.all.filter((host) => {
    if (!isHost(host) || host.row.proxmox || host.row.vmware) return false;
    const names = distinct([host.name, host.row.kubernetes?.nodeName, ...host.links.hostNames]);
    return names.some((name) => guestsByName.has(firstLabel(name))) && isUnlinked(host);
  });
}
