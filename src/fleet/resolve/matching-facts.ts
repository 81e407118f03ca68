// What a search finds besides names: packages, images, projects, versions and, if they may be shown, addresses and serials.
import { distinct } from "../../base/lists.ts";
import { composeProjectOf } from "../model/groups.ts";
import { vmidIn } from "../model/names.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { imagesOf, kernelOf, pendingPackages, proxmoxVersionOf } from "../model/software.ts";
import { type Disclosure, redact } from "../present/redact.ts";

interface FactKind {
  label: string;
  /** What else a query may call it, as the "pve" of "pve 8.3". */
  otherWords: string[];
  valuesOf(resource: Resource): (string | undefined)[];
  needsAddresses?: true;
}

export interface Fact {
  label: string;
  value: string;
}

const PACKAGE: FactKind = {
  label: "package",
  otherWords: ["packages", "update", "updates", "upgrade", "fix", "fixes", "patch", "patches", "security", "the"],
  valuesOf: pendingPackages,
};
const IMAGE: FactKind = { label: "image", otherWords: [], valuesOf: imagesOf };
const KINDS: FactKind[] = [
  PACKAGE,
  IMAGE,
  { label: "project", otherWords: ["compose", "stack"], valuesOf: (resource) => [composeProjectOf(resource)] },
  { label: "Proxmox", otherWords: ["pve", "ve", "version"], valuesOf: (resource) => [proxmoxVersionOf(resource)] },
  { label: "kernel", otherWords: ["linux", "version"], valuesOf: (resource) => [kernelOf(resource)] },
  {
    label: "address",
    otherWords: ["ip"],
    valuesOf: ({ row }) => [row.availability?.address, ...(row.identity?.ipAddresses ?? [])],
    needsAddresses: true,
  },
  { label: "serial", otherWords: ["number"], valuesOf: ({ row }) => [row.physicalDisk?.serial], needsAddresses: true },
];

/** A shorter word is in too many packages and images to mean any of them, unless it is a whole name, as "jq" is. */
const SHORTEST_PART = 3;
/** A shorter number is a VMID, and no serial number or version. */
const LONGEST_VMID = 6;
const NAME_AND_VERSION = /^\d*[a-z][\w+.-]+(?: v?\d\S*)?$/;

/** The facts that fit the text, for each resource that has any. A local-only resource has none. */
export function matchingFacts(pool: Resource[], text: string, disclosure: Disclosure): Map<Resource, Fact[]> {
  const found = new Map<Resource, Fact[]>();
  if (isVmid(text)) return found;
  for (const kind of KINDS.filter(({ needsAddresses }) => !needsAddresses || disclosure.addresses)) {
    const phrases = phrasesToFind(text, kind);
    const fits = (value: string): boolean =>
      phrases.some((words) => words.every((word) => holds(value.toLowerCase(), word)));
    for (const resource of pool.filter(isShown)) {
      // An image's name can begin with its registry's address, which a search must not confirm.
      const values = distinct(kind.valuesOf(resource)).filter(
        (value) => fits(value) && fits(redact(value, disclosure)),
      );
      const facts = values.map((value) => ({ label: kind.label, value }));
      if (facts.length > 0) found.set(resource, [...(found.get(resource) ?? []), ...facts]);
    }
  }
  return found;
}

function isVmid(text: string): boolean {
  return (vmidIn(text)?.length ?? Infinity) <= LONGEST_VMID;
}

/** Versions, addresses and serial numbers all have digits. */
export function mayBeNumberedFact(text: string): boolean {
  return /\d/.test(text) && !isVmid(text);
}

/**
 * Whether a search may be for a package, given what it has found. A text that no name fits may be one that no host is
 * known to need, and an image such as nginx has a package of the same name.
 */
export function mayBePackage(text: string, hits: Resource[], facts: Map<Resource, Fact[]>): boolean {
  const has = (hit: Resource, kind: FactKind): boolean =>
    (facts.get(hit) ?? []).some(({ label }) => label === kind.label);
  if (hits.some((hit) => has(hit, PACKAGE))) return true;
  const looksLikeOne = phrasesToFind(text, PACKAGE).some((words) => NAME_AND_VERSION.test(words.join(" ")));
  return looksLikeOne && hits.every((hit) => has(hit, IMAGE));
}

/** The text may be a list, such as "openssl, sudo", of which a fact need fit only one. */
function phrasesToFind(text: string, kind: FactKind): string[][] {
  const phrases = text.split(/,| (?:or|and) /i).map((phrase) => wordsToFind(phrase.trim(), kind));
  return phrases.filter((words) => words.length > 0);
}

/** The words of the text but those that only say which kind of fact is meant. */
function wordsToFind(text: string, { label, otherWords }: FactKind): string[] {
  const kindWords = [label.toLowerCase(), ...otherWords];
  const words = text.toLowerCase().replace(/^(\w+)[:=]/, (whole, first) => (kindWords.includes(first) ? "" : whole));
  return words.split(/\s+/).filter((word) => word && !kindWords.includes(word));
}

/** A number must match whole parts from the start: "8.3" is in 8.3.2, but not in 6.8.3 or 8.30. */
function holds(value: string, word: string): boolean {
  if (!/^\d/.test(word) && word.length < SHORTEST_PART) return value.split(/[\s:]/)[0] === word;
  for (let at = value.indexOf(word); at >= 0; at = value.indexOf(word, at + 1)) {
    const beginsInNumber = /^\d/.test(word) && /[\d.]/.test(value.charAt(at - 1));
    const endsInNumber = /\d$/.test(word) && /\d/.test(value.charAt(at + word.length));
    if (!beginsInNumber && !endsInNumber) return true;
  }
  return false;
}
