import type { JsonObject } from "../../base/json.ts";
import { parseTime } from "../../base/time.ts";
import type { ActionRun } from "../../fleet/model/recent-actions.ts";
import { type Action, readAction, verbOf } from "../../pulse/actions/action.ts";
import { outcomeOf } from "../../pulse/actions/outcome.ts";
import type { Call } from "../../runtime/tool.ts";

/** What the fleet needs to know of an action, from Pulse's record of it. */
export function runOf({ id, request, createdAt, updatedAt }: Action): ActionRun | undefined {
  const endedAt = parseTime(updatedAt);
  if (!id || !request?.resourceId || endedAt === undefined) return undefined;
  const { resourceId, capabilityName } = request;
  return { actionId: id, resourceId, verb: verbOf(capabilityName), plannedAt: parseTime(createdAt), endedAt };
}

/** Corrects the time at which an action of this process ended, which is a guess if Pulse's answer was lost. */
export function noteEnd(audit: JsonObject, { pulse: { fleet } }: Call): void {
  const run = runOf(readAction(audit));
  if (!run || !fleet.actions.get(run.actionId)) return;
  const { execution } = outcomeOf(audit);
  if (execution === "not_run") fleet.actions.forget(run.actionId);
  else if (execution !== "not_started" && execution !== "running") fleet.actions.note(run);
}
