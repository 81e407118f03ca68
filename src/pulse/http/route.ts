import { invalidArguments } from "../../base/failure.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";

const LONE_SURROGATE = /\p{Cs}/u;

/** Fills a path template. A value that would lead to another route is refused. */
export function fillPath(template: string, values: JsonObject): string {
  return template.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const text = String(values[name] ?? "");
    // Pulse answers any path that has two dots in a row with a misleading 401.
    if (/^\s*$|(^|\/)\.?(\/|$)|\.\./.test(text) || LONE_SURROGATE.test(text)) {
      throw invalidArguments(
        `${name} takes an id. It cannot be empty or ".", or contain ".." or an empty path segment.`,
      );
    }
    return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  });
}

/** Appends a query. A list repeats its name, and an object goes as JSON. */
export function withQuery(path: string, values: JsonObject): string {
  if (Object.keys(values).length === 0) return path;
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    for (const item of [value].flat()) {
      if (item != null) query.append(name, typeof item === "string" ? item : stringifyJson(item));
    }
  }
  return query.size === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${query}`;
}
