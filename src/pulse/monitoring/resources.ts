import * as z from "zod";
import { dictionary, flag, list, number, part, type Read, text, time, vmid } from "./lenient.ts";

const amount = part({ percent: number, used: number, total: number });
const risk = part({ reasons: list(part({ code: text, severity: text, summary: text })) });
const disks = list(part({ mountpoint: text, usage: number, used: number, total: number }));
const pbsJobs = list(part({ id: text, store: text, status: text, error: text }));

interface SnapshotTree {
  name?: string | undefined;
  createdAt?: number | undefined;
  children: SnapshotTree[];
}
const snapshotTree: z.ZodType<SnapshotTree[]> = list(
  part({ name: text, createdAt: time, children: z.lazy(() => snapshotTree) }),
);

const proxmox = part({
  sourceId: text,
  instance: text,
  nodeName: text,
  vmid,
  runtimeStatus: text,
  connectionHealth: text,
  cpus: number,
  cpuInfo: part({ cores: number }),
  pendingUpdates: number,
  pveVersion: text,
  osName: text,
  lastBackup: time,
  diskStatusReason: text,
  lock: text,
  disks,
});

const agent = part({
  agentId: text,
  hostname: text,
  stale: flag,
  lastReportAt: time,
  cpuCount: number,
  osName: text,
  disks,
  raid: list(part({ device: text, level: text, state: text, failedDevices: number })),
  storageRisk: risk,
  packageUpdates: part({ pendingCount: number, rebootRequired: flag }),
});

const docker = part({
  hostSourceId: text,
  hostname: text,
  containerId: text,
  containerState: text,
  health: text,
  image: text,
  exitCode: number,
  restartCount: number,
  updateStatus: part({ updateAvailable: flag }),
  serviceId: text,
  desiredTasks: number,
  runningTasks: number,
  serviceUpdate: part({ state: text }),
  cpus: number,
  disks,
});

const kubernetes = part({
  namespace: text,
  nodeUid: text,
  nodeName: text,
  ready: flag,
  unschedulable: flag,
  capacityCpuCores: number,
  podPhase: text,
  podReason: text,
  podMessage: text,
  podContainers: list(part({ name: text, ready: flag, reason: text })),
  restarts: number,
  image: text,
  desiredReplicas: number,
  readyReplicas: number,
  desiredNumberScheduled: number,
  numberReady: number,
  phase: text,
  message: text,
});

const zfsErrors = { readErrors: number, writeErrors: number, checksumErrors: number };
const storage = part({
  type: text,
  shared: flag,
  enabled: flag,
  risk,
  consumerCount: number,
  topConsumers: list(part({ name: text })),
  zfsPool: part({
    name: text,
    state: text,
    scan: text,
    ...zfsErrors,
    devices: list(part({ name: text, type: text, state: text, ...zfsErrors })),
  }),
});

const physicalDisk = part({
  devPath: text,
  diskType: text,
  health: text,
  wearout: number,
  temperature: number,
  sizeBytes: number,
  risk,
  smart: dictionary(number),
});

const pbs = part({
  instanceId: text,
  version: text,
  connectionHealth: text,
  storageRisk: risk,
  backupJobs: pbsJobs,
  verifyJobs: pbsJobs,
  syncJobs: pbsJobs,
  pruneJobs: pbsJobs,
  garbageJobs: pbsJobs,
  jobHealthEvidence: list(
    part({
      id: text,
      family: text,
      store: text,
      posture: text,
      postureReason: text,
      "last-run-state": text,
      "task-status": text,
      freshness: part({ lastRunEndTime: time }),
    }),
  ),
});

export const RESOURCES = {
  path: "/api/resources",
  pageSize: 100,
  schema: z.object({
    id: z.string().min(1),
    name: text,
    type: text,
    technology: text,
    status: text,
    lastSeen: time,
    parentId: text,
    parentName: text,
    tags: list(text),
    uptime: number,
    temperature: number,
    policy: part({ routing: part({ scope: text }) }),
    sourceStatus: dictionary(part({ status: text, lastSeen: time })),
    metricsTarget: part({ resourceType: text, resourceId: text }),
    canonicalIdentity: part({ hostname: text, aliases: list(text), supersededIds: list(text) }),
    identity: part({ ipAddresses: list(text) }),
    metrics: part({ cpu: amount, memory: amount, disk: amount }),
    incidents: list(part({ severity: text, summary: text, startedAt: time })),
    availability: part({ enabled: flag, available: flag, lastError: text, address: text }),
    ceph: part({ healthStatus: text, healthMessage: text, numOsds: number, numOsdsUp: number, numOsdsIn: number }),
    pmg: part({ instanceId: text, connectionHealth: text }),
    truenas: part({
      hostname: text,
      app: part({ upgradeAvailable: flag, imageUpdatesAvailable: flag }),
      vm: part({ vcpus: number }),
    }),
    vmware: part({ connectionName: text, cpuCount: number, datastoreNames: list(text), snapshotTree }),
    proxmox,
    agent,
    docker,
    kubernetes,
    storage,
    physicalDisk,
    pbs,
  }),
};

export type ResourceRow = Read<typeof RESOURCES>;
