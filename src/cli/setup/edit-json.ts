import {
  applyEdits,
  createScanner,
  type Edit,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isObject, type JsonObject } from "../../base/json.ts";
import { CONNECTION_KEYS } from "./entry-keys.ts";

/** Puts `entry` at `path` in JSON with comments, and leaves the rest of the text as it is. */
export function editJson(text: string, path: [section: string, name: string], entry: JsonObject): string {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lineOf = (offset: number): number => text.slice(0, offset).split("\n").length;
  const [error] = errors;
  if (error) throw new Error(`line ${lineOf(error.offset)} is not valid JSON (${printParseErrorCode(error.error)})`);
  const section = tree && findNodeAtLocation(tree, [path[0]]);
  const misfit = [tree, section?.type === "null" ? undefined : section].find((node) => node && node.type !== "object");
  if (misfit) throw new Error(`line ${lineOf(misfit.offset)} has a ${misfit.type} where an object belongs`);
  for (const [index, parent] of [tree, section].entries()) {
    // Clients read the last of two equal keys, and an edit would go to the first.
    const [, twin] = parent?.children?.filter((property) => property.children?.[0]?.value === path[index]) ?? [];
    if (twin) throw new Error(`line ${lineOf(twin.offset)} repeats the key "${path[index]}"`);
  }

  const existing = tree && findNodeAtLocation(tree, path);
  const current: unknown = existing && getNodeValue(existing);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  const source = tree ? text : `${text.trim() && text.trimEnd() + eol}{}${eol}`;
  let changes: [string[], unknown][] = [section?.type === "null" ? [[path[0]], { [path[1]]: entry }] : [path, entry]];
  if (isObject(current)) {
    const differs = (key: string): boolean => JSON.stringify(current[key]) !== JSON.stringify(entry[key]);
    changes = CONNECTION_KEYS.filter(differs).map((key) => [[...path, key], entry[key]]);
  }
  // Inserting first keeps a comment at the end of a line with the entry that it is about.
  const options = { formattingOptions, getInsertionIndex: () => 0 };
  return changes.reduce(
    (edited, [target, value]) =>
      value === undefined ? remove(edited, target) : applyEdits(edited, modify(edited, target, value, options)),
    source,
  );
}

/** Cuts a property and one comma. The library's own removal takes the comments around it too. */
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
