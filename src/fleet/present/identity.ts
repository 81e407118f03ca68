// How a result names a resource. Every identity carries the mark by which `redact` knows whom a part is about.
import * as z from "zod";
import { unlessEmpty } from "../../base/lists.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import type { Subject } from "../model/inventory.ts";
import { ownerName } from "../model/platform-ids.ts";
import type { Privacy } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { ageOf } from "./figures.ts";
import { about, freeText, ifDisclosed, shorten } from "./redact.ts";

const MAX_ADDRESSES = 4;

export const Identity = z
  .object({
    id: z.string().optional().describe("Absent for something that Pulse does not list, such as a deleted container."),
    name: z.string().optional(),
    type: z.string().optional().describe("Pulse's type, such as vm or app-container."),
    status: z.string().optional().describe("Pulse's status: online, offline, warning or unknown."),
    host: z.string().optional().describe("The name of what it runs on or belongs to."),
    staleFor: z.string().optional().describe("The age of its readings, when they are old."),
    vmid: z.string().optional().describe("Only with --reveal-addresses."),
    addresses: z.array(z.string()).optional().describe("Only with --reveal-addresses."),
  })
  .meta({ id: "Resource" });
export type Identity = z.output<typeof Identity>;

export const Load = z.object({
  cpuPercent: z.number().optional(),
  memoryPercent: z.number().optional(),
  diskPercent: z.number().optional().describe("Of its fullest filesystem."),
});
export type Load = z.output<typeof Load>;

export function identityOf(resource: Resource, now: number): Identity {
  const { id, name, type, status, host, staleSince, row } = resource;
  const addresses = row.availability?.address ? [row.availability.address] : (row.identity?.ipAddresses ?? []);
  return {
    ...about(resource),
    id,
    name,
    type,
    status,
    host,
    staleFor: ageOf(staleSince, now),
    vmid: ifDisclosed("addresses", row.proxmox?.vmid),
    addresses: ifDisclosed("addresses", unlessEmpty(addresses.slice(0, MAX_ADDRESSES))),
  };
}

/** Names something that is not in the inventory. A platform's own id is left out, since no tool would take it. */
export function identityOfUnlisted({ id, name, type }: Subject, privacy: Privacy): Identity {
  return {
    ...about({ privacy }),
    id: id && isCanonicalId(id) ? id : undefined,
    name: name && freeText(shorten(ownerName(name), 100)),
    type,
  };
}

export function loadOf({ usage }: Resource): Load {
  return { cpuPercent: usage.cpu, memoryPercent: usage.memory, diskPercent: usage.disk };
}
