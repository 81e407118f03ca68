// Claude Code shows only four rows of a question, and cuts each at the terminal's width. So a question has at most four
// lines, and the first names the action and its target.
import { invalidArguments } from "../../base/failure.ts";
import { isObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import { clip, oneLine } from "../../base/text.ts";

export const LINE_LENGTH = 76;
const MAX_NAMES = 100;
const MAX_NAME_LENGTH = 200;
const MIN_VALUE_LENGTH = 12;

/** Joins the lines of a question. Line breaks inside a line are removed, so that no text can pose as another line. */
export function question(...lines: [headline: string, ...facts: string[]]): string {
  return lines.map(oneLine).join("\n");
}

/** Shortens text from Pulse or a model, so that it leaves room for the rest of its line. */
export function short(text: unknown, length = 40): string {
  return clip(oneLine(typeof text === "string" ? text : stringifyJson(text)), length);
}

/** Lists as many of `names` as fit on one line after `label`, and says how many more there are. */
export function namesLine(label: string, names: string[], total: number): string {
  const line = (count: number): string => {
    const more = total > count ? ` and ${total - count} more` : "";
    const shown = names.slice(0, count).map((name) => short(name, 30));
    return `${label}: ${shown.join(", ")}${more}`;
  };
  // No line has room for more names than it has characters.
  let count = Math.min(names.length, LINE_LENGTH);
  while (count > 1 && line(count).length > LINE_LENGTH) count--;
  return line(count);
}

/**
 * Lists the name of every parameter, at any depth. Values are shortened and the shortest parameters come first, so that
 * a long value cannot push a switch such as `force=true` out of sight.
 */
export function parametersLine(masked: JsonObject): string {
  const lengthOf = ({ name, value }: Leaf): number => name.length + value.length;
  const leaves = leavesOf(masked, "").sort((a, b) => lengthOf(a) - lengthOf(b));
  if (leaves.length === 0) return "Parameters: none";
  if (leaves.length > MAX_NAMES || leaves.some(({ name }) => name.length > MAX_NAME_LENGTH))
    throw invalidArguments(
      "The parameters are too many, or their names too long, to put to the user. Nothing was run.",
    );
  const label = `Parameters (${leaves.length}): `;
  const namesLength = leaves.reduce((sum, { name }) => sum + `${name}=, `.length, 0);
  let room = LINE_LENGTH - label.length - namesLength;
  const shown = leaves.map(({ name, value }, index) => {
    const equalShare = Math.floor(room / (leaves.length - index));
    const text = clip(value, Math.max(MIN_VALUE_LENGTH, equalShare));
    room -= text.length;
    return `${name}=${text}`;
  });
  return label + shown.join(", ");
}

/** A parameter with no others inside it. Its name is a path, such as `options.force`. */
interface Leaf {
  name: string;
  value: string;
}

function leavesOf(value: unknown, path: string): Leaf[] {
  const hasNames = (item: unknown): boolean =>
    Array.isArray(item) ? item.some(hasNames) : isObject(item) && Object.keys(item).length > 0;
  if (!hasNames(value)) return path === "" ? [] : [{ name: path, value: stringifyJson(value) }];
  return Object.entries(value as object).flatMap(([key, item]) => {
    const name = /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
    return leavesOf(item, path ? `${path}.${name}` : name);
  });
}
