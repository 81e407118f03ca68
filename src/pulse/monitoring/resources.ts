import * as z from "zod";
import { dictionary, list, number, part, type Read, text, time } from "./lenient.ts";
import { agent, virtualMachine } from "./rows/agent.ts";
import { availability } from "./rows/availability.ts";
import { ceph } from "./rows/ceph.ts";
import { docker } from "./rows/docker.ts";
import { kubernetes } from "./rows/kubernetes.ts";
import { pbs } from "./rows/pbs.ts";
import { pmg } from "./rows/pmg.ts";
import { proxmox } from "./rows/proxmox.ts";
import { physicalDisk, storage } from "./rows/storage.ts";
import { truenas } from "./rows/truenas.ts";
import { vmware } from "./rows/vmware.ts";

const amount = part({ percent: number, used: number, total: number });
/** In bytes a second. */
const rate = part({ value: number });
const memory = part({
  percent: number,
  used: number,
  total: number,
  observation: part({ state: text, observedAt: time }),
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
    sourceStatus: dictionary(part({ status: text, lastSeen: time, error: text })),
    metricsTarget: part({ resourceType: text, resourceId: text }),
    canonicalIdentity: part({ hostname: text, aliases: list(text), supersededIds: list(text) }),
    identity: part({ hostnames: list(text), ipAddresses: list(text) }),
    metrics: part({ cpu: amount, memory, disk: amount, netIn: rate, netOut: rate, diskRead: rate, diskWrite: rate }),
    incidents: list(part({ code: text, severity: text, summary: text, startedAt: time })),
    availability,
    availabilityChecks: list(availability),
    virtualMachine,
    ceph,
    pmg,
    truenas,
    vmware,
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
