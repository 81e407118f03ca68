// The rules by which what a person typed becomes one resource, wherever the candidates come from.
import { Failure } from "../../base/failure.ts";
import { clip } from "../../base/text.ts";
import type { Resource } from "../resources/resource.ts";

export const MAX_CANDIDATES = 20;

export interface Resolved {
  id: string;
  name: string | undefined;
}

/** Removes the spaces and quotes that come with a pasted name. */
export function tidy(given: string): string {
  return given.trim().replace(/^(["'`])(.+)\1$/, "$2");
}

/** The 101 of "101", "VM 101" or "ct#101". Such text never matches part of a name: 101 is not win10-1015. */
export function vmidIn(text: string): string | undefined {
  return /^(?:(?:vmid|vm|ct|lxc)[ :#]{0,3})?(\d{1,9})$/i.exec(text)?.[1];
}

export function isNamed(name: string | undefined, text: string): boolean {
  return name?.toLowerCase() === text.toLowerCase();
}

export function nameContains(name: string | undefined, text: string): boolean {
  return name?.toLowerCase().includes(text.toLowerCase()) ?? false;
}

/** A host also answers to its host names, with or without their domain. */
export function hasHostName({ links }: Resource, text: string): boolean {
  return links.hostNames.some((name) => isNamed(name, text) || isNamed(name.split(".")[0], text));
}

function quoted(text: string): string {
  return JSON.stringify(clip(text, 80));
}

export function notFound(text: string, advice: string): Failure {
  return new Failure(
    "resource_not_found",
    `No resource has the id, name, host name or VMID ${quoted(text)}. ${advice}`,
  );
}

/**
 * The error for matches that do not settle which resource is meant. `candidates` are the first of `total` matches,
 * and `partly` says that their names only contain the text.
 */
export function undecided(text: string, total: number, candidates: object[], partly: boolean): Failure {
  const details = { candidates };
  if (total > 1)
    return new Failure(
      "ambiguous_resource",
      `${total} resources match ${quoted(text)}. Call again with the id of one.`,
      {
        details,
      },
    );
  const [code, doubt]: ["resource_not_found" | "ambiguous_resource", string] = partly
    ? ["resource_not_found", "is only part of a name, and a write needs the whole"]
    : ["ambiguous_resource", "has a match, but Pulse did not show every resource that could be another"];
  return new Failure(code, `${quoted(text)} ${doubt}. If you mean the candidate, call again with its id.`, { details });
}
