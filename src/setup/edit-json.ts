import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isObject, type JsonObject } from "../base/json.ts";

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
  if (isObject(current) && JSON.stringify(current) === JSON.stringify(entry)) return text;
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  const source = tree ? text : `${text.trim() && text.trimEnd() + eol}{}${eol}`;
  const [target, value] = section?.type === "null" ? [[path[0]], { [path[1]]: entry }] : [path, entry];
  // Inserting first keeps a comment at the end of a line with the entry that it is about.
  return applyEdits(source, modify(source, target, value, { formattingOptions, getInsertionIndex: () => 0 }));
}
