import { asObjects, type JsonObject } from "../../base/json.ts";
import { parseTime } from "../../base/time.ts";
import { PREDATES_ACTION } from "../../fleet/model/recent-actions.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { byName } from "./by-name.ts";

export function getResourceContext(capability: Capability): Tool {
  const tool = byName(capability);
  return defineTool({
    ...tool,
    async run(args, call) {
      const answer = await tool.run(args, call, undefined);
      return predatesAction(answer.body, call) ? extend(answer, { notice: PREDATES_ACTION }) : answer;
    },
  });
}

/** Pulse stamps a context with the present time, even while its facts are from before a restart. */
function predatesAction({ canonicalId, contextSections }: JsonObject, { pulse }: Call): boolean {
  const facts = asObjects(contextSections).flatMap((section) => asObjects(section.facts));
  const readAt = parseTime(facts.find(({ label }) => label === "Last seen")?.value) ?? -Infinity;
  return pulse.fleet.actions.all.some(({ resourceId, endedAt }) => resourceId === canonicalId && readAt <= endedAt);
}
