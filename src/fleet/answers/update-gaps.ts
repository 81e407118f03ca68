// A resource that Pulse cannot check for updates is missing from a list of updates, and would read as up to date.

import { groupBy } from "../../base/lists.ts";
import type { Gap } from "../model/gaps.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { pendingPackageCount, pendingPackages, type UpdateDoubt, updateDoubtOf } from "../model/software.ts";
import { isGuest } from "../model/types.ts";
import { counted, namesOf } from "../present/figures.ts";
import type { Survey } from "../read/survey.ts";

const MAX_NAMES = 8;
const REASONS: Record<UpdateDoubt | "unnamed", string> = {
  failed: "The check for updates failed, so there may be some.",
  old: "The last check for updates is days old, so there may be more.",
  "no data": "Pulse has no data on updates for these, so they may not be up to date.",
  unnamed: "These have updates that Pulse counts but does not name, so they may need this package too.",
};

/** With `forPackage`, the question is who needs one package, and not who needs any update. */
export function noteUpdateGaps(survey: Survey, resources: Resource[], forPackage: boolean): void {
  const shown = resources.filter((resource) => isShown(resource) && !(forPackage && resource.type === "app-container"));
  for (const gap of updateGapsOf(shown, survey.now, forPackage)) survey.note(gap);
}

export function updateGapsOf(resources: Resource[], now: number, forPackage = false): Gap[] {
  const hasUnnamed = (resource: Resource): boolean =>
    forPackage && pendingPackageCount(resource) > pendingPackages(resource).length;
  const doubtOf = (resource: Resource): keyof typeof REASONS | undefined =>
    updateDoubtOf(resource, now) ?? (hasUnnamed(resource) ? "unnamed" : undefined);
  const gaps: Gap[] = [];
  for (const [doubt, some] of groupBy(resources, doubtOf)) {
    const hostsFirst = some.toSorted((a, b) => Number(a.type === "app-container") - Number(b.type === "app-container"));
    if (doubt)
      gaps.push({ source: "resources", code: "missing", what: namesOf(hostsFirst, MAX_NAMES), why: REASONS[doubt] });
  }
  const unseen = resources.filter((resource) => (isGuest(resource) && !resource.row.agent) || resource.type === "pod");
  if (unseen.length > 0) {
    const why = "Pulse knows no updates of pods, nor of what is inside a guest that lacks its agent.";
    gaps.push({ source: "resources", code: "missing", what: counted(unseen.length, "other resource"), why });
  }
  return gaps;
}
