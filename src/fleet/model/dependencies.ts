// What a resource needs in order to work. What it runs on counts only where no other rule tells of its outage.

import { distinct } from "../../base/lists.ts";
import { instancesOf, isOfInstance } from "./groups.ts";
import type { Inventory } from "./inventory.ts";
import { isNotReady } from "./kubernetes-objects.ts";
import type { Resource } from "./resource.ts";
import { isGuest, isHost, isStore } from "./types.ts";

const CEPH_STORE_TYPES = ["rbd", "cephfs", "ceph"];

/** A resource's stores with the Ceph or the pool behind them, the checks attached to it, and its node if NotReady. */
export function dependenciesOf(resource: Resource, inventory: Inventory): Resource[] {
  return dependenciesOfAll([resource], inventory);
}

export function dependenciesOfAll(resources: Resource[], inventory: Inventory): Resource[] {
  const used = storesUsedBy(resources, inventory);
  const ids = new Set(resources.map(({ id }) => id));
  const checkIds = new Set(distinct(resources.flatMap(checkIdsOf)));
  const isAttached = ({ row: { availability } }: Resource): boolean =>
    checkIds.has(availability?.targetId ?? "") || ids.has(inventory.get(availability?.linkedResourceId)?.id ?? "");
  const checks = inventory.ofType("network-endpoint").filter(isAttached);
  const pools = resources.flatMap((resource) => storesAbove(resource, inventory));
  // A pod keeps its last state while its node is away, and so looks well.
  const nodes = distinct(resources.filter(({ type }) => type === "pod").map((pod) => inventory.hostOf(pod)));
  const found = [...used, ...storesUsedBy(used, inventory), ...pools, ...nodes.filter(isNotReady), ...checks];
  return distinct(found).filter(({ id }) => !ids.has(id));
}

export function storesUsedBy(resources: Resource[], inventory: Inventory): Resource[] {
  const users = resources.filter((each) => isGuest(each) || isHost(each) || isStore(each));
  return distinct(users.flatMap((user) => storesNear(user, inventory).filter((store) => uses(user, store))));
}

/** The stores that a resource could use: those of its vCenter, or those of its Proxmox node and its cluster. */
function storesNear({ row, links }: Resource, inventory: Inventory): Resource[] {
  const { instance, node } = links.proxmox;
  const { connectionName, datastoreIds = [], datastoreNames = [] } = row.vmware ?? {};
  const places = [
    ...[...datastoreIds, ...datastoreNames].map((datastore) => `vmware ${connectionName} ${datastore}`),
    ...(instance === undefined ? [] : [`pve ${instance}`, `pve ${instance} ${node}`]),
  ];
  return places.flatMap((place) => inventory.having(placesOfStore, place));
}

function placesOfStore(store: Resource): string[] {
  const { name, type, row, links } = store;
  if (!isStore(store)) return [];
  if (row.vmware)
    return [row.vmware.managedObjectId, name].map((each) => `vmware ${row.vmware?.connectionName} ${each}`);
  const isOfOneNode = type !== "ceph" && links.parentId !== undefined;
  return instancesOf(store).map((instance) =>
    isOfOneNode ? `pve ${instance} ${links.proxmox.node}` : `pve ${instance}`,
  );
}

/** Whether a host mounts a store that it shares with others, and that is therefore no part of it. */
export function sharesStore(host: Resource, store: Resource): boolean {
  return isHost(host) && store.type === "storage" && uses(host, store);
}

/** The pool of a dataset, or the dataset and the pool of a share. */
function storesAbove(resource: Resource, inventory: Inventory): Resource[] {
  if (resource.type !== "storage" && resource.type !== "network-share") return [];
  const parent = inventory.get(resource.links.parentId);
  return distinct([parent, inventory.get(parent?.links.parentId)]).filter(isStore);
}

/** Pulse copies a check onto the row that it is attached to. */
function checkIdsOf({ row }: Resource): (string | undefined)[] {
  return [row.availability, ...row.availabilityChecks].map((check) => check?.targetId);
}

function uses(user: Resource, store: Resource): boolean {
  if (store.row.vmware) return usesDatastore(user, store);
  if (!isOfInstance(store, user.links.proxmox.instance)) return false;
  if (isStore(user)) return store.type === "ceph" && CEPH_STORE_TYPES.includes(user.row.storage?.type ?? "");
  if (store.type === "ceph" || !isOnNode(store, user.links.proxmox.node)) return false;
  return isGuest(user) ? mayHoldDisksOf(store, user) : store.row.storage?.shared === true;
}

/** Datastores in two datacentres may have the same name, so their ids come first. */
export function usesDatastore({ row: { vmware } }: Resource, { name, row }: Resource): boolean {
  if (!vmware || vmware.connectionName !== row.vmware?.connectionName) return false;
  const id = row.vmware?.managedObjectId;
  return id && vmware.datastoreIds.length > 0 ? vmware.datastoreIds.includes(id) : vmware.datastoreNames.includes(name);
}

/** Pulse lists a shared store either once for each node, or once with no parent. */
function isOnNode({ row, links }: Resource, node: string | undefined): boolean {
  if (links.parentId) return links.proxmox.node === node;
  const nodes = row.storage?.nodes ?? [];
  return nodes.length === 0 || nodes.includes(node ?? "");
}

/** Pulse knows a container's volumes, as `STORE:volume`, but not a VM's. Any shared store for disks may hold those. */
function mayHoldDisksOf({ name, row: { storage } }: Resource, guest: Resource): boolean {
  const isContainer = guest.type === "system-container";
  const volumes = isContainer ? (guest.row.proxmox?.disks ?? []) : [];
  const storeNames = distinct(volumes.map(({ device }) => /^([^:/]+):/.exec(device ?? "")?.[1]));
  if (storeNames.length > 0) return storeNames.includes(name);
  return storage?.shared === true && !!storage.content?.includes(isContainer ? "rootdir" : "images");
}
