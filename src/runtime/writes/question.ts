// Claude Code shows four rows of a question, each cut at the terminal's width. So a question is four lines,
// and the first says the action and its target.
import { invalidArguments } from "../../base/failure.ts";
import { isObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";

const LINE_LENGTH = 76;
const MAX_NAMES = 100;
const MAX_NAME_LENGTH = 200;
const MIN_VALUE_LENGTH = 12;

/** No text can break its line, and pose as another. */
export function question(...lines: [headline: string, ...facts: string[]]): string {
  return lines.map(oneLine).join("\n");
}

/** Text from Pulse or a model, short enough to leave room for the rest of its line. */
export function short(text: unknown, length = 40): string {
  return clip(oneLine(typeof text === "string" ? text : stringifyJson(text)), length);
}

/** As many of `names` as fit on a line after `label`, and how many more there are. */
export function namesLine(label: string, names: string[], total: number): string {
  const line = (count: number): string => {
    const more = total > count ? ` and ${total - count} more` : "";
    return `${label}: ${names
      .slice(0, count)
      .map((name) => short(name, 30))
      .join(", ")}${more}`;
  };
  let count = names.length;
  while (count > 1 && line(count).length > LINE_LENGTH) count--;
  return line(count);
}

/** Every name, at any depth. Values are shortened, and the shortest come first, so that none can hide a switch. */
export function parametersLine(masked: JsonObject): string {
  const leaves = leavesOf(masked, "").sort((a, b) => a.name.length + a.value.length - b.name.length - b.value.length);
  if (leaves.length === 0) return "Parameters: none";
  if (leaves.length > MAX_NAMES || leaves.some(({ name }) => name.length > MAX_NAME_LENGTH))
    throw invalidArguments(
      "The parameters are too many, or their names too long, to put to the user. Nothing was run.",
    );
  const label = `Parameters (${leaves.length}): `;
  let room = LINE_LENGTH - label.length - leaves.reduce((sum, { name }) => sum + name.length + 3, 0);
  const shown = leaves.map(({ name, value }, index) => {
    const text = clip(value, Math.max(MIN_VALUE_LENGTH, Math.floor(room / (leaves.length - index))));
    room -= text.length;
    return `${name}=${text}`;
  });
  return label + shown.join(", ");
}

function leavesOf(value: unknown, path: string): { name: string; value: string }[] {
  const hasNames = (item: unknown): boolean =>
    Array.isArray(item) ? item.some(hasNames) : isObject(item) && Object.keys(item).length > 0;
  if (!hasNames(value)) return path === "" ? [] : [{ name: path, value: stringifyJson(value) }];
  return Object.entries(value as object).flatMap(([key, item]) => {
    const name = /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
    return leavesOf(item, path ? `${path}.${name}` : name);
  });
}
