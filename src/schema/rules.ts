import { asObject, asTexts, isObject, type JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";

/** A constraint that the advertised schema leaves out, in words for the description and for errors. */
export interface Rule {
  keyword: string;
  text: string;
}

export function describeRule(keyword: string, node: JsonObject, root: JsonObject): string | undefined {
  const value = node[keyword];
  switch (keyword) {
    case "oneOf":
    case "anyOf": {
      const branches = (value as unknown[]).map((branch) => `(${condition(definitionOf(branch, root))})`);
      return `Give ${keyword === "oneOf" ? "exactly" : "at least"} one of ${branches.join(" or ")}.`;
    }
    case "dependencies":
    case "dependentRequired":
    case "dependentSchemas":
      return Object.entries(asObject(value))
        .map(([name, needs]) => `${name} needs ${Array.isArray(needs) ? needs.join(" and ") : condition(needs)}.`)
        .join(" ");
    case "not":
      return `Do not give ${condition(value)}.`;
    case "if": {
      const otherwise = node.else === undefined ? "" : `; otherwise ${condition(node.else)}`;
      return `With ${condition(value)}, give ${node.then === undefined ? "anything" : condition(node.then)}${otherwise}.`;
    }
    case "uniqueItems":
      return value ? "No duplicates." : undefined;
    case "unevaluatedProperties":
      return value === false ? "No other fields." : undefined;
    case "exclusiveMinimum":
      return `Must be above ${value === true ? node.minimum : value}.`;
    case "exclusiveMaximum":
      return `Must be below ${value === true ? node.maximum : value}.`;
    default:
      return `Must satisfy ${keyword} ${clip(JSON.stringify(value), 200)}.`;
  }
}

function definitionOf(branch: unknown, root: JsonObject): unknown {
  const [, section = "", name = ""] = /^#\/([^/]+)\/([^/]+)$/.exec(String(asObject(branch).$ref)) ?? [];
  return asObject(root[section])[name] ?? branch;
}

/** Names the fields and fixed values that a subschema asks for, or quotes it where it asks for more. */
function condition(schema: unknown): string {
  const {
    required,
    properties,
    type: _,
    additionalProperties: __,
    description: ___,
    title: ____,
    ...rest
  } = asObject(schema);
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
