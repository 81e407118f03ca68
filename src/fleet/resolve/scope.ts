import type { Inventory, Subject } from "../resources/inventory.ts";
import { ownerName } from "../resources/platform-ids.ts";
import { readInventory } from "../resources/read.ts";
import type { Resource } from "../resources/resource.ts";
import type { Survey } from "../survey.ts";
import { lookUp } from "./look-up.ts";
import { isNamed } from "./names.ts";

/** What a question is about: the whole fleet, or one resource with its parts and what runs on it. */
export class Scope {
  constructor(
    readonly inventory: Inventory,
    /** Absent for the whole fleet. */
    readonly resource?: Resource | undefined,
  ) {}

  get resources(): Resource[] {
    return this.inventory.all.filter((resource) => this.includes(resource));
  }

  includes(resource: Resource | undefined): boolean {
    if (!this.resource) return true;
    return resource !== undefined && this.inventory.isWithin(resource, this.resource);
  }

  /** A record that leads to no resource still counts if it has the name that was asked about. */
  includesRecord({ resource, subject }: { resource: Resource | undefined; subject?: Subject | undefined }): boolean {
    if (this.includes(resource)) return true;
    return !resource && isNamed(this.resource?.name, ownerName(subject?.name ?? ""));
  }
}

/** The scope of the resource that `given` names, with its newest readings, or else of the whole fleet. */
export async function readScope(survey: Survey, given: string | undefined): Promise<Scope> {
  const inventory = await readInventory(survey);
  if (given === undefined) return new Scope(inventory);
  const resource = await lookUp(survey, given, { fresh: true, orUnread: true });
  return new Scope(inventory.including([resource]), resource);
}
