import type { Resource } from "./resource.ts";

/** Gives a resource's key in an index, or its several keys. It leaves out a resource that it gives none. */
export type KeyOf = (resource: Resource) => string | undefined | (string | undefined)[];

/** The part of an inventory that it takes to work out how resources belong together. The inventory builds on that work. */
export interface Lookup {
  readonly all: Resource[];
  get(id: string | undefined): Resource | undefined;
  having(keyOf: KeyOf, key: string | undefined): Resource[];
  named(name: string | undefined): Resource[];
}
