import type { Resource } from "./resource.ts";

/** The part of an inventory that it takes to work out how resources belong together. The inventory builds on that work. */
export interface Lookup {
  readonly all: Resource[];
  get(id: string | undefined): Resource | undefined;
  named(name: string | undefined): Resource[];
}
