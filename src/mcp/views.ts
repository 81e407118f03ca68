// A view is a page that a client shows beside a tool's result, through the MCP Apps extension. A client that has not
// declared that extension is told nothing about views.
import { asObject, asTexts, type JsonObject } from "../base/json.ts";
import type { Catalogue, OfferedTool } from "../runtime/catalogue.ts";
import type { ViewName } from "../runtime/views.ts";

const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";

export function declaresViews(capabilities: unknown): boolean {
  const declared = asObject(asObject(capabilities).extensions)[EXTENSION];
  return declared !== undefined && asTexts(asObject(declared).mimeTypes ?? [MIME_TYPE]).includes(MIME_TYPE);
}

function uriOf(view: ViewName): string {
  return `ui://pulse/${view}.html`;
}

export function listingWithView({ listing, tool: { view } }: OfferedTool): JsonObject {
  return view ? { ...listing, _meta: { ...asObject(listing._meta), ui: { resourceUri: uriOf(view) } } } : listing;
}

/** A view is offered only while its tool is listed. */
function offered(catalogue: Catalogue): ViewName[] {
  return [...catalogue.listed.values()].flatMap(({ tool }) => tool.view ?? []);
}

export function listViews(catalogue: Catalogue): JsonObject[] {
  return offered(catalogue).map((view) => ({ uri: uriOf(view), name: `${view} view`, mimeType: MIME_TYPE }));
}

/**
 * Returns a view's page, or `undefined` if `uri` does not name a view. The page declares no domains, so the client
 * gives it no network access.
 */
export async function readView(catalogue: Catalogue, uri: unknown): Promise<JsonObject | undefined> {
  const view = offered(catalogue).find((name) => uriOf(name) === uri);
  if (!view) return undefined;
  const { pageOf } = await import("../views/index.ts");
  return { contents: [{ uri, mimeType: MIME_TYPE, text: pageOf(view), _meta: { ui: { prefersBorder: true } } }] };
}
