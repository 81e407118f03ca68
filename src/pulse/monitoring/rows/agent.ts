import { flag, list, number, part, text, time } from "../lenient.ts";
import { disks, risk } from "./common.ts";

export const agent = part({
  memory: part({ total: number }),
  uptimeSeconds: number,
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
