// The filters of a search that need no judgement of health.
import { listedWords } from "../../base/text.ts";
import type { MutedIds } from "../model/alert-settings.ts";
import { sharesStore } from "../model/dependencies.ts";
import { tagsOf } from "../model/groups.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { updatesOf } from "../model/software.ts";
import { restartsOf } from "../present/facts/workloads.ts";
import type { Survey } from "../read/survey.ts";
import { tagIn } from "../resolve/group-names.ts";
import { lookUp } from "../resolve/look-up.ts";
import { meansWholeFleet } from "../resolve/scope.ts";
import { typesIn } from "../resolve/words.ts";

export const TRAITS = ["updates", "muted", "restarts"] as const;

interface Asked {
  type?: string | undefined;
  parent?: string | undefined;
  tag?: string | undefined;
  has?: (typeof TRAITS)[number] | undefined;
}

export async function filterOfTypeAndParent(
  survey: Survey,
  inventory: Inventory,
  { type, parent }: Asked,
): Promise<(resource: Resource) => boolean> {
  const typesInFleet = inventory.all.map((resource) => resource.type);
  const types = typesIn(type ?? "", typesInFleet);
  const hasParent = parent !== undefined && !meansWholeFleet(parent, inventory);
  const owner = hasParent ? await lookUp(survey, parent, { orGroup: true }) : undefined;
  const isOfType = (resource: Resource): boolean => types.length === 0 || types.includes(resource.type);
  if (!owner) return isOfType;
  if (!inventory.all.filter(isOfType).every(isShown))
    survey.noteNotCovered("parent leaves out local-only resources, wherever they are.");
  // As in every other read, a tag on a host stands for what runs on that host too.
  const belongs = (resource: Resource): boolean =>
    owner.type === "tag"
      ? inventory.isWithin(resource, owner)
      : inventory.isChild(resource, owner) || sharesStore(owner, resource);
  return (resource) => isOfType(resource) && isShown(resource) && belongs(resource);
}

export function hasTrait(resource: Resource, { has }: Asked, mutedIds: MutedIds | undefined): boolean {
  if (!has) return true;
  if (has === "muted") return mutedIds?.has(resource.id) ?? false;
  return isShown(resource) && (has === "updates" ? updatesOf(resource) : restartsOf(resource)) !== undefined;
}

/** The text may be one tag with a space in it, or a list of tags. */
export function hasTag(resource: Resource, { tag }: Asked): boolean {
  if (!tag) return true;
  const wanted = [(tagIn(tag) ?? tag).trim().toLowerCase(), ...listedWords(tag)];
  return tagsOf(resource).some((each) => wanted.includes(each));
}
