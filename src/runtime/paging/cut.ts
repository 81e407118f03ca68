import { isObject, type JsonObject, jsonBytes } from "../../base/json.ts";

const MAX_LIST_DEPTH = 3;
/** Each level is serialised again. */
const MAX_CUT_DEPTH = 4;

/** The path of the array that holds most of a body, if one holds enough that cutting it helps. */
export function findMainList(body: JsonObject, bodyBytes: number, budget: number): string[] | undefined {
  const lists = listsIn(body, []);
  // With one list, measuring the rest spares serialising a whole fleet.
  const sized = lists.map(({ path, rows }) => ({
    path,
    bytes: lists.length === 1 ? bodyBytes - jsonBytes(replaceAt(body, path, [])) : jsonBytes(rows),
  }));
  const largest = sized.sort((a, b) => b.bytes - a.bytes)[0];
  return largest && largest.bytes > budget / 4 ? largest.path : undefined;
}

function listsIn(object: JsonObject, path: string[]): { path: string[]; rows: unknown[] }[] {
  return Object.entries(object).flatMap(([key, value]) => {
    if (Array.isArray(value)) return [{ path: [...path, key], rows: value }];
    return isObject(value) && path.length + 1 < MAX_LIST_DEPTH ? listsIn(value, [...path, key]) : [];
  });
}

export function replaceAt(body: JsonObject, [key, ...below]: string[], rows: unknown[]): JsonObject {
  if (key === undefined) return body;
  const child = body[key];
  return { ...body, [key]: below.length === 0 ? rows : replaceAt(isObject(child) ? child : {}, below, rows) };
}

/** Keeps the smallest fields of `object` that fit in `room` bytes, and names the others. */
export function keepSmallest(
  object: JsonObject,
  room: number,
  depth = MAX_CUT_DEPTH,
): { kept: JsonObject; left: string[] } {
  const sized = Object.entries(object).map(([key, value]) => ({
    key,
    value,
    bytes: jsonBytes(key) + jsonBytes(value) + 2,
  }));
  const kept = new Map<string, unknown>();
  let left: string[] = [];
  let free = room - 2;
  for (const { key, value, bytes } of sized.toSorted((a, b) => a.bytes - b.bytes)) {
    const inner = free - jsonBytes(key) - 2;
    if (bytes <= free) {
      kept.set(key, value);
      free -= bytes;
    } else if (isObject(value) && inner > 64 && depth > 0) {
      const part = keepSmallest(value, inner, depth - 1);
      kept.set(key, part.kept);
      left = left.concat(part.left.map((name) => `${key}.${name}`));
      free = inner - jsonBytes(part.kept);
    } else {
      left.push(key);
    }
  }
  return {
    kept: Object.fromEntries(sized.filter(({ key }) => kept.has(key)).map(({ key }) => [key, kept.get(key)])),
    left,
  };
}

/** The longest slice of `text` from `start`, or nearly, whose JSON string fits in `room` bytes. */
export function sliceToFit(text: string, start: number, room: number): string {
  let slice = text.slice(start, start + room);
  for (let bytes = jsonBytes(slice); bytes > room; bytes = jsonBytes(slice)) {
    slice = slice.slice(0, Math.floor((slice.length * room) / bytes));
  }
  return slice.replace(/[\ud800-\udbff]$/, "");
}
