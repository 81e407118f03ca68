// Some fields say how far the rest of an answer can be trusted. A page without them could pass for an all-clear,
// so the pager shortens them where it must, and never leaves them off the first page.
import { isObject, type JsonObject, jsonBytes, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { sliceToFit } from "./cut.ts";

/** Where there is too little room for all of them, an earlier one is shortened less than a later one. */
export const QUALIFIERS = ["unchecked", "coverage", "byCheck", "notice", "notCovered"];

/** The lengths to try for the lists and the texts inside a value that is too large, longest first. */
const LIST_LENGTHS = [128, 64, 32, 16, 12, 8, 6, 5, 4, 3, 2, 1];
const SHORTEST_TEXT = 24;
const TEXT_LENGTHS = [400, 200, 150, 120, 100, 80, 60, 40, SHORTEST_TEXT];
const ELLIPSIS = "…";

/** Fits the qualifiers of `body` into `room` bytes, and names those that had to be shortened. */
export function fitQualifiers(body: JsonObject, room: number): { kept: JsonObject; shortened: string[] } {
  const names = QUALIFIERS.filter((name) => body[name] !== undefined);
  const wholeBytes = (name: string): number => fieldBytes(name, body[name]);
  // Half of the room is reserved in equal parts, so that a long qualifier cannot push out a later one.
  const reservedBytes = (name: string): number => Math.min(wholeBytes(name), Math.floor(room / 2 / names.length));

  const kept: JsonObject = {};
  const shortened: string[] = [];
  let unreserved = room - names.reduce((sum, name) => sum + reservedBytes(name), 0);
  for (const name of names) {
    const allowed = reservedBytes(name) + unreserved;
    if (wholeBytes(name) <= allowed) {
      kept[name] = body[name];
    } else {
      kept[name] = shorten(body[name], allowed - labelBytes(name));
      shortened.push(name);
    }
    unreserved = allowed - fieldBytes(name, kept[name]);
  }
  return { kept, shortened };
}

/** The quoted name, its colon, and the comma after the value. */
function labelBytes(name: string): number {
  return jsonBytes(name) + 2;
}

function fieldBytes(name: string, value: unknown): number {
  return labelBytes(name) + jsonBytes(value);
}

/** Texts are clipped before items are dropped: to know of each failure matters more than to know all of its reason. */
function shorten(value: unknown, room: number): unknown {
  if (typeof value === "string") return shortenText(value, room);
  const fits = (listLength: number, textLength: number): boolean =>
    jsonBytes(clipDeeply(value, listLength, textLength)) <= room;
  const listLength = LIST_LENGTHS.find((length) => fits(length, SHORTEST_TEXT));
  if (listLength === undefined) {
    // A table of counts has no shorter form.
    if (isObject(value)) return undefined;
    // Not even one item fits in its own shape, so the start of its JSON text stands in for it.
    return Array.isArray(value)
      ? [shortenText(textOf(value[0]), room - "[]".length)]
      : shortenText(textOf(value), room);
  }
  const textLength = TEXT_LENGTHS.find((length) => fits(listLength, length)) ?? SHORTEST_TEXT;
  return clipDeeply(value, listLength, textLength);
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

function shortenText(text: string, room: number): string {
  return sliceToFit(text, 0, room - Buffer.byteLength(ELLIPSIS)) + ELLIPSIS;
}

function clipDeeply(value: unknown, listLength: number, textLength: number): unknown {
  const clipPart = (part: unknown): unknown => clipDeeply(part, listLength, textLength);
  if (typeof value === "string") return clip(value, textLength);
  if (Array.isArray(value)) return value.slice(0, listLength).map(clipPart);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, clipPart(part)]));
}
