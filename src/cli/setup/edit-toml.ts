import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { asObject, type JsonObject } from "../../base/json.ts";

/** Changes the table at `path`. TOML libraries drop comments, so only that table's lines are rewritten. */
export function editToml(
  text: string,
  [section, name]: [string, string],
  change: (earlier: JsonObject) => JsonObject,
): string {
  const before = read(text);
  const entry = change(asObject(asObject(before[section])[name]));
  const wanted = { ...before, [section]: { ...asObject(before[section]), [name]: entry } };
  if (isDeepStrictEqual(before, wanted)) return text;

  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const table =
    stringify({ [section]: { [name]: entry } })
      .trim()
      .replaceAll("\n", eol) + eol;
  const ownHeader = new RegExp(String.raw`^\s*\[\s*["']?${section}["']?\s*\.\s*["']?${name}["']?\s*[.\]]`);
  let inside = false;
  let placed = false;
  const lines = text.split(/(?<=\n)/).map((line) => {
    const isHeader = /^\s*\[.*\]\s*(#|$)/.test(line);
    const isCommentOrBlank = /^\s*(#|$)/.test(line);
    if (isHeader) inside = ownHeader.test(line);
    if (!inside || isCommentOrBlank) return line;
    // The new table takes the place of the old one's first line, and its other lines are dropped.
    const replacement = placed ? "" : table;
    placed = true;
    return replacement;
  });
  const appended = text.trim() ? text.trimEnd() + eol + eol + table : table;
  const edited = placed ? lines.join("") : appended;
  if (!yields(edited, wanted)) {
    const line = lines.findIndex((each) => each.includes(section)) + 1;
    throw new Error(
      `line ${line} writes ${section} or its entry inline, which cannot be edited without touching the others`,
    );
  }
  return edited;
}

function read(text: string): JsonObject {
  try {
    // The copy has ordinary prototypes, so that it compares equal to a literal.
    return structuredClone(parse(text, { integersAsBigInt: "asNeeded" }));
  } catch (error) {
    // The library's message quotes the lines around the fault, which may hold a secret.
    throw error instanceof TomlError ? new Error(`line ${error.line} is not valid TOML`) : error;
  }
}

function yields(text: string, wanted: JsonObject): boolean {
  try {
    return isDeepStrictEqual(read(text), wanted);
  } catch {
    return false;
  }
}
