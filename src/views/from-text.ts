// Some hosts hand a view only a result's text. The view then draws that, and does not call the tool again, which could
// ask the user for permission, and would show another answer than the one that the model has.

import { asObject, type JsonObject } from "../base/json.ts";
import type { ViewName } from "../runtime/views.ts";

/** Gives nothing for text that is not the tool's answer, or has had fields left out to fit. */
export function dataFromText(view: ViewName, body: JsonObject): object | undefined {
  if (body.asOf === undefined || body.omitted !== undefined) return undefined;
  if (view === "attention") return body;
  if (view === "metrics") return { ...body, series: {} };
  return Array.isArray(body.stores) ? { ...body, total: asObject(body.page).total ?? body.stores.length } : undefined;
}
