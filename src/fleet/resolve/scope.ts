import { dependenciesOfAll } from "../resources/dependencies.ts";
import { isUnlistedGroup } from "../resources/groups.ts";
import type { Inventory, Subject } from "../resources/inventory.ts";
import { ownerName } from "../resources/platform-ids.ts";
import { readInventory } from "../resources/read.ts";
import type { Resource } from "../resources/resource.ts";
import type { Survey } from "../survey.ts";
import { groupsNamed } from "./group-names.ts";
import { lookUp } from "./look-up.ts";
import { isNamed, meansEverything, tidy } from "./names.ts";

/** What a question is about: the whole fleet, or one resource or group with its parts and what runs on it. */
export class Scope {
  private knownDependencies: Map<string, Resource> | undefined;

  constructor(
    readonly inventory: Inventory,
    /** Absent for the whole fleet. */
    readonly resource?: Resource | undefined,
  ) {}

  get resources(): Resource[] {
    return this.inventory.all.filter((resource) => this.includes(resource));
  }

  /** What the scope needs in order to work, but does not include. */
  get dependencies(): Resource[] {
    return [...this.dependenciesById().values()];
  }

  includes(resource: Resource | undefined): boolean {
    if (!this.resource) return true;
    return resource !== undefined && this.inventory.isWithin(resource, this.resource);
  }

  /**
   * Whether a symptom or another record bears on the scope, as one about something that it depends on does. A record
   * that leads to no resource still counts if it has the name that was asked about.
   */
  includesRecord({ resource, subject }: { resource: Resource | undefined; subject?: Subject | undefined }): boolean {
    if (this.includes(resource)) return true;
    if (resource) return this.dependenciesById().has(resource.id);
    const names = [this.resource?.name, ...(this.resource?.links.hostNames ?? [])];
    return names.some((name) => isNamed(name, ownerName(subject?.name ?? "")));
  }

  private dependenciesById(): Map<string, Resource> {
    if (!this.knownDependencies) {
      const found = this.resource ? dependenciesOfAll(this.resources, this.inventory) : [];
      this.knownDependencies = new Map(found.map((each) => [each.id, each]));
    }
    return this.knownDependencies;
  }
}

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

async function scopeOfOne(survey: Survey, given: string, inventory: Inventory): Promise<Scope> {
  const resource = await lookUp(survey, given, { fresh: true, orUnread: true, orGroup: true });
  if (isUnlistedGroup(resource)) return new Scope(inventory, resource);
  const [namesake] = groupsNamed(tidy(given), inventory);
  if (namesake) survey.noteNotCovered(`A ${namesake.type} has the same name. To ask about that, give ${namesake.id}.`);
  return new Scope(inventory.including([resource]), resource);
}
