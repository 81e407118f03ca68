import { flag, number, part, text, time, vmid } from "../lenient.ts";
import { disks, loadAverage, memory } from "./common.ts";

export const proxmox = part({
  memory,
  loadAverage,
  swapUsed: number,
  swapTotal: number,
  uptime: number,
  sourceId: text,
  instance: text,
  clusterName: text,
  nodeName: text,
  vmid,
  runtimeStatus: text,
  connectionHealth: text,
  haMaintenance: flag,
  cpus: number,
  cpuInfo: part({ cores: number }),
  pendingUpdates: number,
  pveVersion: text,
  osName: text,
  lastBackup: time,
  backupInProgress: flag,
  diskStatusReason: text,
  lock: text,
  guestAgentStatus: text,
  disks,
});
