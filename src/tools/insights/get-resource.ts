import * as z from "zod";
import { MAX_PORTRAIT_BYTES, portrait } from "../../fleet/portrait.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, resourceId } from "./common.ts";

export const getResource = defineTool({
  ...INSIGHT,
  name: "get_resource",
  description:
    "One resource in brief: why it is unwell, its facts (SMART, ZFS, Ceph, jobs, replicas, image, filesystems, updates), host, children, consumers, operator state, and whether anyone was notified.",
  buildsOn: ["get_resource_context"],
  // The portrait shortens its lists to fit, but not names.
  pageBytes: MAX_PORTRAIT_BYTES,
  input: z.object({ resourceId }),
  async run(args, { pulse, signal }) {
    return { body: await portrait(await pulse.fleet.survey(signal), args.resourceId) };
  },
});
