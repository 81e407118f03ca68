import { asObjects, type JsonObject } from "../../base/json.ts";
import { parseTime } from "../../base/time.ts";
import { PREDATES_ACTION } from "../../fleet/model/recent-actions.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { type Call, defineTool, type Tool } from "../../runtime/tool.ts";
import { COUNTS_ALERTS, describeAlerts, readAlertCounts } from "./alerts.ts";
import { byName } from "./by-name.ts";

export function getResourceContext(capability: Capability): Tool {
  const tool = byName(capability);
  return defineTool({
    ...tool,
    description: `${tool.description} ${COUNTS_ALERTS}`,
    async run(args, call) {
      const [answer, counts] = await Promise.all([tool.run(args, call, undefined), readAlertCounts(call)]);
      if (answer.failed) return answer;
      const alerts = describeAlerts(counts.byResource?.get(String(answer.body.canonicalId)), counts, call);
      return extend(answer, { alerts, ...(predatesAction(answer.body, call) && { notice: PREDATES_ACTION }) });
    },
  });
}

/** Pulse stamps a context with the present time, even while its facts are from before a restart. */
function predatesAction({ canonicalId, contextSections }: JsonObject, { pulse }: Call): boolean {
  const facts = asObjects(contextSections).flatMap((section) => asObjects(section.facts));
  const readAt = parseTime(facts.find(({ label }) => label === "Last seen")?.value) ?? -Infinity;
  return pulse.fleet.actions.all.some(({ resourceId, endedAt }) => resourceId === canonicalId && readAt <= endedAt);
}
