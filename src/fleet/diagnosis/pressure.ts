// The load average and the swap in use. Pulse keeps no history of either, so they speak only of the present moment.

import { round } from "../../base/numbers.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { TIGHT } from "../model/limits.ts";
import type { Resource } from "../model/resource.ts";
import { isHost } from "../model/types.ts";
import { type Cause, type Findings, STRENGTH } from "./cause.ts";

/** With this load average for each core, a third of the work is waiting. */
const QUEUEING = 1.5;
/** Linux swaps out idle pages even with memory to spare, so only this share of the swap, or of the memory, counts. */
const [MUCH_OF_SWAP, MUCH_OF_MEMORY] = [0.5, 0.1];

export function findLoadAverage(resource: Resource): Findings {
  const { agent, proxmox, docker } = resource.row;
  const [lastMinute, lastFiveMinutes = lastMinute] =
    [agent, proxmox, docker].find((each) => each?.loadAverage.length)?.loadAverage ?? [];
  // An agent inside an LXC container sees the load of the whole node.
  const hasOwnKernel = isHost(resource) || resource.type === "vm";
  const { name, cores } = resource;
  if (!lastFiveMinutes || !cores || !hasOwnKernel || lastFiveMinutes < QUEUEING * cores) return { causes: [] };
  const message = `The load average of ${name} is now ${round(lastFiveMinutes)}, on ${cores} ${cores === 1 ? "core" : "cores"}: work is waiting for its CPU or its disks.`;
  return { causes: [presentCause(resource, message)] };
}

export function findSwapping(resource: Resource): Findings {
  const { agent, proxmox, docker } = resource.row;
  const { swapUsed = 0, swapTotal } =
    [agent?.memory, proxmox?.memory, proxmox, docker?.memory].find((each) => each?.swapTotal) ?? {};
  const isMuch =
    swapTotal && swapUsed >= Math.min(MUCH_OF_SWAP * swapTotal, MUCH_OF_MEMORY * (resource.memoryBytes ?? Infinity));
  if (!isMuch) return { causes: [] };
  const { memory } = resource.usage;
  const inUse = `${resource.name} now has ${sizeInWords(swapUsed)} of its ${sizeInWords(swapTotal)} of swap in use`;
  if (memory === undefined || memory < TIGHT)
    return { causes: [], remarks: [`${inUse}, which may be left from an earlier shortage.`] };
  return { causes: [presentCause(resource, `${inUse}, and ${round(memory, 0)}% of its memory.`)] };
}

function presentCause(resource: Resource, message: string): Cause {
  const kind = isHost(resource) ? "host_load" : "own_limit";
  return { kind, resource, period: undefined, strength: STRENGTH.squeezed, message };
}
