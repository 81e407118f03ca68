import { Failure } from "../../base/failure.ts";
import type { Inventory } from "../model/inventory.ts";
import { isGuest } from "../model/types.ts";
import { workloadOf } from "../model/workloads.ts";
import { handleOf } from "../problems/causes.ts";
import { unraidCauseOf } from "../problems/platforms/arrays.ts";
import { releasedCausesOf } from "../problems/released-causes.ts";
import type { Survey } from "../read/survey.ts";
import { readScope } from "../resolve/scope.ts";
import { collect, type Judgement, outagesOfAlerts, problemsOfAlerts } from "./judge.ts";
import type { Problem } from "./problem.ts";

/** The problem that a handle, or a finding's id, stands for. Throws unless all of its alerts are known. */
export async function problemOfHandle(survey: Survey, given: string): Promise<Problem> {
  const judgement = await collect(survey, readScope(survey, undefined));
  const { alerts, scope } = judgement;
  const problem = findProblem(judgement, given, survey.now);
  const isFinding = problem?.symptoms.some(({ finding }) => finding);
  const wasAllRead = alerts?.whole && (scope.inventory.whole || (problem && isOfOneResource(problem, scope.inventory)));
  if (!wasAllRead && !isFinding) {
    const what = alerts?.whole ? "resources" : "alerts";
    const why = survey.whyUnread(what)?.why ?? "";
    throw new Failure("alerts_unavailable", `Nothing was changed, because not all ${what} could be read. ${why}`);
  }
  if (problem) return problem;
  const message = "No open alert has that handle; it may have ended. Take the `alert` of an item of get_attention.";
  throw new Failure("alert_not_found", message);
}

function findProblem(
  { problems, alerts, scope: { inventory } }: Judgement,
  given: string,
  now: number,
): Problem | undefined {
  const isHandle = (cause: string | undefined): boolean =>
    cause !== undefined && handleOf(cause) === given.toLowerCase();
  const open = alerts?.open ?? [];
  // What went down with its host has the host's handle, but in an event or a question about it, its own.
  const current = [...problems, ...outagesOfAlerts(open, inventory), ...problemsOfAlerts(open, inventory, now)];
  const found = current.find(
    ({ cause, symptoms }) => isHandle(cause) || symptoms.some(({ finding }) => finding?.id === given),
  );
  if (found) return found;

  // The handle is of a part of a problem, or from a release that grouped the alerts in another way.
  const ofHandle = current
    .flatMap(({ symptoms }) => symptoms)
    .filter(
      ({ alert, resource, ownCause }) => alert && [ownCause, ...releasedCausesOf(alert, resource)].some(isHandle),
    );
  const matching = open.filter((alert) => ofHandle.some((symptom) => symptom.alert === alert));
  const [first] = problemsOfAlerts(matching, inventory, now);
  return first && { ...first, alerts: matching };
}

/** The alerts of a host, a pool or a workload are spread over several resources, of which a cut inventory may lack some. */
function isOfOneResource({ resource }: Problem, inventory: Inventory): boolean {
  if (!resource) return false;
  if (resource.type === "app-container") return workloadOf(resource, inventory) === undefined;
  if (resource.type === "physical_disk") return unraidCauseOf(resource, inventory) === undefined;
  return isGuest(resource);
}
