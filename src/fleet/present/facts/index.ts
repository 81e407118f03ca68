// The facts that matter for each type of resource. This is the allowlist: nothing else of a row is shown.

import * as z from "zod";
import { distinct } from "../../../base/lists.ts";
import { lockOf } from "../../model/locks.ts";
import { pbsJobsOf } from "../../model/pbs-jobs.ts";
import type { Resource } from "../../model/resource.ts";
import { kernelOf, pendingPackages, type UpdateDoubt, updateDoubtOf, updatesOf } from "../../model/software.ts";
import { hasDiskThatFills, hasOnlyAssignedMemory } from "../../model/usage.ts";
import { abridge, stamp } from "../figures.ts";
import { ifDisclosed } from "../redact.ts";
import { brief, lines, listed, number, text } from "./fields.ts";
import { StateFacts, stateFacts } from "./states.ts";
import { StorageFacts, storageFacts } from "./storage.ts";
import { WorkloadFacts, workloadFacts } from "./workloads.ts";

export const Facts = z.object({
  cores: number,
  memoryBytes: number.describe("The configured size, also of a stopped guest."),
  memoryFreeBytes: number,
  memoryUse: text.describe('"unknown" or "old", with the reason, where there is no present figure.'),
  diskBytes: number,
  diskFreeBytes: number,
  diskUse: text.describe('"unknown" where there is no figure, or "old", with the reason if Pulse has one.'),
  filesystems: z.array(z.union([z.object({ percent: z.number(), bytes: number, mount: text }), z.string()])).optional(),
  temperature: number.describe("In degrees Celsius."),
  uptimeSeconds: number,
  os: text,
  version: text.describe("Of its platform, such as Proxmox."),
  kernel: text,
  updates: text.describe("What is pending, or why that is not known."),
  packages: lines.describe("Those that have updates."),
  lastBackupAt: text,
  lock: text.describe("The lock that Proxmox holds on a guest."),
  tags: lines,
  raid: lines.describe("A line for each array."),
  ...StorageFacts.shape,
  jobs: lines.describe("A line for each job of a PBS."),
  ...WorkloadFacts.shape,
  ...StateFacts.shape,
});
export type Facts = z.output<typeof Facts>;

const UPDATE_DOUBTS: Record<UpdateDoubt, string> = {
  failed: "the check for updates failed",
  old: "the last check for updates is days old",
  "no data": "Pulse has no data on updates",
};

/** A resource's updates for a row of its own, where saying nothing would read as "up to date". */
export function updatesInWords(resource: Resource, now: number): string | undefined {
  const doubt = updateDoubtOf(resource, now);
  return distinct([updatesOf(resource), doubt && UPDATE_DOUBTS[doubt]]).join("; ") || undefined;
}

/** Whether it has a disk that could fill up, of which Pulse has no figure. */
export function isDiskUseUnknown({ row, usage }: Resource): boolean {
  return row.metrics?.disk !== undefined && hasDiskThatFills(row) && usage.disk === undefined;
}

/** No list is longer than `most`, and each has its worst first. */
export function factsOf(resource: Resource, most: number, now: number): Facts {
  return {
    ...sizeFacts(resource, most),
    ...systemFacts(resource, most, now),
    ...stateFacts(resource, most),
    ...storageFacts(resource, most),
    ...workloadFacts(resource, most),
  };
}

function sizeFacts(resource: Resource, most: number): Facts {
  const { row, memory, disk, filesystems, cores } = resource;
  const reason = brief(row.proxmox?.diskStatusReason);
  const ofOldFigure = reason?.startsWith("prev-") ? reason.replace("prev-", "old: ") : undefined;
  const eachFilesystem = filesystems.map(({ percent, total, mount }) => {
    return { percent, bytes: total, mount: ifDisclosed("paths", brief(mount)) };
  });
  return {
    cores,
    memoryBytes: resource.memoryBytes,
    memoryFreeBytes: memory?.free,
    memoryUse: whyNoMemoryUse(resource),
    ...(filesystems.length === 0 && {
      diskBytes: disk?.total ?? row.physicalDisk?.sizeBytes ?? row.metrics?.disk?.total,
      diskFreeBytes: disk?.free,
    }),
    diskUse: isDiskUseUnknown(resource) ? distinct(["unknown", reason]).join(": ") : ofOldFigure,
    filesystems: abridge(eachFilesystem, most),
  };
}

function whyNoMemoryUse({ row, oldMemory }: Resource): string | undefined {
  if (oldMemory)
    return `old: ${oldMemory.percent}% when it was last read${oldMemory.readAt ? `, at ${stamp(oldMemory.readAt)}` : ""}`;
  return hasOnlyAssignedMemory(row) ? "unknown: its hypervisor gives only what is assigned to it" : undefined;
}

function systemFacts(resource: Resource, most: number, now: number): Facts {
  const { row, temperature, uptime } = resource;
  const { proxmox, agent, pbs, pmg, truenas } = row;
  const arrays = (agent?.raid ?? []).map(({ device, level, state, devices }) => {
    const faulty = devices.filter((member) => member.state?.includes("faulty")).map((member) => member.device);
    return `${device} ${level}: ${state}${faulty.length > 0 ? `, with ${faulty.join(", ")} faulty` : ""}`;
  });
  const jobs = pbsJobsOf(row).map(
    ({ name, status = "no run seen", isRunning, isEnabled }) =>
      `${name}: ${status}${isRunning ? ", running now" : ""}${isEnabled ? "" : ", disabled"}`,
  );
  return {
    temperature,
    uptimeSeconds: uptime,
    os: brief(agent?.osName ?? proxmox?.osName),
    version: brief(proxmox?.pveVersion ?? pbs?.version ?? pmg?.version ?? truenas?.version),
    kernel: brief(kernelOf(resource)),
    updates: updatesInWords(resource, now),
    packages: listed(pendingPackages(resource), most, 60),
    lastBackupAt: stamp(proxmox?.lastBackup),
    lock: brief(lockOf(row)),
    tags: listed(row.tags, most, 40),
    raid: listed(arrays, most),
    jobs: listed(jobs, most),
  };
}
