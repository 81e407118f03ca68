import { isObject, type JsonObject, jsonBytes, omit } from "../../base/json.ts";

const MAX_LIST_DEPTH = 3;
/** Cutting serialises each level of an object once more, so it stops at this depth. */
const MAX_CUT_DEPTH = 4;
/** With less room than this, nothing useful of a nested object would be left. */
const MIN_NESTED_BYTES = 64;

/** Finds the largest array in a body, if it is large enough to be worth paging. It skips the fields in `except`. */
export function findMainList(
  body: JsonObject,
  bodyBytes: number,
  budget: number,
  except: string[],
): string[] | undefined {
  const lists = listsIn(omit(body, except), []);
  // A single list may be a whole fleet, so it is cheaper to measure the rest of the body and subtract.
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

/** Returns a copy of `body` that has `rows` at the given path. */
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
    const roomInside = free - jsonBytes(key) - 2;
    if (bytes <= free) {
      kept.set(key, value);
      free -= bytes;
    } else if (isObject(value) && roomInside > MIN_NESTED_BYTES && depth > 0) {
      const part = keepSmallest(value, roomInside, depth - 1);
      kept.set(key, part.kept);
      left = left.concat(part.left.map((name) => `${key}.${name}`));
      free = roomInside - jsonBytes(part.kept);
    } else {
      left.push(key);
    }
  }
  return {
    kept: Object.fromEntries(sized.filter(({ key }) => kept.has(key)).map(({ key }) => [key, kept.get(key)])),
    left,
  };
}

/** Takes about as much of `text`, from `start` on, as fits in `room` bytes when it is written as a JSON string. */
export function sliceToFit(text: string, start: number, room: number): string {
  let slice = text.slice(start, start + room);
  for (let bytes = jsonBytes(slice); bytes > room && slice !== ""; bytes = jsonBytes(slice)) {
    slice = slice.slice(0, Math.floor((slice.length * room) / bytes));
  }
  // The slice must not end in the first half of a surrogate pair.
  return slice.replace(/[\ud800-\udbff]$/, "");
}
