import { distinct } from "../../base/lists.ts";
import { isUnlistedGroup } from "../model/groups.ts";
import type { Inventory } from "../model/inventory.ts";
import { membersOf } from "../model/inventory.ts";
import { isNamed, meansEverything, tidy } from "../model/names.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isUnread } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { readInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";
import { groupsNamed, tagNamed } from "./group-names.ts";
import { lookUp } from "./look-up.ts";

/** The scope of the resource or group that `given` names, or else of the whole fleet. */
export async function readScope(survey: Survey, given: string | undefined): Promise<Scope> {
  const inventory = await readInventory(survey);
  if (given === undefined || meansWholeFleet(given, inventory)) return new Scope(inventory);
  return scopeOfOne(survey, given, inventory);
}

/** The same for an answer that cannot be about the whole fleet. */
export async function readScopeOfOne(survey: Survey, given: string): Promise<Scope> {
  return scopeOfOne(survey, given, await readInventory(survey));
}

/** A resource that is really called "all" still answers to its name. */
export function meansWholeFleet(given: string, inventory: Inventory): boolean {
  return meansEverything(tidy(given)) && inventory.named(tidy(given)).length === 0;
}

async function scopeOfOne(survey: Survey, given: string, earlier: Inventory): Promise<Scope> {
  const resource = await lookUp(survey, given, { fresh: true, orUnread: true, orGroup: true });
  // An inventory that lacks a new container still has the one that it replaced.
  const isOutdated = earlier.whole && resource.type === "app-container" && !earlier.get(resource.id);
  const inventory = isOutdated ? await readInventory(survey) : earlier;
  survey.disclosure.scopeId = resource.id;
  const namesake = groupAlsoMeant(tidy(given), resource, inventory);
  if (namesake) survey.noteNotCovered(`A ${namesake.type} has the same name. To ask about that, give ${namesake.id}.`);
  if (isUnlistedGroup(resource)) return new Scope(inventory, resource);
  if (!isShown(resource) && !isUnread(resource))
    survey.noteNotCovered("It is local-only, so the stores and the node that it depends on are left out.");
  return new Scope(inventory.including([resource]), resource);
}

/** A group with the name that was typed, if asking about it would cover more than `chosen`. */
function groupAlsoMeant(text: string, chosen: Resource, inventory: Inventory): Resource | undefined {
  const tag = isNamed(chosen.name, text) ? undefined : tagNamed(text, inventory);
  return distinct([...groupsNamed(text, inventory), tag]).find(
    (group) => group.id !== chosen.id && membersOf(group, inventory).some(({ id }) => id !== chosen.id),
  );
}
