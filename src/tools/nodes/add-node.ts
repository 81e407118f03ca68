import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { fromManifest } from "../from-manifest.ts";
import { writeToNode } from "./node-write.ts";

export function addNode(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    run: (args, call) => writeToNode(capability, args, args.name, call),
  });
}
