// The constraints that a plain listing cannot carry. Each is put into words for the tool's description.
// Only the kinds that Pulse's manifests use are also checked here: a choice between branches, and a field
// that needs other fields. Pulse checks the rest.
import { asList, asObject, asTexts, isObject, type JsonObject, omit } from "../base/json.ts";
import { clip } from "../base/text.ts";

export interface Rule {
  /** The rule in words, for the description and for an error. */
  text: string;
  /** Absent where the rule is left to Pulse. */
  holds?(value: unknown): boolean;
}

/** One option of a `oneOf` or an `anyOf`. */
export interface Branch {
  matches(value: unknown): boolean;
  /** Whether all of it is checked here. If not, a value that matches may still be one that Pulse refuses. */
  isFullyChecked: boolean;
}

export interface Subschemas {
  /** The subschema with its references followed. */
  resolve(node: unknown): JsonObject;
  branch(node: unknown): Branch;
}

/** These have no better words than their own JSON. */
const QUOTED_KEYWORDS = [
  "minProperties",
  "maxProperties",
  "patternProperties",
  "propertyNames",
  "prefixItems",
  "contains",
  "unevaluatedItems",
];

export function rulesOf(node: JsonObject, subschemas: Subschemas): Rule[] {
  const inWords = (subschema: unknown): string => condition(subschemas.resolve(subschema));
  const rules: Rule[] = [];
  for (const keyword of ["oneOf", "anyOf"] as const) {
    const options = asList(node[keyword]);
    if (options.length > 0) rules.push(choiceRule(keyword, options.map(inWords), options.map(subschemas.branch)));
  }
  if (node.not !== undefined) rules.push({ text: `Do not give ${inWords(node.not)}.` });
  if (node.if !== undefined) {
    const wanted = node.then === undefined ? "anything" : inWords(node.then);
    const otherwise = node.else === undefined ? "" : `; otherwise ${inWords(node.else)}`;
    rules.push({ text: `With ${inWords(node.if)}, give ${wanted}${otherwise}.` });
  }
  const dependencies = [node.dependencies, node.dependentRequired, node.dependentSchemas];
  for (const [name, needs] of dependencies.flatMap((each) => Object.entries(asObject(each)))) {
    if (Array.isArray(needs)) rules.push(dependencyRule(name, asTexts(needs)));
    else rules.push({ text: `${name} needs ${inWords(needs)}.` });
  }
  if (node.uniqueItems === true) rules.push({ text: "No duplicates." });
  if (node.unevaluatedProperties === false && node.patternProperties === undefined)
    rules.push({ text: "No other fields." });
  for (const keyword of QUOTED_KEYWORDS)
    if (node[keyword] !== undefined) rules.push({ text: describeKeyword(keyword, node[keyword]) });
  return rules;
}

function choiceRule(keyword: "oneOf" | "anyOf", descriptions: string[], branches: Branch[]): Rule {
  const choices = descriptions.map((description) => `(${description})`).join(" or ");
  return {
    text: `Give ${keyword === "oneOf" ? "exactly" : "at least"} one of ${choices}.`,
    holds(value) {
      const matching = branches.filter((branch) => branch.matches(value));
      const certain = matching.filter(({ isFullyChecked }) => isFullyChecked);
      return matching.length > 0 && (keyword === "anyOf" || certain.length <= 1);
    },
  };
}

function dependencyRule(name: string, needed: string[]): Rule {
  return {
    text: `${name} needs ${condition({ required: needed })}.`,
    holds: (value) =>
      !isObject(value) || !Object.hasOwn(value, name) || needed.every((field) => Object.hasOwn(value, field)),
  };
}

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
