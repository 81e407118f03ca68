import type { ViewName } from "../runtime/views.ts";

/** A view's whole page. This is a bundle of its own, which is loaded when a client first asks for a page. */
export function pageOf(view: ViewName): string {
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Pulse: ${view}</title></head><body data-view="${view}"><script type="module">${APP_SCRIPT}</script></body></html>`;
}
