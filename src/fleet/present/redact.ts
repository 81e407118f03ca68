// The one place that decides what may leave. An answer is built in full, with marks that say whom each part is
// about, and `redact` then goes over it once.

import { isObject, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Privacy } from "../model/privacy.ts";
import { strictestOf } from "../model/privacy.ts";

/** What the reader of an answer may see. By default, none of these. */
export interface Disclosure {
  addresses: boolean;
  paths: boolean;
  localOnly: boolean;
  /** The id of the resource or group that the answer is about, unless that is the whole fleet. */
  scopeId?: string | undefined;
  /** The reader of the report or of a view, to whom the names of tools and fields mean nothing. */
  isPerson?: boolean;
}

export const NOTICES = {
  "local-only": "Pulse marks this resource local-only, so its details are withheld.",
  "in-doubt": "Details are withheld, because it may be a local-only resource.",
};

/** The fields that stay in a part of an answer that is about a local-only resource. All others are removed. */
const PUBLIC_FIELDS = new Set([
  ...["id", "name", "type", "status", "inInventory", "resource", "resourceId", "resourceName", "on"],
  ...["severity", "state", "alert", "count", "problem", "what", "at", "since", "began", "ended", "flaps"],
  ...["change", "firstSeen", "lastSeen"],
  ...["asOf", "coverage", "unchecked", "notCovered", "total", "bySeverity", "alerts", "changes", "items", "problems"],
]);

/** In an answer about a host, these would say which local-only resource is on that host. */
const IDENTIFYING_FIELDS = new Set([
  "id",
  "name",
  "resourceId",
  "resourceName",
  "on",
  "alert",
  "at",
  "since",
  "began",
  "ended",
]);
const UNNAMED = "It is local-only, or may be, so it is not named here. An answer about the whole fleet names it.";

/** Names pass as Pulse wrote them, even one that looks like an address. Every other text is masked. */
const NAME_FIELDS = new Set([
  ...["id", "resourceId", "hostId", "findingId"],
  ...["name", "names", "resourceName", "on", "host", "parent", "guests", "consumers", "store"],
]);

