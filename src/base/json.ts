export type JsonObject = Record<string, unknown>;

/** JSON.parse accepts any depth, but JSON.stringify and clients overflow their stacks on deep values. */
const MAX_DEPTH = 256;
/** A parsed value takes up to about 100 bytes however short its text is, so their number is limited. */
export const MAX_VALUES = 1_000_000;
const BYTES_PER_VALUE = 64;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST] = [0x22, 0x5c, 0x2c, 0x5b, 0x5d];
/** The one bit in which `{` and `}` differ from `[` and `]`. */
const BRACE_BIT = 0x20;
// The mark is random, so that no text from Pulse can be mistaken for a marked number.
const NUMBER_MARK = `exact${Math.random().toString(36).slice(2)}:`;
const MARKED_NUMBER = new RegExp(`"${NUMBER_MARK}([-+.\\deE]+)"`, "g");
const MAY_LOSE_DIGITS = /(?:^|[:,[\s])-?(?:\d{16}|\d+\.\d{20}|[\d.]+[eE][-+]?\d{3})/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[-+.\deE]*/g;

/** A number that a double cannot hold, such as a 64-bit counter. `stringifyJson` restores it. */
class ExactNumber {
  constructor(private readonly digits: string) {}

  toJSON(): string {
    return NUMBER_MARK + this.digits;
  }
}

/** Parses JSON without rounding any number. Gives `undefined` for text that is not JSON, or too deep or large. */
export function parseJson(text: string): unknown {
  try {
    const { depth, values } = measureJson(text);
    if (depth > MAX_DEPTH || values > MAX_VALUES) return undefined;
    const value: unknown = JSON.parse(text);
    if (!MAY_LOSE_DIGITS.test(text)) return value;
    const marked = text.replace(STRING_OR_NUMBER, markIfInexact);
    return marked === text ? value : JSON.parse(marked, reviveExactNumber);
  } catch {
    return undefined;
  }
}

/** Measures JSON text without parsing it, so that nothing is allocated yet. `memory` is an estimate in bytes. */
export function measureJson(text: string): { depth: number; values: number; memory: number } {
  let [level, depth, values] = [0, 0, 1];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index);
    else if (code === COMMA) values++;
    else if ((code & ~BRACE_BIT) === CLOSE_LIST) level--;
    else if ((code & ~BRACE_BIT) === OPEN_LIST) {
      depth = Math.max(depth, ++level);
      values++;
    }
  }
  return { depth, values, memory: text.length + values * BYTES_PER_VALUE };
}

/** Turns a number that a double would round into a marked string. Any other token stays as it is. */
function markIfInexact(token: string): string {
  const isInexact = token[0] !== '"' && MAY_LOSE_DIGITS.test(token) && String(Number(token)) !== token;
  return isInexact ? `"${NUMBER_MARK}${token}"` : token;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text.charCodeAt(end - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}

function reviveExactNumber(_key: string, value: unknown): unknown {
  return typeof value === "string" && value.startsWith(NUMBER_MARK)
    ? new ExactNumber(value.slice(NUMBER_MARK.length))
    : value;
}

export function stringifyJson(value: unknown): string {
  return restoreNumbers(JSON.stringify(value) ?? "null");
}

/** Turns the marked numbers back into digits, in text that a plain `JSON.stringify` has made. */
export function restoreNumbers(text: string): string {
  return text.includes(NUMBER_MARK) ? text.replace(MARKED_NUMBER, "$1") : text;
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(stringifyJson(value));
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asObjects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** The value if it is a string with something in it. */
export function asText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function asTexts(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

/** A copy with every string changed, keys included. */
export function mapStrings(value: unknown, change: (text: string, isKey: boolean) => string): unknown {
  if (typeof value === "string") return change(value, false);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key, true), mapStrings(item, change)]));
}

export function valueAt(root: unknown, path: readonly string[]): unknown {
  return path.reduce((parent, step) => (parent as JsonObject | undefined)?.[step], root);
}

export function omit(object: JsonObject, keys: readonly string[]): JsonObject {
  const left = new Set(keys);
  return Object.fromEntries(Object.entries(object).filter(([key]) => !left.has(key)));
}

/** Adds the adapter's fields to Pulse's. A field of Pulse's that is in the way moves to `pulse_<name>`. */
export function withFields<Body extends JsonObject, Fields extends JsonObject>(
  body: Body,
  fields: Fields,
): Body & Fields {
  const displaced = Object.keys(fields)
    .filter((key) => Object.hasOwn(body, key))
    .map((key) => [`pulse_${key}`, body[key]]);
  return { ...body, ...Object.fromEntries(displaced), ...fields };
}
