// Where Pulse's web interface shows a thing. The paths are the routes of Pulse 6.3.
import type { Problem } from "../fleet/judge/problem.ts";
import type { Resource } from "../fleet/model/resource.ts";
import { isHost, isStore } from "../fleet/model/types.ts";
import { unlessMasked } from "../fleet/present/redact.ts";

export interface Place {
  path: string;
  /** What to put into that page's search box. */
  name?: string | undefined;
  /** An alert has a page of its own, which is used instead. Absent if its id holds something that is masked. */
  alertId?: string | undefined;
}

export function placeOfProblem({ alerts, symptoms, resource }: Problem): Place {
  const alertId = alerts[0] && unlessMasked(alerts[0].id);
  if (symptoms.some(({ finding }) => finding)) return { path: "/patrol" };
  const [worst] = symptoms;
  if (worst?.kind === "replication") return { path: "/proxmox/replication" };
  if (worst?.kind === "backup") return { ...placeOfBackups(resource), alertId };
  if (resource) return { ...placeOf(resource), alertId };
  return { path: worst?.kind === "source" ? "/settings/infrastructure" : "/alerts", alertId };
}

export function placeOfBackups(resource: Resource | undefined): Place {
  if (resource && isFrom(resource, "truenas")) return { path: "/truenas/protection" };
  if (resource?.row.kubernetes) return placeOf(resource);
  // The search there finds guests, and would find nothing for the node whose job failed.
  return { path: "/proxmox/backups", name: resource && !isHost(resource) ? resource.name : undefined };
}

export function placeOfPastAlert(resource: Resource | undefined): Place {
  return { path: "/alerts/history", name: resource?.name };
}

export function placeOf(resource: Resource): Place {
  const path = pathOf(resource);
  // Where a page has both, its search box filters the guests and containers, and not their hosts.
  const isSearchable = !isHost(resource) || path === "/standalone/machines";
  return { path, name: isSearchable ? resource.name : undefined };
}

function pathOf(resource: Resource): string {
  const { type, row } = resource;
  const isStorage = isStore(resource) || type === "physical_disk";
  if (type === "network-endpoint") return "/standalone/availability";
  if (type === "ceph") return "/proxmox/ceph";
  if (type === "pmg") return "/proxmox/mail";
  if (type === "pbs") return "/proxmox/backups";
  if (isFrom(resource, "truenas")) return isStorage ? "/truenas/storage" : "/truenas/overview";
  if (isFrom(resource, "vmware")) return isStorage ? "/vmware/storage" : "/vmware/overview";
  if (type === "k8s-node") return "/kubernetes/nodes";
  if (/^(pod|k8s-(deployment|replicaset|statefulset|daemonset|job|cronjob))$/.test(type))
    return "/kubernetes/workloads";
  if (row.kubernetes) return "/kubernetes/overview";
  if (isStorage) return "/proxmox/storage";
  if (row.proxmox) return "/proxmox/overview";
  if (/^docker-(service|task|swarm-node)$/.test(type)) return "/docker/swarm";
  if (row.docker) return "/docker/overview";
  return "/standalone/machines";
}

/** A pool, a dataset or a disk has no part of its row that is named after its platform. */
function isFrom({ row }: Resource, platform: "truenas" | "vmware"): boolean {
  return row[platform] !== undefined || row.sourceStatus?.[platform] !== undefined;
}