const URL_IN_TEXT = /\b[a-z]{2,8}:\/\/[^\s"')]*/gi;
const IPV4 = /\b\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?\b/g;
const MAYBE_IPV6 = /(?<!\w)[\da-f]{0,4}(?::[\da-f]{0,4}){2,8}(?:(?:\.\d{1,3}){3})?(?!\w)/gi;
/** The last two parts of an IPv4 address, the last of an IPv6 or MAC address, or the first of a URL's host name. */
const END_OF_ADDRESS =
  /(?<=\d\.\d{1,3}\.)\d{1,3}\.\d{1,3}|(?<=:[\da-f]{0,4}:)[\da-f]{1,4}(?![\da-f:.])|(?<=:\/\/)[a-z][\w-]*(?=\.[^@]*$)/i;
const MAC = /\b[\da-f]{2}(?:[:-][\da-f]{2}){5}\b/gi;
/** A name under /dev is left alone, since it says which disk to pull. So is one of Pulse's own routes. */
const PATH = /(?:(?<=^|[\s('"`[=:,])\/(?!dev\/|api\/|\s)|\b[a-z]:\\|\\\\)[^\s)'"`\],;]*/gi;
const MAX_TEXT = 400;
/** A notice joins several sentences of the adapter's own, of which none may be lost. */
const MAX_NOTICE = 1000;

const MARK = Symbol("whom a part of an answer is about");

/** A resource, or something like a problem that has one. */
interface Marked {
  privacy: Privacy;
  id?: string | undefined;
  resource?: { id: string } | undefined;
}

interface Mark {
  privacy: Privacy;
  id: string | undefined;
  instead(notice: string): JsonObject;
}

/**
 * Spread this into a part of an answer to say whom it is about. If that subject is local-only, the part keeps only
 * its public fields, and gains those that `instead` gives. A part whose `resource` is marked needs no mark of its own.
 */
export function about(subject: Marked, instead: Mark["instead"] = () => ({})): object {
  return { [MARK]: { privacy: subject.privacy, id: subject.resource?.id ?? subject.id, instead } };
}

/** A value that depends on the reader. Until `redact` has chosen, it reads as what everyone may see. */
class Guarded {
  constructor(readonly choose: (disclosure: Disclosure) => unknown) {}

  toJSON(): unknown {
    return this.choose({ addresses: false, paths: false, localOnly: false });
  }

  toString(): string {
    return String(this.toJSON() ?? "");
  }
}

/** A value that is shown only to a reader who may see addresses, or paths. Others get `otherwise`. */
export function ifDisclosed<Value>(kind: "addresses" | "paths", value: Value, otherwise?: Value): Value {
  if (value === undefined) return otherwise as Value;
  return new Guarded((disclosure) => (disclosure[kind] ? value : otherwise)) as Value;
}

/** Text that `redact` will choose. Put it into an answer as it is, or through `combine` or `shorten`: it has no string's methods. */
function guardedText(choose: (disclosure: Disclosure) => string | undefined): string {
  return new Guarded(choose) as unknown as string;
}

/** A sentence that names a tool, an argument or a field. A person gets `toPerson` instead, or else nothing. */
export function toModel(sentence: string, toPerson = ""): string {
  return guardedText((disclosure) => mask(disclosure.isPerson ? toPerson : sentence, disclosure));
}

/** Makes one text of several, of which some may depend on the reader. */
export function combine(texts: string[], join: (texts: string[]) => string): string {
  if (texts.every((text) => typeof text === "string")) return join(texts);
  return guardedText((disclosure) => join(redact(texts, disclosure).filter(Boolean)) || undefined);
}

/**
 * A name that is no resource's, such as a connection's, so that it must be masked after all. Where it is an address, a
 * person is shown how that ends, in order to tell it from its neighbours.
 */
export function freeText(text: string): string {
  return guardedText((disclosure) => {
    const masked = mask(text, disclosure);
    const ending = disclosure.isPerson && masked !== text ? END_OF_ADDRESS.exec(text)?.[0] : undefined;
    return ending ? masked.replace("[address]", `[address …${ending}]`) : masked;
  });
}

/** For text that says nothing once it is masked. It is then left out, or `otherwise` stands in its place. */
export function unlessMasked(text: string, otherwise?: string): string {
  return guardedText((disclosure) => (mask(text, disclosure) === text ? text : otherwise));
}

/** Shortens text without leaving the first half of an address, which masking would no longer recognise. */
export function shorten(text: string, length: number): string {
  if (typeof text !== "string") return combine([text], ([chosen = ""]) => shorten(chosen, length));
  if (text.length <= length) return text;
  return clip(text, length).replace(/(?<![\da-f.:-])[\da-f]{0,4}[.:-][\da-f.:-]{0,45}\u2026$/i, "…");
}

/** A copy of `answer` with only what its reader may see. */
export function redact<Answer>(answer: Answer, disclosure: Disclosure): Answer {
  return redactValue(answer, "", disclosure) as Answer;
}

function redactValue(value: unknown, field: string, disclosure: Disclosure): unknown {
  if (value instanceof Guarded) return value.choose(disclosure);
  if (typeof value === "string") {
    if (NAME_FIELDS.has(field)) return value;
    return mask(value, disclosure, field === "notice" ? MAX_NOTICE : MAX_TEXT);
  }
  if (Array.isArray(value)) return value.map((item) => redactValue(item, field, disclosure));
  if (!isObject(value)) return value;
  const allowed = disclosure.localOnly ? value : withoutDetails(value, disclosure);
  const fields = Object.entries(allowed).map(([name, item]) => [name, redactValue(item, name, disclosure)]);
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}

function withoutDetails(part: JsonObject, { scopeId }: Disclosure): JsonObject {
  const ownMark = markOf(part);
  const marks = [ownMark, markOf(part.resource)].filter((mark) => mark !== undefined);
  const privacy = strictestOf(marks);
  if (privacy === "shown") return part;
  const isUnnamed = scopeId !== undefined && marks.some(({ id }) => id !== undefined && id !== scopeId);
  const notice = isUnnamed ? UNNAMED : NOTICES[privacy];
  const mayStay = (name: string): boolean => PUBLIC_FIELDS.has(name) && !(isUnnamed && IDENTIFYING_FIELDS.has(name));
  const kept = Object.entries(part).filter(([name]) => mayStay(name));
  return { ...Object.fromEntries(kept), ...(ownMark ? ownMark.instead(notice) : { notice }) };
}

function markOf(value: unknown): Mark | undefined {
  return isObject(value) ? (value as { [MARK]?: Mark })[MARK] : undefined;
}

function mask(text: string, { addresses, paths }: Disclosure, length = MAX_TEXT): string {
  let masked = shorten(text, length);
  if (!addresses) {
    masked = masked
      .replace(URL_IN_TEXT, "[address]")
      .replace(MAYBE_IPV6, (word) => (isIPv6(word) || isIPv6(word.replace(/:\d*$/, "")) ? "[address]" : word))
      .replace(MAC, "[address]")
      .replace(IPV4, "[address]");
  }
  return paths ? masked : masked.replace(PATH, "[path]");
}

/** The views' bundle reaches this file, so it cannot use node:net. */
function isIPv6(word: string): boolean {
  return URL.canParse(`http://[${word}]`);
}
