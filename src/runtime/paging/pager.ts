import { Failure } from "../../base/failure.ts";
import { type JsonObject, jsonBytes, measureJson, stringifyJson, valueAt } from "../../base/json.ts";
import { type Answer, type ToolResult, toResult } from "../result.ts";
import { findMainList, replaceAt } from "./cut.ts";
import { firstPage, laterPage, type PagedResult, textPage } from "./pages.ts";
import { QUALIFIERS } from "./qualifiers.ts";
import type { Snapshots } from "./snapshots.ts";

/** A smaller page would have no room for anything but its own cursors. */
export const MIN_BUDGET = 1000;

/**
 * A cursor holds a snapshot's id and says what to read from it. `r5` asks for the rows from row 5 on, `t5` for the
 * JSON text of row 5, and `e0` for the JSON text of the envelope. The last two may end in an offset into that text.
 */
const CURSOR = /^pg_([a-z\d]{24})_([rte])(\d+)(?:_(\d+))?$/;
/** The most that wrapping an array as `{items,count}` adds. */
const WRAPPER_BYTES = 32;

/** In budgets. Even if a proxy has indented such a text, its content cannot fit. */
const FAR_TOO_LARGE = 10;

interface Snapshot extends PagedResult {
  tool: string;
  failed: boolean;
}

export function isPageCursor(cursor: unknown): cursor is string {
  return typeof cursor === "string" && cursor.trim().startsWith("pg_");
}

/** Keeps every result within a byte budget, and serves the rest from a snapshot. */
export class Pager {
  constructor(private readonly snapshots: Snapshots<Snapshot>) {}

  /** `arrange` may reorder a body that has to be paged. A budget of 0 means that there is no limit. */
  fit(tool: string, answer: Answer, budget: number, arrange?: (body: JsonObject) => JsonObject): ToolResult {
    const text = answer.text ?? textIfFarTooLarge(answer, budget) ?? stringifyJson(answer.body);
    const bytes = Buffer.byteLength(text);
    if (budget === 0 || fitsWhole(answer, bytes, budget)) return toResult(answer, text);

    const failed = answer.failed === true;
    const body = arrange && !failed ? arrange(answer.body) : answer.body;
    const listPath = findMainList(body, bytes, budget, QUALIFIERS) ?? [];
    const rows = listPath.length > 0 ? (valueAt(body, listPath) as unknown[]) : [];
    const snapshot = { tool, budget, failed, envelope: replaceAt(body, listPath, []), listPath, rows };
    const id = this.snapshots.add(snapshot, measureJson(text).memory);
    return render(snapshot, firstPage(snapshot, id));
  }

  resume(tool: string, cursor: string): ToolResult {
    const [, id = "", kind, index, offset = "0"] = CURSOR.exec(cursor.trim()) ?? [];
    const snapshot = this.snapshots.get(id);
    if (snapshot?.tool !== tool || Number(index) > snapshot.rows.length) throw expiredCursor();
    if (kind === "r") return render(snapshot, laterPage(snapshot, id, Number(index)));
    const part = kind === "t" ? snapshot.rows[Number(index)] : snapshot.envelope;
    return render(snapshot, textPage(snapshot, part, `pg_${id}_${kind}${index}`, Number(offset)));
  }
}

export function expiredCursor(): Failure {
  return new Failure(
    "cursor_expired",
    "That cursor has expired, or is not from this tool. Start again without it. If it came from a write, read the state instead of repeating the write.",
  );
}

/** A body that is sure to be paged needs only to be measured, and serialising a whole fleet for that takes long. */
function textIfFarTooLarge({ shorterText = "" }: Answer, budget: number): string | undefined {
  return budget > 0 && shorterText.length > FAR_TOO_LARGE * budget ? shorterText : undefined;
}

/** Both forms of a result must fit: its text with the advice, and its structured body. */
function fitsWhole({ body, advice = "" }: Answer, textBytes: number, budget: number): boolean {
  const roomForText = budget - Buffer.byteLength(advice);
  if (textBytes > roomForText) return false;
  // The body is at most a wrapper larger than the text, so it has to be measured only when the text nearly fills the room.
  return textBytes + WRAPPER_BYTES <= roomForText || jsonBytes(body) <= budget;
}

function render({ failed }: Snapshot, body: JsonObject): ToolResult {
  return toResult({ body, failed }, stringifyJson(body));
}
