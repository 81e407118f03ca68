import * as z from "zod";
import { ORDERS, search, TRAITS } from "../../fleet/search.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId } from "./common.ts";

export const findResources = defineTool({
  ...INSIGHT,
  name: "find_resources",
  description:
    "Find or rank resources. Without sortBy, the unwell come first, each with why. Disk is the fullest filesystem.",
  input: z.object({
    query: z.string().optional().describe("Part of a name; or an id, host name or VMID."),
    type: z
      .string()
      .optional()
      .describe("Such as vm, lxc, container, guest, host, storage, disk, pod. Commas allow several."),
    status: z.string().optional().describe("online, offline, warning, unhealthy, unwell or stale."),
    parent: resourceId.optional().describe("What they run on or belong to."),
    tag: z.string().optional(),
    has: z.enum(TRAITS).optional(),
    sortBy: z.enum(ORDERS).optional().describe("Highest first; idle is lowest mean CPU."),
    period: z.string().optional().describe("Rank cpu, memory or idle by the mean over, say, 7d."),
    limit: z.int().min(0).optional(),
  }),
  async run(args, { pulse, signal }) {
    return { body: { ...(await search(await pulse.fleet.survey(signal), args)) } };
  },
});
