// Where Pulse's web interface shows a thing. The paths are the routes of Pulse 6.3.

import type { Problem } from "../fleet/judge/problem.ts";
import type { Inventory } from "../fleet/model/inventory.ts";
import type { Resource } from "../fleet/model/resource.ts";
import { isHost } from "../fleet/model/types.ts";
import { unlessMasked } from "../fleet/present/redact.ts";

export interface Place {
  path: string;
  /** What to put into that page's search box. */
  name?: string | undefined;
  /** Which list of that page, where it has several. */
  view?: string | undefined;
  /** An alert has a page of its own, which is used instead. Absent if its id holds something that is masked. */
  alertId?: string | undefined;
}

export function placeOfProblem({ alerts, symptoms, resource }: Problem, inventory: Inventory): Place {
  const alertId = alerts[0] && unlessMasked(alerts[0].id);
  if (symptoms.some(({ finding }) => finding)) return { path: "/patrol" };
  const [worst] = symptoms;
  if (worst?.kind === "replication") return { path: "/proxmox/replication" };
  if (worst?.kind === "backup") return { ...placeOfBackups(resource, inventory), alertId };
  if (resource) return { ...placeOf(resource, inventory), alertId };
  return { path: worst?.kind === "source" ? "/settings/infrastructure" : "/alerts", alertId };
}

export function placeOfBackups(resource: Resource | undefined, inventory: Inventory): Place {
  if (resource && isFrom(resource, "truenas")) return { path: "/truenas/protection" };
  if (resource?.row.kubernetes) return placeOf(resource, inventory);
  // The search there finds guests, and would find nothing for the node whose job failed.
  return { path: "/proxmox/backups", name: resource && !isHost(resource) ? resource.name : undefined };
}

export function placeOfPastAlert(resource: Resource | undefined): Place {
  return { path: "/alerts/history", name: resource?.name };
}

/** The tab of each type, by platform. Any other type is on its platform's overview. */
const TABS: Record<string, Record<string, string[]>> = {
  truenas: { storage: ["storage", "physical_disk"], apps: ["app-container"], vms: ["vm"], shares: ["network-share"] },
  vmware: { storage: ["storage"], networks: ["network"] },
  proxmox: { storage: ["storage", "physical_disk"], ceph: ["ceph"], mail: ["pmg"], backups: ["pbs"] },
  docker: {
    images: ["docker-image"],
    storage: ["docker-volume"],
    networks: ["docker-network"],
    swarm: ["service", "task", "swarm-node", "secret", "config"].map((kind) => `docker-${kind}`),
  },
  kubernetes: {
    nodes: ["k8s-node", "agent"],
    workloads: [
      "pod",
      ...k8s("deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob", "horizontal-pod-autoscaler"),
    ],
    services: k8s("service", "ingress", "endpoint-slice"),
    storage: k8s("storage-class", "persistent-volume", "persistent-volume-claim"),
    configuration: [
      ...k8s("namespace", "configmap", "secret", "serviceaccount"),
      ...k8s("role", "cluster-role", "role-binding", "cluster-role-binding"),
      ...k8s("network-policy", "pod-disruption-budget", "resource-quota", "limit-range"),
    ],
    events: k8s("event"),
  },
};

function k8s(...kinds: string[]): string[] {
  return kinds.map((kind) => `k8s-${kind}`);
}

export function placeOf(resource: Resource, inventory: Inventory): Place {
  const { type, name } = resource;
  if (type === "network-endpoint") return { path: "/standalone/availability", name };
  const host = inventory.hostOf(resource);
  const isPartOfHost = type === "storage" || type === "physical_disk";
  const platform = platformOf(resource) ?? (isPartOfHost && host ? platformOf(host) : undefined);
  // No tab lists the disks and arrays of a plain machine. They are in its own row's details.
  if (isPartOfHost && host && platform !== "proxmox" && !platformOf(resource)) return placeOf(host, inventory);
  if (!platform) return { path: "/standalone/machines", name };
  const [tab = "overview"] = Object.entries(TABS[platform] ?? {}).find(([, types]) => types.includes(type)) ?? [];
  const view = platform === "proxmox" && type === "physical_disk" ? "disks" : undefined;
  // Where a page has both, its search box filters the guests and containers, and not their hosts.
  return { path: `/${platform}/${tab}`, view, name: isHost(resource) ? undefined : name };
}

function platformOf(resource: Resource): string | undefined {
  const { type } = resource;
  if (["ceph", "pbs", "pmg"].includes(type) || isFrom(resource, "pbs")) return "proxmox";
  return (["truenas", "vmware", "proxmox", "kubernetes", "docker"] as const).find((each) => isFrom(resource, each));
}

/** A pool, a dataset or a disk has no part of its row that is named after its platform. */
function isFrom(
  { row }: Resource,
  platform: "truenas" | "vmware" | "proxmox" | "pbs" | "kubernetes" | "docker",
): boolean {
  return row[platform] !== undefined || row.sourceStatus?.[platform] !== undefined;
}
