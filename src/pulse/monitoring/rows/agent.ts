import { dictionary, flag, list, number, part, text, time } from "../lenient.ts";
import { disks, loadAverage, memory, risk } from "./common.ts";

const sensors = part({
  custom: list(
    part({
      id: text,
      name: text,
      status: text,
      value: number,
      unit: text,
      error: text,
      alertOnError: flag,
      stale: flag,
    }),
  ),
  gpu: list(part({ temperatureCelsius: number })),
  thermalState: part({ pressure: text }),
  smart: list(part({ device: text, model: text, health: text })),
});

/** A guest of libvirt or XCP-ng, as the agent on its host reports it. */
export const virtualMachine = part({ runtimeState: text, hypervisor: text, vcpus: number });

export const agent = part({
  memory,
  loadAverage,
  uptimeSeconds: number,
  agentId: text,
  hostname: text,
  stale: flag,
  lastReportAt: time,
  cpuCount: number,
  osName: text,
  kernelVersion: text,
  disks,
  raid: list(
    part({
      device: text,
      level: text,
      state: text,
      totalDevices: number,
      activeDevices: number,
      spareDevices: number,
      failedDevices: number,
      devices: list(part({ device: text, state: text })),
      risk,
    }),
  ),
  unraid: part({ arrayStarted: flag, arrayState: text, risk }),
  sensors,
  ceph: part({
    fsid: text,
    healthStatus: text,
    health: part({ status: text, checks: dictionary(part({ message: text })) }),
    osdMap: part({ numOsds: number, numUp: number, numIn: number }),
    services: list(part({ type: text, running: number, total: number })),
  }),
  identityConflict: part({ firstSeen: time }),
  storageRisk: risk,
  packageUpdates: part({
    supported: flag,
    pendingCount: number,
    packages: list(part({ name: text, availableVersion: text })),
    checkedAt: time,
    rebootRequired: flag,
    error: text,
  }),
});
