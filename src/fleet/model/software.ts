// What a resource runs, what there is to update, and where Pulse does not know.
import { distinct, highest } from "../../base/lists.ts";
import { DAY } from "../../base/time.ts";
import type { Resource } from "./resource.ts";
import { isHost } from "./types.ts";

/** Pulse checks a host's packages every half hour and images every six hours, and keeps the last result while it gets no other. */
const OLDEST_CHECK = 2 * DAY;

/** Why having no updates listed does not mean that a resource is up to date. */
export type UpdateDoubt = "failed" | "old" | "no data";

export function pendingPackageCount({ row }: Resource): number {
  return Math.max(row.proxmox?.pendingUpdates ?? 0, row.agent?.packageUpdates?.pendingCount ?? 0);
}

/** Such as "openssl 3.0.15". Only Pulse's agent names packages, and at most 200. Of a Proxmox node, Pulse keeps only a count. */
export function pendingPackages({ row }: Resource): string[] {
  const packages = row.agent?.packageUpdates?.packages ?? [];
  return packages
    .filter(({ name }) => name)
    .map(({ name, availableVersion }) => distinct([name, availableVersion]).join(" "));
}

export function updatesOf(resource: Resource): string | undefined {
  const { agent, docker, truenas, vmware } = resource.row;
  const packages = pendingPackageCount(resource);
  const updates = distinct([
    packages > 0 ? `${packages} packages` : undefined,
    agent?.packageUpdates?.rebootRequired || vmware?.tools?.guestRebootRequested ? "a reboot is due" : undefined,
    docker?.updateStatus?.updateAvailable ? "a newer image" : undefined,
    truenas?.app?.upgradeAvailable || truenas?.app?.imageUpdatesAvailable ? "a newer TrueNAS app" : undefined,
  ]);
  return updates.join(", ") || undefined;
}

/** Absent if its updates are known, or if it is no host or container and has no agent. */
export function updateDoubtOf(resource: Resource, now: number): UpdateDoubt | undefined {
  const { proxmox, agent, docker, truenas } = resource.row;
  if (resource.type === "app-container") {
    if (docker?.updateStatus?.error) return "failed";
    if (now - (docker?.updateStatus?.lastChecked ?? now) > OLDEST_CHECK) return "old";
    return docker?.updateStatus || truenas?.app ? undefined : "no data";
  }
  if (!isHost(resource) && !agent) return undefined;
  const ofAgent = agent?.packageUpdates;
  const nodeCheckFailed = proxmox?.pendingUpdatesStatus === "unavailable";
  const checkTimes = [
    ofAgent?.supported && !ofAgent.error ? (ofAgent.checkedAt ?? now) : undefined,
    nodeCheckFailed ? undefined : proxmox?.pendingUpdatesCheckedAt,
  ];
  const checkedAt = highest(checkTimes);
  if (checkedAt !== undefined) return now - checkedAt > OLDEST_CHECK ? "old" : undefined;
  if (ofAgent?.error || nodeCheckFailed) return "failed";
  return pendingPackageCount(resource) > 0 ? undefined : "no data";
}

/** The "6.8.12-4-pve" of "Linux 6.8.12-4-pve #1 SMP". */
export function kernelOf({ type, row }: Resource): string | undefined {
  // A container's row can repeat what its engine reports.
  if (type === "app-container") return undefined;
  const reported =
    row.agent?.kernelVersion ??
    row.proxmox?.kernelVersion ??
    row.docker?.kernelVersion ??
    row.kubernetes?.kernelVersion;
  return /\d+\.\d+\S*/.exec(reported ?? "")?.[0];
}

/** The "8.3.2" of "pve-manager/8.3.2/3e76eec2". */
export function proxmoxVersionOf({ row }: Resource): string | undefined {
  return /\d+\.\d[^/\s]*/.exec(row.proxmox?.pveVersion ?? row.pbs?.version ?? row.pmg?.version ?? "")?.[0];
}

export function imagesOf({ row: { docker, kubernetes } }: Resource): string[] {
  return distinct([docker?.image, kubernetes?.image, ...(kubernetes?.podContainers ?? []).map(({ image }) => image)]);
}
