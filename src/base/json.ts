export type JsonObject = Record<string, unknown>;

/** JSON.parse takes any depth, but JSON.stringify and clients overflow their stacks. */
const MAX_DEPTH = 256;
// Random, so that no text from Pulse can pass for a number.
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

/** Parses JSON without rounding any number. Gives `undefined` for text that is not JSON, or too deep. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (isDeeperThan(value, MAX_DEPTH)) return undefined;
    if (!MAY_LOSE_DIGITS.test(text)) return value;
    const marked = text.replace(STRING_OR_NUMBER, (token) =>
      token[0] !== '"' && MAY_LOSE_DIGITS.test(token) && String(Number(token)) !== token
        ? `"${NUMBER_MARK}${token}"`
        : token,
    );
    return marked === text ? value : JSON.parse(marked, reviveExactNumber);
  } catch {
    return undefined;
  }
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  // for...in builds no array, which counts on a fleet of 10,000.
  for (const key in value) {
    const item = (value as JsonObject)[key];
    if (typeof item === "object" && isDeeperThan(item, depth - 1)) return true;
  }
  return false;
}

function reviveExactNumber(_key: string, value: unknown): unknown {
  return typeof value === "string" && value.startsWith(NUMBER_MARK)
    ? new ExactNumber(value.slice(NUMBER_MARK.length))
    : value;
}

export function stringifyJson(value: unknown): string {
  const text = JSON.stringify(value) ?? "null";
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

export function valueAt(root: unknown, path: readonly string[]): unknown {
  return path.reduce((parent, step) => (parent as JsonObject | undefined)?.[step], root);
}

export function omit(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** Adds the adapter's fields to Pulse's. A field of Pulse's that is in the way moves to `pulse_<name>`. */
export function withFields(body: JsonObject, fields: JsonObject): JsonObject {
  const displaced = Object.keys(fields)
    .filter((key) => Object.hasOwn(body, key))
    .map((key) => [`pulse_${key}`, body[key]]);
  return { ...body, ...Object.fromEntries(displaced), ...fields };
}
