import {
  applyEdits,
  createScanner,
  type Edit,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { asObject, asTexts, isObject, type JsonObject } from "../../base/json.ts";

/** Changes the object at `path` in JSON with comments, key by key, and leaves the rest of the text as it is. */
export function editJson(text: string, path: [string, string], change: (earlier: JsonObject) => JsonObject): string {
  const current = valueAt(text, path);
  const entry = change(asObject(current));
  // New keys go first in their object. Appending would separate a trailing comment from the line that it is about.
  if (!isObject(current)) return set(text, path, entry, "first");
  let edited = text;
  for (const key of Object.keys({ ...entry, ...current })) {
    if (JSON.stringify(current[key]) === JSON.stringify(entry[key])) continue;
    edited = key in entry ? set(edited, [...path, key], entry[key], "first") : remove(edited, [...path, key]);
  }
  return edited;
}

export function addToJsonList(text: string, path: string[], items: string[]): string {
  const current = valueAt(text, path) ?? undefined;
  if (current === undefined) return set(text, path, items, "first");
  if (!Array.isArray(current)) throw new Error(`${path.join(".")} is not a list`);
  return items
    .filter((item) => !asTexts(current).includes(item))
    .reduce((edited, item) => set(edited, [...path, -1], item, "last"), text);
}

/** Sets a key and makes it the last in its object, for settings in which the order matters. */
export function setLastInJson(text: string, path: string[], value: unknown): string {
  return set(valueAt(text, path) === undefined ? text : remove(text, path), path, value, "last");
}

/** Reads the value at `path`. Throws if an edit there would be impossible, or would not be what the client reads. */
function valueAt(text: string, path: string[]): unknown {
  const errors: ParseError[] = [];
  let node = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lineOf = (offset: number): number => text.slice(0, offset).split("\n").length;
  const [error] = errors;
  if (error) throw new Error(`line ${lineOf(error.offset)} is not valid JSON (${printParseErrorCode(error.error)})`);
  for (const key of path) {
    if (!node || (node.parent && node.type === "null")) return undefined;
    if (node.type !== "object")
      throw new Error(`line ${lineOf(node.offset)} has a ${node.type} where an object belongs`);
    // Clients read the last of two equal keys, and an edit would go to the first.
    const [property, twin]: Node[] = node.children?.filter(({ children }) => children?.[0]?.value === key) ?? [];
    if (twin) throw new Error(`line ${lineOf(twin.offset)} repeats the key "${key}"`);
    node = property?.children?.[1];
  }
  return node && getNodeValue(node);
}

function set(text: string, path: JSONPath, value: unknown, place: "first" | "last"): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const tree = parseTree(text);
  if (!tree) {
    // The file is empty, or holds only comments. Give it an object to edit.
    const comments = text.trim() ? text.trimEnd() + eol : "";
    return set(`${comments}{}${eol}`, path, value, place);
  }
  const parent = path.slice(0, -1);
  if (findNodeAtLocation(tree, parent)?.type === "null")
    return set(text, parent, { [String(path.at(-1))]: value }, place);
  const options = {
    formattingOptions: { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length },
    getInsertionIndex: (keys: string[]): number => (place === "first" ? 0 : keys.length),
  };
  return applyEdits(text, modify(text, path, value, options));
}

/** Removes a property and one comma. The library's own removal would also remove the comments around it. */
function remove(text: string, path: string[]): string {
  const property = findNodeAtLocation(parseTree(text) as Node, path)?.parent as Node;
  const siblings = property.parent?.children ?? [];
  const commaAfter = (node: Node | undefined): Edit | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(node ? node.offset + node.length : text.length);
    scanner.scan();
    const offset = scanner.getTokenOffset();
    return text[offset] === "," ? { offset, length: 1, content: "" } : undefined;
  };
  const comma = commaAfter(property) ?? commaAfter(siblings.at(-2));
  const before = text.slice(0, property.offset);
  const previousLine = before.trimEnd().slice(before.trimEnd().lastIndexOf("\n") + 1);
  // The line break after a comment must stay, or the comment would swallow what follows.
  const indent = previousLine.includes("//") ? 0 : (/\r?\n[ \t]*$/.exec(before)?.[0].length ?? 0);
  return applyEdits(text, [
    { offset: property.offset - indent, length: property.length + indent, content: "" },
    ...(comma ? [comma] : []),
  ]);
}
