import type { ResourceRow } from "../../pulse/monitoring/resources.ts";
import { NO_REASON } from "./rule.ts";

type Risk = NonNullable<ResourceRow["physicalDisk"]>["risk"];

/** One of the reasons that Pulse itself gives for a risk, as the facts of a rule that passes it on. */
export type Reason = { code: string; severity: string; message: string };

export function reasonsOf(risk: Risk): Reason[] {
  const { level = "healthy", reasons = [] } = risk ?? {};
  if (reasons.length === 0 && level !== "healthy")
    return [{ code: "", severity: level, message: `Pulse rates its risk as ${level}, and gives no reason` }];
  return reasons.map(({ code = "", severity = "warning", summary = NO_REASON }) => ({
    code,
    severity,
    message: summary,
  }));
}

/** Pulse makes a risk of a datastore that is nearly full, which is the same fault as its forecast. */
export function isAboutSpace({ code }: Reason): boolean {
  return code === "capacity_runway_low";
}
