import { Failure } from "../../base/failure.ts";
import {
  isObject,
  type JsonObject,
  jsonBytes,
  measureJson,
  stringifyJson,
  valueAt,
  withFields,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { type Answer, type ToolResult, toResult } from "../result.ts";
import { findMainList, keepSmallest, replaceAt, sliceToFit } from "./cut.ts";
import type { Snapshots } from "./snapshots.ts";

/** Below this, a page has no room beside its own cursors. */
export const MIN_BUDGET = 1000;

/** A snapshot's id, then a row to list from (`r`), or a row (`t`) or all but the list (`e`) to read as text. */
const CURSOR = /^pg_([a-z\d]{24})_([rte])(\d+)(?:_(\d+))?$/;
/** The most that wrapping an array as `{items,count}` adds. */
const WRAPPER_BYTES = 32;
const PAGE_FIELD_BYTES = 130;
const OMITTED_FIELD_BYTES = 320;

interface Snapshot {
  tool: string;
  budget: number;
  failed: boolean;
  /** The body with its main list emptied. */
  envelope: JsonObject;
  listPath: string[];
  rows: unknown[];
  /** The text that is being read in fragments, so that it is serialised once. */
  reading?: { key: string; text: string };
}

export function isPageCursor(cursor: unknown): cursor is string {
  return typeof cursor === "string" && cursor.trim().startsWith("pg_");
}

/** Keeps every result within a byte budget, and serves the rest from a snapshot. */
export class Pager {
  constructor(private readonly snapshots: Snapshots<Snapshot>) {}

  /** `arrange` may reorder a body that has to be paged. A budget of 0 is no limit. */
  fit(tool: string, answer: Answer, budget: number, arrange?: (body: JsonObject) => JsonObject): ToolResult {
    const text = answer.text ?? stringifyJson(answer.body);
    const bytes = Buffer.byteLength(text);
    const room = budget - Buffer.byteLength(answer.advice ?? "");
    if (budget === 0 || bytes + WRAPPER_BYTES <= room || (bytes <= room && jsonBytes(answer.body) <= budget)) {
      return toResult(answer, text);
    }
    const failed = answer.failed === true;
    const body = arrange && !failed ? arrange(answer.body) : answer.body;
    const listPath = findMainList(body, bytes, budget) ?? [];
    const rows = listPath.length > 0 ? (valueAt(body, listPath) as unknown[]) : [];
    const snapshot = { tool, budget, failed, envelope: replaceAt(body, listPath, []), listPath, rows };
    return this.render(snapshot, rowPage(snapshot, this.snapshots.add(snapshot, measureJson(text).memory), 0));
  }

  resume(tool: string, cursor: string): ToolResult {
    const [, id = "", kind, index, offset] = CURSOR.exec(cursor.trim()) ?? [];
    const snapshot = this.snapshots.get(id);
    if (snapshot?.tool !== tool || Number(index) > snapshot.rows.length) throw expiredCursor();
    const page =
      kind === "r"
        ? rowPage(snapshot, id, Number(index))
        : textPage(snapshot, `pg_${id}_${kind}${index}`, Number(offset ?? 0));
    return this.render(snapshot, page);
  }

  private render({ failed }: Snapshot, body: JsonObject): ToolResult {
    return toResult({ body, failed }, stringifyJson(body));
  }
}

export function expiredCursor(): Failure {
  return new Failure(
    "cursor_expired",
    "That cursor has expired, or is not from this tool. Start again without it. If it came from a write, read the state instead of repeating the write.",
  );
}

function rowPage({ envelope, listPath, rows, budget }: Snapshot, id: string, start: number): JsonObject {
  const hasList = listPath.length > 0;
  const room = budget - PAGE_FIELD_BYTES - jsonBytes(replaceAt({}, listPath, []));
  const share = hasList ? room / 2 : room;
  let head = envelope;
  if (jsonBytes(envelope) > share) {
    const { kept, left } = keepSmallest(envelope, share - OMITTED_FIELD_BYTES);
    head = withFields(kept, { omitted: omission(left, `pg_${id}_e0`) });
  }
  if (!hasList) return head;

  const shown: unknown[] = [];
  let free = room - jsonBytes(head);
  for (let index = start; index < rows.length; index++) {
    const bytes = jsonBytes(rows[index]) + 1;
    if (bytes > free) break;
    shown.push(rows[index]);
    free -= bytes;
  }
  if (shown.length === 0 && start < rows.length) shown.push(shortenRow(rows[start], free, `pg_${id}_t${start}`));
  const end = start + shown.length;
  const page = {
    total: rows.length,
    returned: shown.length,
    nextCursor: end < rows.length ? `pg_${id}_r${end}` : null,
  };
  return withFields(replaceAt(head, listPath, shown), { page });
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

function textPage(snapshot: Snapshot, key: string, start: number): JsonObject {
  if (snapshot.reading?.key !== key) {
    const row = /_t(\d+)$/.exec(key)?.[1];
    snapshot.reading = { key, text: stringifyJson(row === undefined ? snapshot.envelope : snapshot.rows[Number(row)]) };
  }
  const { text } = snapshot.reading;
  const fragment = sliceToFit(text, start, snapshot.budget - PAGE_FIELD_BYTES - 20);
  const end = start + fragment.length;
  return {
    fragment,
    page: { total: text.length, returned: fragment.length, nextCursor: end < text.length ? `${key}_${end}` : null },
  };
}
