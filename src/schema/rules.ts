import { asList, asObject, asTexts, isObject, type JsonObject, stringifyJson } from "../base/json.ts";
import { condition, describeKeyword } from "./rule-words.ts";

/** A constraint that no listing can carry: its words for the description and for errors, and its check. */
export interface Rule {
  text: string;
  holds(value: unknown): boolean;
}

export interface Subschema {
  /** With its references followed, for putting it into words. */
  source: JsonObject;
  matches(value: unknown): boolean;
  /** Where a part is left to Pulse, a match proves nothing, though a mismatch does. */
  exact: boolean;
}

export const LEFT_TO_PULSE = ["patternProperties", "propertyNames", "prefixItems", "contains", "unevaluatedItems"];

/** The rules of one schema. `fields` are the properties that it and its branches declare. */
export function rulesOf(node: JsonObject, fields: string[], subschema: (node: unknown) => Subschema): Rule[] {
  const rules: Rule[] = [];
  const add = (text: string, holds: Rule["holds"]): void => void rules.push({ text, holds });
  const addForObjects = (text: string, holds: (value: JsonObject) => boolean): void =>
    add(text, (value) => !isObject(value) || holds(value));

  for (const keyword of ["oneOf", "anyOf"]) {
    const branches = asList(node[keyword]).map(subschema);
    if (branches.length === 0) continue;
    const choices = branches.map(({ source }) => `(${condition(source)})`).join(" or ");
    add(`Give ${keyword === "oneOf" ? "exactly" : "at least"} one of ${choices}.`, (value) => {
      const matching = branches.filter((branch) => branch.matches(value));
      return matching.length > 0 && (keyword === "anyOf" || matching.filter(({ exact }) => exact).length <= 1);
    });
  }
  if (node.not !== undefined) {
    const { source, exact, matches } = subschema(node.not);
    add(`Do not give ${condition(source)}.`, (value) => !exact || !matches(value));
  }
  if (node.if !== undefined) {
    const [test, met, unmet] = [subschema(node.if), subschema(node.then), subschema(node.else)];
    const otherwise = node.else === undefined ? "" : `; otherwise ${condition(unmet.source)}`;
    const wanted = node.then === undefined ? "anything" : condition(met.source);
    add(
      `With ${condition(test.source)}, give ${wanted}${otherwise}.`,
      (value) => !test.exact || (test.matches(value) ? met : unmet).matches(value),
    );
  }
  const dependencies = [node.dependencies, node.dependentRequired, node.dependentSchemas];
  for (const [name, needs] of dependencies.flatMap((each) => Object.entries(asObject(each)))) {
    const { source, matches } = subschema(Array.isArray(needs) ? { required: asTexts(needs) } : needs);
    addForObjects(`${name} needs ${condition(source)}.`, (value) => !Object.hasOwn(value, name) || matches(value));
  }
  if (node.uniqueItems === true)
    add("No duplicates.", (value) => new Set(asList(value).map(stringifyJson)).size === asList(value).length);
  if (node.unevaluatedProperties === false && node.patternProperties === undefined)
    addForObjects("No other fields.", (value) => Object.keys(value).every((name) => fields.includes(name)));
  for (const [keyword, sign] of [
    ["minProperties", 1],
    ["maxProperties", -1],
  ] as const) {
    const bound = node[keyword];
    if (typeof bound === "number")
      addForObjects(describeKeyword(keyword, bound), (value) => sign * (Object.keys(value).length - bound) >= 0);
  }
  for (const keyword of LEFT_TO_PULSE)
    if (node[keyword] !== undefined) add(describeKeyword(keyword, node[keyword]), () => true);
  return rules;
}
