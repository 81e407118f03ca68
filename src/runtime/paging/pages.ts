// Lays out one page of a result that is too large for its budget.
import { isObject, type JsonObject, jsonBytes, omit, stringifyJson, withFields } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { keepSmallest, replaceAt, sliceToFit } from "./cut.ts";
import { fitQualifiers, QUALIFIERS } from "./qualifiers.ts";

/** The most that the fields `page`, `omitted` and `fragment` add to what they describe. */
const PAGE_FIELD_BYTES = 130;
const OMITTED_FIELD_BYTES = 320;
const FRAGMENT_FIELD_BYTES = 20;
/** The qualifiers may take half of a page, or this much if that is more. */
const QUALIFIER_BYTES = 500;
/** With less room than this, not all of the qualifiers could be shown even in their shortest form. */
const MIN_QUALIFIER_BYTES = 160;
/** Room that is kept beside the qualifiers for a few small fields, such as a time and a total. */
const SMALL_FIELD_BYTES = 80;

/** A whole result, kept so that all of its pages show the same moment. */
export interface PagedResult {
  budget: number;
  /** The body with its main list emptied. */
  envelope: JsonObject;
  /** Where the main list is in the body. It is empty if the body has no list that is worth paging. */
  listPath: string[];
  rows: unknown[];
  /** The text that is being read in fragments, kept so that it is serialised only once. */
  reading?: { cursor: string; text: string };
}

/** The page that a call returns. At a small budget the qualifiers may leave it no room for a row. */
export function firstPage(result: PagedResult, id: string): JsonObject {
  return rowPage(result, id, 0, 0);
}

/** A page that a cursor asks for. It keeps room for one shortened row, so that paging always moves forward. */
export function laterPage(result: PagedResult, id: string, start: number): JsonObject {
  // The first page has said these, and they can be long. That the answer is incomplete is said on every page.
  const envelope =
    start > 0 ? omit(result.envelope, ["notice", "notCovered", "byCheck", "gone", "removed"]) : result.envelope;
  return rowPage({ ...result, envelope }, id, start, OMITTED_FIELD_BYTES);
}

function rowPage(result: PagedResult, id: string, start: number, reservedForRows: number): JsonObject {
  const { envelope, listPath, rows, budget } = result;
  const hasList = listPath.length > 0;
  const room = budget - PAGE_FIELD_BYTES - jsonBytes(replaceAt({}, listPath, []));
  const limits = { usual: hasList ? room / 2 : room, most: room - reservedForRows };
  const head = fitEnvelope(envelope, limits, `pg_${id}_e0`);
  if (!hasList) return head;

  const roomForRows = room - jsonBytes(head);
  const shown = rowsThatFit(rows, start, roomForRows);
  const mayShortenRow = reservedForRows > 0 || roomForRows >= OMITTED_FIELD_BYTES;
  if (shown.length === 0 && start < rows.length && mayShortenRow)
    shown.push(shortenRow(rows[start], roomForRows, `pg_${id}_t${start}`));
  const end = start + shown.length;
  const page = {
    total: rows.length,
    returned: shown.length,
    nextCursor: end < rows.length ? `pg_${id}_r${end}` : null,
  };
  return withFields(replaceAt(head, listPath, shown), { page });
}

/** Cuts the fields around the list to their `usual` share of the page. Only the qualifiers may go beyond it. */
function fitEnvelope(
  envelope: JsonObject,
  { usual, most }: { usual: number; most: number },
  cursor: string,
): JsonObject {
  if (jsonBytes(envelope) <= usual) return envelope;
  const roomForFields = most - OMITTED_FIELD_BYTES;
  const roomForQualifiers = Math.min(Math.max(most / 2, QUALIFIER_BYTES), roomForFields - SMALL_FIELD_BYTES);
  const qualifiers = fitQualifiers(envelope, Math.floor(Math.max(roomForQualifiers, MIN_QUALIFIER_BYTES)));

  const taken = jsonBytes(qualifiers.kept);
  const restOfShare = Math.max(usual - OMITTED_FIELD_BYTES - taken, SMALL_FIELD_BYTES);
  const others = keepSmallest(omit(envelope, QUALIFIERS), Math.min(restOfShare, roomForFields - taken));

  const left = [...qualifiers.shortened, ...others.left];
  if (left.length === 0) return envelope;
  return withFields({ ...qualifiers.kept, ...others.kept }, { omitted: omission(left, cursor) });
}

function rowsThatFit(rows: unknown[], start: number, room: number): unknown[] {
  const shown: unknown[] = [];
  let free = room;
  for (let index = start; index < rows.length; index++) {
    free -= jsonBytes(rows[index]) + ",".length;
    if (free < 0) break;
    shown.push(rows[index]);
  }
  return shown;
}

function shortenRow(row: unknown, room: number, cursor: string): JsonObject {
  const { kept, left } = isObject(row)
    ? keepSmallest(row, room - OMITTED_FIELD_BYTES)
    : { kept: {}, left: ["(this item)"] };
  return withFields(kept, { omitted: omission(left, cursor) });
}

function omission(left: string[], cursor: string): JsonObject {
  const names = clip(left.slice(0, 20).join(", "), 200);
  return {
    fields: sliceToFit(names, 0, 100),
    count: left.length,
    cursor,
    message: "Too large for one result. Call this tool with this cursor to read the whole as JSON text, in pieces.",
  };
}

/** A piece of the JSON text of `part`, which is one row or the envelope. `cursor` is the one that names that part. */
export function textPage(result: PagedResult, part: unknown, cursor: string, start: number): JsonObject {
  if (result.reading?.cursor !== cursor) result.reading = { cursor, text: stringifyJson(part) };
  const { text } = result.reading;
  const fragment = sliceToFit(text, start, result.budget - PAGE_FIELD_BYTES - FRAGMENT_FIELD_BYTES);
  const end = start + fragment.length;
  const nextCursor = end < text.length ? `${cursor}_${end}` : null;
  return { fragment, page: { total: text.length, returned: fragment.length, nextCursor } };
}
