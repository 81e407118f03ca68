import { SECOND } from "../../base/time.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { FINDINGS } from "../../pulse/monitoring/contexts.ts";
import { extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";

/** The write is made by then, and the writes behind it are waiting. */
const TIME_TO_NAME = 2 * SECOND;

export function isFindingWrite({ mode, path }: Capability): boolean {
  return mode !== "read" && /^\/api\/ai\/patrol\/(acknowledge|snooze|dismiss|resolve)$/.test(path);
}

/** Pulse answers only that it is done, so the name of the finding's resource is added where Pulse lists it. */
export function findingWrite(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    async run(args, call) {
      const answer = await callCapability(capability, args, call);
      const resourceName = answer.failed ? undefined : await nameOf(args.finding_id, call).catch(() => undefined);
      return resourceName ? extend(answer, { resourceName }) : answer;
    },
  });
}

async function nameOf(findingId: unknown, { pulse, signal }: Call): Promise<string | undefined> {
  const path = `${FINDINGS.path}?include_resolved=1`;
  const { value } = await pulse.http.read({ method: "GET", path }, { signal, timeout: TIME_TO_NAME });
  return FINDINGS.schema.parse(value).find(({ id }) => id === findingId)?.resource_name;
}
