import { asObject, asText, asTexts, type JsonObject } from "../base/json.ts";
import type { PlainSchema } from "./plain-schema.ts";

const CURSOR_SCHEMA: PlainSchema = {
  type: "string",
  description: "Continues the last result.",
};

/** Returns the input schema for `tools/list`, and sentences that say what had to be left out of it. */
export function advertiseInput(plain: PlainSchema): { schema: PlainSchema; rules: string[] } {
  const rules: string[] = [];
  const schema = withoutEmptyEnums(plain, "", rules);
  return {
    schema: { ...schema, properties: { ...schema.properties, cursor: schema.properties?.cursor ?? CURSOR_SCHEMA } },
    rules,
  };
}

/** Gemini rejects a whole request over one empty enum value. */
function withoutEmptyEnums(schema: PlainSchema, field: string, rules: string[]): PlainSchema {
  const { enum: values, properties, items, anyOf, additionalProperties: others } = schema;
  const visit = (child: PlainSchema, name: string): PlainSchema => withoutEmptyEnums(child, name, rules);
  const result = { ...schema };
  if (values?.includes("")) {
    rules.push(`${field} also takes the empty string "".`);
    result.enum = values.filter((value) => value !== "");
  }
  if (result.enum?.length === 0) delete result.enum;
  if (properties) {
    const entries = Object.entries(properties).map(([name, child]) => [
      name,
      visit(child, field ? `${field}.${name}` : name),
    ]);
    result.properties = Object.fromEntries(entries);
  }
  if (items) result.items = visit(items, `${field}[]`);
  if (anyOf) result.anyOf = anyOf.map((option) => visit(option, field));
  if (typeof others === "object") result.additionalProperties = visit(others, `${field}.*`);
  return result;
}

/**
 * Names and describes Pulse's fields without constraining them. Clients throw away a result that
 * misses its schema, and a `null` list or a page of a result must still reach the model.
 */
export function advertiseOutput(schema: JsonObject): JsonObject {
  const properties = Object.entries(asObject(schema.properties)).map(([name, property]) => {
    const { type, description } = asObject(property);
    const kind = asTexts([type].flat()).join(" or ");
    return [name, { description: [kind && `(${kind})`, asText(description)].filter(Boolean).join(" ") }];
  });
  return { type: "object", properties: Object.fromEntries(properties), additionalProperties: true };
}
