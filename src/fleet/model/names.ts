// The rules by which what a person typed becomes one resource, wherever the candidates come from.
import { Failure } from "../../base/failure.ts";
import { distinct } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { isShown } from "./privacy.ts";
import type { Resource } from "./resource.ts";

export const MAX_CANDIDATES = 20;
const EVERYTHING =
  /^(?:(?:the|my|our) )?(?:all(?: resources)?|any|anything|everything|global|none|null|undefined|n a|(?:(?:whole|entire) )?(?:fleet|infrastructure))$/;

export interface Resolved {
  id: string;
  name: string | undefined;
}

/** Removes the spaces and quotes that come with a pasted name. */
export function tidy(given: string): string {
  return given
    .trim()
    .replace(/^(["'`])(.+)\1$/, "$2")
    .replace(/^[\u201c\u2018\u201e\u00ab](.+)[\u201d\u2019\u201c\u00bb]$/, "$1");
}

/** The 101 of "101", "VM 101", "ct#101" or "qemu/101". Such text never matches part of a name, such as win10-1015. */
export function vmidIn(text: string): string | undefined {
  return /^(?:(?:vmid|vm|ct|lxc|qemu)[ :#/=]{0,3}|#)?(\d{1,9})$/i.exec(text)?.[1];
}

/** What is typed for "no one resource". Such text never matches part of a name: "all" is not "firewall". */
export function meansEverything(text: string): boolean {
  return /^(?:[*%]+|\.\*)$/.test(text) || EVERYTHING.test(wordsOf(text).join(" "));
}

/** The words of a name, whatever its separators, case and accents. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Whether the text is the name but for separators and case, as "ERP db" is erp-db. */
export function isSpeltLike(name: string | undefined, text: string): boolean {
  const typed = wordsOf(text).join("");
  return typed !== "" && wordsOf(name ?? "").join("") === typed;
}

export function isNamed(name: string | undefined, text: string): boolean {
  return name?.toLowerCase() === text.toLowerCase();
}

/** Whether a name has the text in it. "erp db", "db erp" and "erpd" are all in erp-db-2, but "db" is not in build-box. */
export function nameContains(name: string | undefined, text: string): boolean {
  if (name === undefined || meansEverything(text)) return false;
  if (name.toLowerCase().includes(text.toLowerCase())) return true;
  const [words, typed] = [wordsOf(name), wordsOf(text)];
  if (typed.length === 0) return false;
  const runsFromAWord = words.some((_, index) => words.slice(index).join("").startsWith(typed.join("")));
  return runsFromAWord || typed.every((part) => words.some((word) => word.startsWith(part)));
}

/**
 * Pulse takes the name of a Proxmox cluster for its Ceph row, whose host names include it. The row's own ids have
 * Ceph's UUID in them.
 */
export function isClusterTakenForCeph({ id, name }: Resolved, text: string): boolean {
  return id.startsWith("ceph-") && !isNamed(name, text) && !/^ceph-[\da-f]{16}$|[\da-f]{8}-[\da-f]{4}-/i.test(text);
}

/** A local-only resource answers only to its id and its name, or a search would give away what a result withholds. */
export function hasVmid(resource: Resource, vmid: string | undefined): boolean {
  return vmid !== undefined && isShown(resource) && resource.links.proxmox.vmid === vmid;
}

/** A host also answers to its host names, with or without their domain. */
export function hasHostName(host: Resource, text: string): boolean {
  return isShown(host) && host.links.hostNames.some((name) => isNamed(name, text) || isNamed(name.split(".")[0], text));
}

/** This is never "not found", because some tools pass such text on to Pulse, which would take it for the Ceph row. */
export function connectionNeedsNode(text: string, nodes: Resolved[]): Failure {
  const message = `${quoted(text)} is a Proxmox cluster or connection, and this needs one resource. Call again with the id of one.`;
  const candidates = nodes.slice(0, MAX_CANDIDATES).map(({ id, name }) => ({ id, name }));
  return new Failure("ambiguous_resource", message, { details: { candidates } });
}

export function quoted(text: string): string {
  return JSON.stringify(clip(text, 80));
}

/** `nearest` are the resources whose names are most like the text. */
export function notFound(text: string, advice: string, nearest: Resolved[] = []): Failure {
  const names = distinct(nearest.map(({ name }) => name)).map(quoted);
  const hint = names.length > 0 ? `The nearest names are ${names.join(", ")}. ` : "";
  const message = meansEverything(text)
    ? `This needs one resource, and ${quoted(text)} names none. ${advice}`
    : `No resource has the id, name, host name or VMID ${quoted(text)}. ${hint}${advice}`;
  return new Failure("resource_not_found", message);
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
    ? ["resource_not_found", "is only part of a name or like one, and a write needs the whole"]
    : ["ambiguous_resource", "has a match, but Pulse did not show every resource that could be another"];
  return new Failure(code, `${quoted(text)} ${doubt}. If you mean the candidate, call again with its id.`, { details });
}
