// The file of accepted problems, which docs/report.md describes. People edit it and keep it in git, so a change
// leaves their comments and layout alone, and every later release must still read it.

import { createScanner, findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import { Failure } from "../../base/failure.ts";
import type { KeptFile } from "../../base/kept-file.ts";
import { causeOf } from "../../base/kept-file.ts";
import { nearest, oneLine } from "../../base/text.ts";
import { CHECKS } from "../checks/catalogue.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";

export const HANDLE = /^alert-[\da-f]{12}$/;
export const WHOLE_FLEET = "all";
export const MAX_REASON = 500;
const MAX_ENTRIES = 5000;
const VERSION = 1;
const CHECK_IDS = CHECKS.map(({ id }) => id);
const NEW_FILE = `// The problems that you have accepted. Edit this file, or use pulse-mcp accept.
{
  "version": ${VERSION},
  "accepted": []
}
`;

/** One fault, and how bad it may be. */
export interface AcceptedFault {
  problem?: string | undefined;
  /** Only for the reader. */
  about?: string | undefined;
  severity?: Severity | undefined;
  /** For a local-only resource it is a seal of the count, which is withheld. */
  errors?: number | string | undefined;
}

/** It has either a `problem`, or a `check` and a `resource`. */
export interface Acceptance extends AcceptedFault {
  check?: string | undefined;
  resource?: string | undefined;
  reason: string;
  until?: string | undefined;
  /** The other faults that were a part of the problem. They are accepted only as that. */
  with?: AcceptedFault[] | undefined;
}

/** When it ends. A date alone means the end of that day in UTC, so that every machine reads it alike. */
export function endOf({ until }: Pick<Acceptance, "until">): number {
  if (until === undefined) return Number.POSITIVE_INFINITY;
  return Date.parse(until.length > "2030-01-31".length ? until : `${until}T23:59:59Z`);
}

/** Throws if the file cannot be read or has a mistake. */
export function readAcceptances(file: KeptFile): Acceptance[] {
  try {
    return parse(file.read()).entries;
  } catch (error) {
    throw unusable(error);
  }
}

/** Removes the entries that `isObsolete` chooses, and adds others at the top. Gives those that it removed. */
export async function changeAcceptances(
  file: KeptFile,
  added: Acceptance[],
  isObsolete: (entry: Acceptance) => boolean,
): Promise<Acceptance[]> {
  let removed: Acceptance[] = [];
  const edit = (text: string): string => {
    const { entries, list } = parse(text);
    removed = entries.filter(isObsolete);
    const obsolete = (list?.children ?? []).filter((_, index) => removed.includes(entries[index] as Acceptance));
    const edited = withEntries(obsolete.reduceRight(withoutEntry, text), added);
    // Nothing is written that could not be read again.
    parse(edited);
    return edited;
  };
  await file.change(edit).catch((error) => {
    throw unusable(error);
  });
  return removed;
}

function unusable(error: unknown): Failure {
  const cause = error instanceof Mistake ? `has a mistake in ${error.message}` : `cannot be used: ${causeOf(error)}`;
  return new Failure("accepted_file_unusable", `The file of accepted problems ${cause}.`);
}

/** Its message never quotes a value, since a model may read it. */
class Mistake extends Error {
  constructor(text: string, offset: number, what: string) {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    super(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${what}`);
  }
}

/** Says what a key takes, and gives its value in the usual form, or `undefined` if it is no such value. */
type Field = [takes: string, read: (value: unknown) => unknown];

const wordOf = (value: unknown): string => (typeof value === "string" ? value.trim().toLowerCase() : "");
const oneOf = (words: readonly string[]) => (value: unknown) => words.find((word) => word === wordOf(value));
const someText = (value: unknown): string | undefined => (typeof value === "string" && oneLine(value)) || undefined;
const aList = (value: unknown): unknown => (Array.isArray(value) ? value : undefined);

const OF_FILE: Record<string, Field> = {
  version: [
    `the number ${VERSION}. Upgrade pulse-mcp to read a later one`,
    (value) => (value === VERSION ? value : undefined),
  ],
  accepted: ["a list in [ ]", aList],
};
const OF_FAULT: Record<string, Field> = {
  problem: ["a handle such as alert-0123456789ab", (value) => HANDLE.exec(wordOf(value))?.[0]],
  about: ["text in quotes", (value) => (typeof value === "string" ? oneLine(value) : undefined)],
  severity: [`one of ${SEVERITIES.join(", ")}`, oneOf(SEVERITIES)],
  errors: ["a whole number, without quotes", readErrors],
};
const OF_ENTRY: Record<string, Field> = {
  ...OF_FAULT,
  check: ["the id of a check, such as backup.none", oneOf(CHECK_IDS)],
  resource: [`an id or a name in quotes, or "${WHOLE_FLEET}"`, someText],
  reason: ["text in quotes", someText],
  until: ['a date such as "2030-01-31", or a time with its zone such as "2030-01-31T22:00:00Z"', readUntil],
  with: ["a list in [ ]", aList],
};

function readErrors(value: unknown): unknown {
  const isCount = Number.isInteger(value) && Number(value) >= 0;
  return isCount || /^sealed-[\da-f]+$/.test(String(value)) ? value : undefined;
}

function readUntil(value: unknown): string | undefined {
  const until = wordOf(value).toUpperCase().replace(" ", "T");
  const [, date] = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d))?$/.exec(until) ?? [];
  // JavaScript would take 31 February for 3 March.
  return date && new Date(date).toJSON()?.startsWith(date) && endOf({ until }) > 0 ? until : undefined;
}

function parse(text: string): { entries: Acceptance[]; list?: Node | undefined } {
  const unreadable = text.search(/[\0\ufffd]/);
  if (unreadable >= 0) throw new Mistake(text, unreadable, "it is in another encoding. Save it as UTF-8");
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Mistake(text, errors[0].offset, whyNotJson(text.slice(errors[0].offset)));
  if (!root) return { entries: [] };

  readObject(text, root, OF_FILE, ["accepted"]);
  const list = findNodeAtLocation(root, ["accepted"]);
  const nodes = list?.children ?? [];
  const tooMany = nodes[MAX_ENTRIES];
  if (tooMany) throw new Mistake(text, tooMany.offset, `it has over ${MAX_ENTRIES} entries. Remove some`);
  return { list, entries: nodes.map((node) => readEntry(text, node)) };
}

function whyNotJson(rest: string): string {
  if (/^(<{7}|={7}|>{7})/.test(rest)) return "a conflict from git is still in it";
  if (rest.startsWith("#")) return "a comment begins with //, and not with #";
  if (/^['\u2018\u2019\u201c\u201d]/.test(rest)) return 'text goes in straight double quotes (")';
  return "it is not JSON here. Look for a missing comma, quote or bracket";
}

function readEntry(text: string, node: Node): Acceptance {
  const entry = readObject(text, node, OF_ENTRY, ["reason"]) as unknown as Acceptance;
  const { problem, check, resource } = entry;
  if (problem ? (check ?? resource) : !(check && resource))
    throw new Mistake(text, node.offset, 'an entry needs either "problem", or both "check" and "resource"');
  const others = findNodeAtLocation(node, ["with"])?.children;
  return { ...entry, with: others?.map((other) => readObject(text, other, OF_FAULT, ["problem"])) };
}

/** An unknown key is a mistake, since a misspelt `until` would otherwise accept a problem for ever. */
function readObject(text: string, node: Node, fields: Record<string, Field>, needed: string[]): object {
  if (node.type !== "object") throw new Mistake(text, node.offset, "an object in { } belongs here");
  const values = new Map<string, unknown>();
  const keys = Object.keys(fields);
  for (const { offset, children = [] } of node.children ?? []) {
    const [key, given] = children.map(getNodeValue);
    if (!keys.includes(key)) {
      const meant = nearest(key, keys);
      const advice = meant ? `The nearest is "${meant}"` : `The keys are ${keys.join(", ")}`;
      throw new Mistake(text, offset, `there is no such key. ${advice}`);
    }
    if (values.has(key)) throw new Mistake(text, offset, `"${key}" is given twice`);
    const [takes, read] = fields[key] as Field;
    const value = given === null ? undefined : read(given);
    if (value === undefined && given !== null) throw new Mistake(text, offset, `"${key}" takes ${takes}`);
    values.set(key, value);
  }
  const missing = needed.find((key) => values.get(key) === undefined);
  if (missing) throw new Mistake(text, node.offset, `"${missing}" is missing`);
  return Object.fromEntries(values);
}

/** Takes a comma with the entry, so that a file that was plain JSON still is. */
function withoutEntry(text: string, { offset, length, parent }: Node): string {
  const rest = withoutComma(text, offset + length);
  const before = /^[ \t]*[\r\n]/.test(rest) ? text.slice(0, offset).replace(/\r?\n[ \t]*$/, "") : text.slice(0, offset);
  const previous = parent?.children?.findLast((entry) => entry.offset < offset);
  const wasLast = rest === text.slice(offset + length);
  if (!wasLast || !previous) return before + rest;
  const end = previous.offset + previous.length;
  return before.slice(0, end) + withoutComma(before, end) + rest;
}

/** The text from `start` on, without the comma that comes next, if one does. */
function withoutComma(text: string, start: number): string {
  const scanner = createScanner(text, true);
  scanner.setPosition(start);
  scanner.scan();
  const next = scanner.getTokenOffset();
  return text[next] === "," ? text.slice(start, next) + text.slice(next + 1) : text.slice(start);
}

function withEntries(text: string, added: Acceptance[]): string {
  if (added.length === 0) return text;
  const { list } = parse(text);
  if (!list) return withEntries(text.trim() ? `${text.trimEnd()}\n${NEW_FILE}` : NEW_FILE, added);
  const lines = added.map((entry) => `\n${JSON.stringify(entry, null, 2)}`.replaceAll("\n", "\n    ")).join(",");
  const start = list.offset + 1;
  const ending = list.children?.length ? "," : text[start] === "]" ? "\n  " : "";
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  return text.slice(0, start) + `${lines}${ending}`.replaceAll("\n", lineEnd) + text.slice(start);
}
