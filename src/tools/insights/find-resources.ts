import { findResources, SearchInput, SearchResult } from "../../fleet/answers/find-resources.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const findResourcesTool = defineTool({
  ...INSIGHT,
  name: "find_resources",
  description:
    "List or rank Proxmox VMs, LXC and Docker containers, Kubernetes pods, hosts and storage: running, stopped, with updates, or using most CPU or memory. Without sortBy, the unwell come first, each with why. Disk is the fullest filesystem.",
  input: SearchInput,
  output: SearchResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => findResources(survey, args)) };
  },
});
