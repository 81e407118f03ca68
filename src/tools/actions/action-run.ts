import type { JsonObject } from "../../base/json.ts";
import { runOf } from "../../fleet/model/recent-actions.ts";
import { readAction } from "../../pulse/actions/action.ts";
import { outcomeOf } from "../../pulse/actions/outcome.ts";
import type { Call } from "../../runtime/tool.ts";

/** Corrects the time at which an action of this process ended, which is a guess if Pulse's answer was lost. */
export function noteEnd(audit: JsonObject, { pulse: { fleet } }: Call): void {
  const run = runOf(readAction(audit));
  if (!run || !fleet.actions.get(run.actionId)) return;
  const { execution } = outcomeOf(audit);
  if (execution === "not_run") fleet.actions.forget(run.actionId);
  else if (execution !== "not_started" && execution !== "running") fleet.actions.note(run);
}
