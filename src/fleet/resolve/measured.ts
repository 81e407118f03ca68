// Whose metrics a question is about.
import { isGroup } from "../model/groups.ts";
import { membersOf } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { readInventory, readResource, requireInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";
import { needsMember } from "./group-names.ts";
import { lookUp } from "./look-up.ts";

/** The resource that `given` names. A group that Pulse keeps no metrics of is refused, with its members. */
export async function lookUpMeasured(survey: Survey, given: string): Promise<Resource> {
  const resource = await lookUp(survey, given, { fresh: true });
  if (!isGroup(resource) || resource.row.metricsTarget) return resource;
  const inventory = await readInventory(survey);
  if (membersOf(resource, inventory).length === 0) return resource;
  throw needsMember(resource, inventory, survey.now);
}

/** What a resource shares its load with, as it is now. For a pod that is its node, and not its parent, the cluster. */
export async function readHostOf(survey: Survey, resource: Resource): Promise<Resource | undefined> {
  const id = resource.type === "pod" ? (await requireInventory(survey)).hostOf(resource)?.id : resource.links.parentId;
  return id === undefined ? undefined : readResource(survey, id);
}
