import * as z from "zod";
import { asList, asObject, asTexts, isObject, type JsonObject } from "../base/json.ts";
import { describeKeyword } from "./rules.ts";

/** The part of JSON Schema that every model provider takes. */
export interface PlainSchema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: PlainSchema;
  properties?: Record<string, PlainSchema>;
  required?: string[];
  additionalProperties?: boolean | PlainSchema;
  anyOf?: PlainSchema[];
}

const KEPT = new Set([
  ...["type", "description", "default", "enum", "format", "pattern", "required", "additionalProperties"],
  ...["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"],
]);

/** Converts a zod schema to plain JSON Schema. The rules that this cannot express are returned as sentences. */
export function describeInput(input: z.ZodType): { plain: PlainSchema; rules: string[] } {
  const rules: string[] = [];
  const { description: _, default: __, ...plain } = toPlain(z.toJSONSchema(input, { io: "input" }), "", rules);
  return { plain: { ...plain, properties: plain.properties ?? {} }, rules: [...new Set(rules)] };
}

export function propertyOf(schema: PlainSchema, name: string): PlainSchema | undefined {
  return schema.properties && Object.hasOwn(schema.properties, name) ? schema.properties[name] : undefined;
}

function toPlain(node: JsonObject, field: string, rules: string[]): PlainSchema {
  const plain: JsonObject = {};
  const say = (text: string): void => void rules.push(field ? `${field}: ${text}` : text);
  const below = (child: unknown, step: string): PlainSchema =>
    toPlain(asObject(child), field ? field + step : step.slice(1), rules);
  for (const [keyword, value] of Object.entries(node)) {
    if (isNoise(keyword, value, node)) continue;
    if (keyword === "rules") asTexts(value).forEach(say);
    else if (keyword === "const") plain.enum = [value];
    else if (keyword === "type" && Array.isArray(value)) plain.anyOf = value.map((type) => ({ type }));
    else if (keyword === "anyOf") plain.anyOf = asList(value).map((option) => below(option, ""));
    else if (keyword === "items") plain.items = below(value, "[]");
    else if (keyword === "additionalProperties" && isObject(value)) plain[keyword] = below(value, ".*");
    else if (keyword === "properties") {
      const fields = Object.entries(asObject(value)).map(([name, child]) => [name, below(child, `.${name}`)]);
      plain.properties = Object.fromEntries(fields);
    } else if (KEPT.has(keyword)) plain[keyword] = value;
    else say(describeKeyword(keyword, value));
  }
  return plain;
}

/** Whether zod has written a keyword that tells a model nothing, such as the bounds of every integer. */
function isNoise(keyword: string, value: unknown, node: JsonObject): boolean {
  if (keyword === "$schema" || keyword === "propertyNames") return true;
  if (keyword === "pattern") return node.format !== undefined;
  if (keyword === "minimum" || keyword === "maximum") return Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER;
  return (keyword === "additionalProperties" || keyword === "properties") && isObject(value) && !Object.keys(value)[0];
}
