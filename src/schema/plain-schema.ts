import { asObject, asText, asTexts, isObject, type JsonObject, valueAt } from "../base/json.ts";
import { describeRule, type Rule } from "./rules.ts";

/** The part of JSON Schema that zod converts exactly and that every model provider takes. */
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

const TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"];
const BOUNDS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"] as const;
const LIFTED = [
  ...["not", "if", "dependencies", "dependentRequired", "dependentSchemas", "patternProperties", "propertyNames"],
  ...["unevaluatedProperties", "unevaluatedItems", "minProperties", "maxProperties", "prefixItems", "contains"],
  ...["uniqueItems", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"],
];
const COMPOSITE = new Set(["$ref", "allOf", "anyOf", "oneOf", ...LIFTED]);
/** References can multiply; past this many the rest are left to the full check. */
const MAX_INLINED_REFERENCES = 200;

/** Splits any JSON Schema into a plain object schema and the rules that had to come out of it. */
export class SchemaSplit {
  readonly plain: PlainSchema;
  readonly rules: Rule[] = [];
  /** Whether `plain` alone accepts exactly what `source` does. */
  exact = true;
  private inlined = 0;

  constructor(readonly source: JsonObject) {
    const { description: _, default: __, ...root } = this.simplify(source, "", []);
    this.plain = { ...root, type: "object", properties: root.properties ?? {} };
  }

  private simplify(node: unknown, field: string, references: string[]): PlainSchema {
    if (!isObject(node)) {
      if (node === false) this.exact = false;
      return {};
    }
    const simplify = (child: unknown): PlainSchema => this.simplify(child, field, references);
    let plain = this.ownKeywords(node, field, references);
    // Nearly every node ends here, and all of them are visited before the first tools/list.
    if (!Object.keys(node).some((keyword) => COMPOSITE.has(keyword))) return plain;
    if (typeof node.$ref === "string") plain = this.both(plain, this.inline(node.$ref, field, references));
    for (const part of asList(node.allOf)) plain = this.both(plain, simplify(part));
    for (const keyword of ["anyOf", "oneOf"]) {
      if (asList(node[keyword]).length === 0) continue;
      // A branch's own rules hold only in that branch, so they must not be stated for the whole.
      const stated = this.rules.length;
      const branches = asList(node[keyword]).map(simplify);
      const nested = field !== "" && !plain.type && !plain.anyOf;
      const hadRules = this.rules.splice(stated).length > 0;
      plain = nested ? { ...plain, anyOf: branches } : withOptional(plain, branches);
      if (!nested || hadRules || keyword === "oneOf") this.lift(keyword, node, field);
    }
    for (const keyword of LIFTED) if (node[keyword] !== undefined) this.lift(keyword, node, field);
    const stated = this.rules.length;
    const conditional = [node.then, node.else, ...Object.values(asObject(node.dependentSchemas))];
    plain = withOptional(plain, conditional.filter(isObject).map(simplify));
    this.rules.splice(stated);
    return plain;
  }

  private ownKeywords(node: JsonObject, field: string, references: string[]): PlainSchema {
    const plain: PlainSchema = {};
    const description = asText(node.description);
    if (description) plain.description = description;
    if (node.default !== undefined) plain.default = node.default;
    const types = asTexts([node.type].flat()).filter((type) => TYPES.includes(type));
    if (types.length > 1 && field !== "") {
      const { description: _, default: __, ...rest } = node;
      return { ...plain, anyOf: types.map((type) => this.ownKeywords({ ...rest, type }, field, references)) };
    }

    const values = Object.hasOwn(node, "const") ? [node.const] : asList(node.enum);
    const type = (field === "" ? "object" : types[0]) ?? impliedType(node, values);
    if (type) plain.type = type;
    if (type === "null") return plain;
    if (values.some((value) => typeof value === "object" && value !== null)) {
      this.lift("enum", { enum: values }, field);
    } else if (values.length > 0) {
      plain.enum = values.filter((value) => value !== null || !type);
    }
    for (const bound of BOUNDS) if (typeof node[bound] === "number") plain[bound] = node[bound];
    if (!type && (node.pattern || BOUNDS.some((bound) => bound in plain))) this.exact = false;

    if (type === "string") Object.assign(plain, this.stringKeywords(node, field));
    if (type === "array") {
      const positional = node.prefixItems !== undefined || Array.isArray(node.items);
      if (Array.isArray(node.items)) this.lift("items", node, field);
      plain.items = positional ? {} : this.simplify(node.items, `${field}[]`, references);
    }
    if (type === "object") Object.assign(plain, this.objectKeywords(node, field, references));
    return plain;
  }

  private stringKeywords(node: JsonObject, field: string): PlainSchema {
    const plain: PlainSchema = {};
    if (node.format === "date-time") plain.format = "date-time";
    else if (node.format !== undefined) this.lift("format", node, field);
    if (typeof node.pattern === "string" && isPortablePattern(node.pattern)) plain.pattern = node.pattern;
    else if (node.pattern !== undefined) this.lift("pattern", node, field);
    return plain;
  }

  private objectKeywords(node: JsonObject, field: string, references: string[]): PlainSchema {
    const below = (name: string): string => (field ? `${field}.${name}` : name);
    const required = asTexts(node.required);
    const declared = { ...Object.fromEntries(required.map((name) => [name, true])), ...asObject(node.properties) };
    const properties = Object.entries(declared).map(([name, child]) => [
      name,
      this.simplify(child, below(name), references),
    ]);
    const plain: PlainSchema = {};
    if (properties.length > 0) plain.properties = Object.fromEntries(properties);
    if (required.length > 0) plain.required = required;
    const others = node.patternProperties === undefined ? node.additionalProperties : undefined;
    if (typeof others === "boolean") plain.additionalProperties = others;
    if (isObject(others)) plain.additionalProperties = this.simplify(others, below("*"), references);
    return plain;
  }

  private inline(reference: string, field: string, references: string[]): PlainSchema {
    if (!/^#(\/|$)/.test(reference) || references.includes(reference) || ++this.inlined > MAX_INLINED_REFERENCES)
      return {};
    const steps = reference.split("/").slice(1);
    const target = valueAt(
      this.source,
      steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")),
    );
    return this.simplify(target, field, [...references, reference]);
  }

  /** Accepts at least what both accept. The full check narrows it to exactly that. */
  private both(first: PlainSchema, second: PlainSchema): PlainSchema {
    this.exact = false;
    const merged = { ...second, ...first };
    if (first.properties && second.properties) {
      const shared = Object.entries(second.properties).map(([name, schema]) => [
        name,
        this.both(propertyOf(first, name) ?? {}, schema),
      ]);
      merged.properties = { ...first.properties, ...Object.fromEntries(shared) };
    }
    if (first.required && second.required) merged.required = [...new Set([...first.required, ...second.required])];
    return merged;
  }

  private lift(keyword: string, node: JsonObject, field: string): void {
    this.exact = false;
    const text = describeRule(keyword, node, this.source);
    if (text) this.rules.push({ keyword, text: field ? `${field}: ${text}` : text });
  }
}

export function propertyOf(schema: PlainSchema, name: string): PlainSchema | undefined {
  return schema.properties && Object.hasOwn(schema.properties, name) ? schema.properties[name] : undefined;
}

/** Adds, as optional, the properties that only some branches declare. */
function withOptional(plain: PlainSchema, branches: PlainSchema[]): PlainSchema {
  const names = new Set(branches.flatMap((branch) => Object.keys(branch.properties ?? {})));
  const added = [...names]
    .filter((name) => Object.keys(propertyOf(plain, name) ?? {}).length === 0)
    .map((name) => [name, either(branches.map((branch) => propertyOf(branch, name) ?? {}))]);
  return added.length === 0 ? plain : { ...plain, properties: { ...plain.properties, ...Object.fromEntries(added) } };
}

function either(options: PlainSchema[]): PlainSchema {
  const stated = options.filter((option) => Object.keys(option).length > 0);
  const [first = {}, ...others] = new Map(stated.map((option) => [JSON.stringify(option), option])).values();
  if (others.length === 0) return first;
  if (stated.every((option) => option.enum && option.type === first.type)) {
    return { ...first, enum: [...new Set(stated.flatMap((option) => option.enum))] };
  }
  return { anyOf: [first, ...others] };
}

function impliedType(node: JsonObject, values: unknown[]): string | undefined {
  if (node.properties !== undefined || node.required !== undefined) return "object";
  if (node.items !== undefined) return "array";
  return values.length > 0 && values.every((value) => typeof value === "string") ? "string" : undefined;
}

/** Pulse's patterns are Go's, which has syntax that JavaScript rejects or reads in another way. */
function isPortablePattern(pattern: string): boolean {
  try {
    return !/\\[pPAzQ]|\[:\w+:\]/.test(new RegExp(pattern).source);
  } catch {
    return false;
  }
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
