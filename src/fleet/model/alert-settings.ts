// Pulse's alert settings are arranged by families of resources, each with its own switches and default thresholds.

import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { ALERT_SETTINGS } from "../../pulse/monitoring/settings.ts";
import type { Resource } from "./resource.ts";
import { isGuest, isHost } from "./types.ts";

type Switch = Extract<keyof AlertSettings, `disableAll${string}`>;
export type Thresholds = Partial<NonNullable<AlertSettings["guestDefaults"]>>;

export interface Family {
  /** In the plural, as it stands in a sentence. */
  name: string;
  has(resource: Resource): boolean;
  /** The setting that switches all its alerts off, and the one for just its alerts about being offline. */
  off: Switch;
  offlineOff?: Switch;
  /** Absent where Pulse has no thresholds for its usage. */
  defaults?(settings: AlertSettings, resource: Resource): Thresholds | undefined;
}

function isOfTrueNas({ row }: Resource): boolean {
  return row.truenas !== undefined || "truenas" in row.sourceStatus;
}

/** A host can be in several families. Its thresholds are those of the first one that has any. */
export const FAMILIES: Family[] = [
  {
    name: "VMware resources",
    has: ({ row }) => row.vmware !== undefined,
    off: "disableAllVMware",
    defaults: (settings) => settings.vmwareDefaults ?? {},
  },
  {
    name: "TrueNAS resources",
    has: isOfTrueNas,
    off: "disableAllTrueNAS",
    defaults: (settings) => settings.truenasDefaults ?? {},
  },
  {
    name: "Proxmox guests",
    has: (resource) => isGuest(resource) && resource.links.proxmox.vmid !== undefined,
    off: "disableAllGuests",
    offlineOff: "disableAllGuestsOffline",
    defaults: (settings) => settings.guestDefaults ?? {},
  },
  {
    name: "stores",
    has: ({ type }) => type === "storage",
    off: "disableAllStorage",
    defaults: (settings) => ({ usage: settings.storageDefault }),
  },
  {
    name: "backup servers",
    has: ({ type }) => type === "pbs",
    off: "disableAllPBS",
    offlineOff: "disableAllPBSOffline",
    defaults: (settings) => settings.pbsDefaults ?? {},
  },
  {
    name: "mail gateways",
    has: ({ type }) => type === "pmg",
    off: "disableAllPMG",
    offlineOff: "disableAllPMGOffline",
  },
  {
    name: "Proxmox nodes",
    has: ({ type, row }) => type === "agent" && row.proxmox !== undefined,
    off: "disableAllNodes",
    offlineOff: "disableAllNodesOffline",
    // Once a node has an agent, Pulse judges its usage by the thresholds for agents.
    defaults: ({ nodeDefaults, agentDefaults }, { row }) =>
      row.agent ? { ...agentDefaults, temperature: nodeDefaults?.temperature } : (nodeDefaults ?? {}),
  },
  {
    name: "hosts with an agent",
    has: (resource) =>
      isHost(resource) && resource.row.agent !== undefined && !isOfTrueNas(resource) && !resource.row.vmware,
    off: "disableAllAgents",
    offlineOff: "disableAllAgentsOffline",
    defaults: (settings) => settings.agentDefaults ?? {},
  },
  {
    name: "Kubernetes resources",
    has: ({ row }) => row.kubernetes !== undefined,
    off: "disableAllKubernetes",
    defaults: (settings) => settings.kubernetesDefaults ?? {},
  },
  {
    name: "Docker hosts",
    has: (resource) => resource.type === "docker-host" || (isHost(resource) && resource.row.docker !== undefined),
    off: "disableAllDockerHosts",
    offlineOff: "disableAllDockerHostsOffline",
  },
  { name: "Docker containers", has: isDockerContainer, off: "disableAllDockerContainers" },
  { name: "Swarm services", has: ({ type }) => type === "docker-service", off: "disableAllDockerServices" },
];

export function isDockerContainer(resource: Resource): boolean {
  return resource.type === "app-container" && !isOfTrueNas(resource);
}

export type AlertSettings = Read<typeof ALERT_SETTINGS>;

/** By the resource's id, what its operator state keeps Pulse quiet about. */
export type MutedIds = Map<string, "everything" | "being offline">;
