import { asObject, asTexts, isObject, omit } from "../base/json.ts";
import { clip } from "../base/text.ts";

/** Puts one keyword into words. Most are simply quoted with their JSON. */
export function describeKeyword(keyword: string, value: unknown): string {
  if (keyword === "exclusiveMinimum") return `Must be above ${value}.`;
  if (keyword === "exclusiveMaximum") return `Must be below ${value}.`;
  return `Must satisfy ${keyword} ${clip(JSON.stringify(value), 200)}.`;
}

/** Names the fields and fixed values that a subschema asks for, or quotes it where it asks for more. */
export function condition(schema: unknown): string {
  const { required, properties } = asObject(schema);
  const rest = omit(asObject(schema), [
    "required",
    "properties",
    "type",
    "additionalProperties",
    "description",
    "title",
  ]);
  const parts = new Map(asTexts(required).map((name) => [name, name]));
  for (const [name, property] of Object.entries(asObject(properties))) {
    if (!isObject(property)) continue;
    const { type: _type, description: _description, const: fixed, ...limits } = property;
    if (fixed !== undefined) parts.set(name, `${name}=${JSON.stringify(fixed)}`);
    else if (Object.keys(limits).length > 0) parts.set(name, `${name} ${JSON.stringify(limits)}`);
  }
  const simple = parts.size > 0 && Object.keys(rest).length === 0;
  return clip(simple ? [...parts.values()].join(" and ") : JSON.stringify(schema), 300);
}
