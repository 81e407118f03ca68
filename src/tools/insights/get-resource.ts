import { getResource, MAX_RESOURCE_BYTES, ResourceInput, ResourceResult } from "../../fleet/answers/get-resource.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const getResourceTool = defineTool({
  ...INSIGHT,
  name: "get_resource",
  description:
    "Health and details of one VM, container, host, cluster or disk: why it is unwell, its facts (SMART, ZFS, Ceph, jobs, replicas, image, filesystems, updates), memory promised to guests on each node, children, operator state, and who was notified.",
  buildsOn: ["get_resource_context"],
  // The answer shortens its lists to fit. It is paged only if the names alone are too long.
  pageBytes: MAX_RESOURCE_BYTES,
  input: ResourceInput,
  output: ResourceResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getResource(survey, args)) };
  },
});
