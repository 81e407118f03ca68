import { invalidArguments } from "../base/failure.ts";
import { isObject, type JsonObject, parseJson, stringifyJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { type PlainSchema, propertyOf } from "./plain-schema.ts";

/** This is more than a call may hold, so a list that is too long is refused rather than silently cut. */
const MAX_SPLIT_ITEMS = 100_000;

/** The Go adapter lets a `body` object stand for the body's fields. */
export function unwrapBody(args: JsonObject, pathNames: readonly string[]): JsonObject {
  const { body, ...rest } = args;
  const fields = typeof body === "string" ? parseJson(body) : body;
  if (body === null) return rest;
  if (!isObject(fields)) return args;
  const conflict = Object.keys(fields).find(
    (name) =>
      Object.hasOwn(rest, name) &&
      !pathNames.includes(name) &&
      stringifyJson(rest[name]) !== stringifyJson(fields[name]),
  );
  if (conflict)
    throw invalidArguments(
      `${clip(conflict, 64)} is given twice with different values, once inside body. Give it once.`,
    );
  return { ...fields, ...rest };
}

/**
 * Converts arguments to what their sender meant, such as `"24"` to `24`, where the schema leaves only one meaning.
 * Other values stay as they are, for validation to judge.
 */
export function coerceFields(object: JsonObject, schema: PlainSchema): JsonObject {
  const others = typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined;
  const entries: [string, unknown][] = [];
  for (const [name, value] of Object.entries(object)) {
    const field = propertyOf(schema, name) ?? others;
    if (!field) entries.push([name, value]);
    else if (!meansUnset(value, field) || schema.required?.includes(name)) entries.push([name, coerce(value, field)]);
  }
  return Object.fromEntries(entries);
}

/** Drops the optional fields that are blank, at any depth. Use it only where a blank cannot be meant as a value. */
export function withoutBlanks(object: JsonObject, schema: PlainSchema): JsonObject {
  const entries = Object.entries(object).flatMap(([name, given]) => {
    const field = propertyOf(schema, name);
    const value = field && isObject(given) ? withoutBlanks(given, field) : given;
    return field && isBlank(value) && !schema.required?.includes(name) ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  if (Array.isArray(value)) return value.every(isBlank);
  return value === null || (isObject(value) && Object.keys(value).length === 0);
}

/**
 * Models often send `null` or `""` for a field that they mean to leave out. That is assumed unless the field can hold
 * it.
 */
function meansUnset(value: unknown, schema: PlainSchema): boolean {
  if (value !== null && value !== "") return false;
  const canHold = (option: PlainSchema): boolean =>
    hasType(value, option.type) && !option.format && !option.minLength && (option.enum?.includes(value) ?? true);
  return !(schema.anyOf ?? [schema]).some(canHold);
}

function coerce(value: unknown, schema: PlainSchema): unknown {
  if (schema.anyOf) {
    const fitting = schema.anyOf.filter((option) => hasType(value, option.type));
    const options =
      fitting.length > 0 ? fitting : schema.anyOf.filter((option) => hasType(coerce(value, option), option.type));
    return options.length === 1 ? coerce(value, options[0] as PlainSchema) : value;
  }
  const text = typeof value === "string" ? value.trim() : undefined;
  switch (schema.type) {
    case "string":
      return coerceString(value, schema);
    case "integer":
    case "number":
      return text && /^[+-]?\d+(\.\d+)?$/.test(text) && text.length <= 15 ? Number(text) : value;
    case "boolean":
      return coerceBoolean(value);
    case "object": {
      const object = text === undefined ? value : parseJson(text);
      return isObject(object) ? coerceFields(object, schema) : value;
    }
    case "array":
      return toList(value, schema.items ?? {})?.map((item) => coerce(item, schema.items ?? {})) ?? value;
    default:
      return value;
  }
}

function coerceBoolean(value: unknown): unknown {
  if (typeof value !== "string" && typeof value !== "number") return value;
  const word = String(value).trim().toLowerCase();
  if (word === "true" || word === "1") return true;
  return word === "false" || word === "0" ? false : value;
}

function coerceString(value: unknown, schema: PlainSchema): unknown {
  const text = Number.isSafeInteger(value) ? String(value) : value;
  if (typeof text !== "string") return value;
  if (schema.enum && !schema.enum.includes(text)) {
    const matches = schema.enum.filter((known) => String(known).toLowerCase() === text.trim().toLowerCase());
    return matches.length === 1 ? matches[0] : text;
  }
  return schema.format === "date-time" ? toRfc3339(text) : text;
}

function toRfc3339(text: string): string {
  // A time with no zone has several meanings, so it is left to fail.
  const [, date, time, seconds = ":00", zone] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:[\d.]+)? ?(Z|UTC|[+-]\d\d:?\d\d)$/i.exec(text.trim()) ?? [];
  if (!zone) return text;
  const offset = /^[+-]/.test(zone) ? zone.replace(/(\d\d):?(\d\d)/, "$1:$2") : "Z";
  return `${date}T${time}${seconds}${offset}`;
}

function toList(value: unknown, items: PlainSchema): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  if (typeof value !== "string") return value === null ? undefined : [value];
  if (value.trim().startsWith("[")) {
    const list = parseJson(value);
    return Array.isArray(list) ? list : undefined;
  }
  // In free text a comma may be a separator or part of the one value.
  if (value.includes(",")) return items.enum ? value.split(",", MAX_SPLIT_ITEMS) : undefined;
  return [value];
}

function hasType(value: unknown, type: string | undefined): boolean {
  if (type === "integer") return Number.isInteger(value);
  if (type === undefined) return true;
  if (value === null) return type === "null";
  return type === (Array.isArray(value) ? "array" : typeof value);
}
