import { PREDATES_ACTION, predates } from "../recent-actions.ts";
import { shorten } from "../redact.ts";
import type { Scope } from "../resolve/scope.ts";
import type { Survey } from "../survey.ts";

/** Notes each resource in the scope whose row is older than an action of this process. */
export function noteOutdated(survey: Survey, scope: Scope): void {
  for (const run of survey.reads.actions.all) {
    const resource = scope.inventory.get(run.resourceId);
    if (resource && scope.includes(resource) && predates(resource, run))
      survey.note(shorten(resource.name, 60), PREDATES_ACTION);
  }
}
