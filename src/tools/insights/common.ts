import * as z from "zod";

/** Every list is worst first, so a small first page answers the question. */
const PAGE_BYTES = 5900;

/** What the tools that read the whole fleet have in common. */
export const INSIGHT = { buildsOn: ["get_fleet_context"], risk: "read" as const, pageBytes: PAGE_BYTES };

export const resourceId = z.string().trim().min(1).describe("Id, name, host name or VMID.");
export const since = z.string().optional().describe("Such as 24h (default), 7d, or a time with its zone.");
