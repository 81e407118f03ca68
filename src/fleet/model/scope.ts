import { byId } from "../../base/lists.ts";
import { dependenciesOfAll } from "./dependencies.ts";
import type { Inventory, Subject } from "./inventory.ts";
import { isNamed } from "./names.ts";
import { ownerName } from "./platform-ids.ts";
import { isShown } from "./privacy.ts";
import type { Resource } from "./resource.ts";

/** What a question is about: the whole fleet, or one resource or group with its parts and what runs on it. */
export class Scope {
  private known: { among: Resource[]; resources: Resource[] } | undefined;
  private knownDependencies: Map<string, Resource> | undefined;

  constructor(
    readonly inventory: Inventory,
    /** Absent for the whole fleet. */
    readonly resource?: Resource | undefined,
  ) {}

  get resources(): Resource[] {
    // The inventory has a new list whenever it has adopted a fresher reading.
    const among = this.inventory.all;
    if (this.known?.among !== among) this.known = { among, resources: among.filter((each) => this.includes(each)) };
    return this.known.resources;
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
      // The stores and the node that a local-only resource depends on would say where it runs. Its checks do not.
      const told =
        this.resource && !isShown(this.resource) ? found.filter(({ type }) => type === "network-endpoint") : found;
      this.knownDependencies = byId(told);
    }
    return this.knownDependencies;
  }
}
