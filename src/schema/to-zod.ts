// Converts a capability's JSON Schema to zod. `z.fromJSONSchema` is used only for single values, because it loses
// the branches of a root `oneOf`, ignores `dependencies`, lets a default stand in for a required field, and
// compiles patterns that were written for Go. Objects, lists and the rules between fields are built here.
import * as z from "zod";
import { asList, asObject, asText, asTexts, isObject, type JsonObject, omit, valueAt } from "../base/json.ts";
import { RecentMap } from "../base/recent-map.ts";
import { describeInput } from "./plain-schema.ts";
import { type Branch, type Rule, rulesOf } from "./rules.ts";

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"];
const SCALAR_TYPES = ["string", "number", "integer", "boolean", "null"];
/** References can recur and multiply. Those beyond the first two limits are not followed, and are left to Pulse. */
const MAX_RECURSION = 3;
const MAX_REFERENCES = 200;
const MAX_NODES = 20_000;

/** Simple fields are reused, because Pulse's node tools share 28 of them, and building schemas is a third of start-up. */
const simpleFields = new RecentMap<z.ZodType>(500);

/** The zod schema of a capability's arguments. */
export function toZod(root: JsonObject): z.ZodObject {
  return new Converter(root).convert({ ...root, type: "object" }, []) as z.ZodObject;
}

class Converter {
  private references = 0;
  private nodes = 0;
  /** Counts the constraints that are not checked here. */
  private unchecked = 0;

  constructor(private readonly root: JsonObject) {}

  /** `trail` lists the references that were followed to reach `node`, so that recursion can be stopped. */
  convert(node: unknown, trail: string[]): z.ZodType {
    if (++this.nodes > MAX_NODES) throw new Error("it is too intricate");
    if (node === false) return z.unknown().refine(() => false, "Leave it out.");
    const followed = [...trail];
    const parts = this.partsOf(node, followed);
    const merged = merge(parts);
    // A bare `anyOf` becomes a union, which the listing can carry, so it needs no rule.
    const isBareUnion = parts.length === 1 && merged.type === undefined && merged.properties === undefined;
    const rules = parts.flatMap((part) =>
      rulesOf(isBareUnion ? omit(part, ["anyOf"]) : part, {
        resolve: (child) => this.resolve(child, followed),
        branch: (child) => this.branch(child, followed),
      }),
    );
    // Several parts are merged into a schema that may be looser than they are together.
    if (parts.length > 1 || hasUncheckedText(merged) || rules.some(({ holds }) => !holds)) this.unchecked++;

    const structure = this.structure(merged, this.branchFields(merged, followed), followed);
    return withChecks(structure, rules).register(z.globalRegistry, notesOf(merged, rules));
  }

  private branch(node: unknown, trail: string[]): Branch {
    const uncheckedBefore = this.unchecked;
    const schema = this.convert(node, trail);
    return { isFullyChecked: this.unchecked === uncheckedBefore, matches: (value) => schema.safeParse(value).success };
  }

  private resolve(node: unknown, trail: string[]): JsonObject {
    return merge(this.partsOf(node, [...trail]));
  }

  /** The schema itself, and those that `$ref` and `allOf` add to it. */
  private partsOf(node: unknown, trail: string[]): JsonObject[] {
    const { $ref: reference, allOf, ...own } = asObject(node);
    const added = [...asList(allOf)];
    if (typeof reference === "string") {
      const recursion = trail.filter((earlier) => earlier === reference).length;
      if (/^#(\/|$)/.test(reference) && recursion < MAX_RECURSION && ++this.references <= MAX_REFERENCES) {
        const steps = reference.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
        trail.push(reference);
        added.push(valueAt(this.root, steps.slice(1)));
      } else this.unchecked++;
    }
    const parts = [own, ...added.flatMap((part) => (part === false ? [{ not: {} }] : this.partsOf(part, trail)))];
    return parts.filter((part) => Object.keys(part).length > 0);
  }

  /** The fields that only some branches declare. They are listed as optional, and only their branch checks them. */
  private branchFields(node: JsonObject, trail: string[]): Map<string, z.ZodType> {
    const branches = [node.oneOf, node.anyOf, node.then, node.else, Object.values(asObject(node.dependentSchemas))];
    const forms = new Map<string, unknown[]>();
    for (const branch of branches.flat().filter(isObject)) {
      const { properties, required } = this.resolve(branch, trail);
      const declared = { ...Object.fromEntries(asTexts(required).map((name) => [name, {}])), ...asObject(properties) };
      for (const [name, form] of Object.entries(declared)) {
        if (!Object.hasOwn(asObject(node.properties), name)) forms.set(name, [...(forms.get(name) ?? []), form]);
      }
    }
    const listed = (options: unknown[]): z.ZodType => {
      const { plain } = describeInput(z.object({ field: this.convert(either(options), trail) }));
      return z.unknown().meta({ ...plain.properties?.field });
    };
    return new Map([...forms].map(([name, options]) => [name, listed(options)]));
  }

  private structure(node: JsonObject, optional: Map<string, z.ZodType>, trail: string[]): z.ZodType {
    const values = Object.hasOwn(node, "const") ? [node.const] : asList(node.enum);
    const types = asTexts([node.type ?? impliedType(node)].flat());
    if (values.length > 0 && values.every((value) => typeof value !== "object" || value === null))
      return z.literal(values as z.util.Literal[]);
    if (types.length > 1) return z.union(types.map((type) => this.structure({ ...node, type }, optional, trail)));
    const [type] = types;
    if (type === "object") return this.object(node, optional, trail);
    if (type === "array") {
      const items = z.array(node.prefixItems === undefined ? this.convert(node.items, trail) : z.unknown());
      const least = typeof node.minItems === "number" ? items.min(node.minItems) : items;
      return typeof node.maxItems === "number" ? least.max(node.maxItems) : least;
    }
    if (type && SCALAR_TYPES.includes(type)) return scalar(node, type);
    const options = asList(node.anyOf ?? node.oneOf);
    if (options.length > 0) return z.union(options.map((option) => this.convert(option, trail)));
    if (!BOUNDS.some((bound) => bound in node)) return z.unknown();
    // With no type given, a bound applies only to the values of the type that it is made for.
    const byType = new Map<string, z.ZodType>(["string", "number"].map((each) => [each, scalar(node, each)]));
    return z.unknown().refine((value) => byType.get(typeof value)?.safeParse(value).success ?? true, "Out of range.");
  }

  private object(node: JsonObject, optional: Map<string, z.ZodType>, trail: string[]): z.ZodType {
    const required = asTexts(node.required);
    const properties = asObject(node.properties);
    const fieldOf = (name: string): z.ZodType => {
      const isRequired = required.includes(name);
      const make = (): z.ZodType => {
        const field = Object.hasOwn(properties, name)
          ? this.convert(properties[name], trail)
          : (optional.get(name) ?? z.unknown());
        return isRequired ? field : field.optional();
      };
      if (!isSimple(properties[name])) return make();
      const key = JSON.stringify([properties[name], isRequired]);
      const field = simpleFields.get(key) ?? make();
      simpleFields.set(key, field);
      return field;
    };
    const names = new Set([...Object.keys(properties), ...required, ...optional.keys()]);
    const shape = Object.fromEntries([...names].map((name) => [name, fieldOf(name)]));
    const others = node.patternProperties === undefined ? node.additionalProperties : undefined;
    if (others === false) return z.strictObject(shape);
    return isObject(others) ? z.object(shape).catchall(this.convert(others, trail)) : z.looseObject(shape);
  }
}

/** A pattern is written for Go, and the only format that zod reads as Pulse does is `date-time`. */
function hasUncheckedText({ pattern, format }: JsonObject): boolean {
  return pattern !== undefined || (format ?? "date-time") !== "date-time";
}

function withChecks(schema: z.ZodType, rules: Rule[]): z.ZodType {
  if (!rules.some(({ holds }) => holds)) return schema;
  return schema.superRefine((value, context) => {
    for (const { text, holds } of rules)
      if (holds && !holds(value)) context.addIssue({ code: "custom", message: text });
  });
}

function isSimple(node: unknown): boolean {
  return isObject(node) && Object.keys(omit(node, ["type", "description"])).length === 0;
}

function scalar(node: JsonObject, type: string): z.ZodType {
  const bounds = BOUNDS.filter((bound) => bound in node).map((bound) => [bound, node[bound]]);
  const format = node.format === "date-time" ? "date-time" : undefined;
  return z.fromJSONSchema({ type, format, ...Object.fromEntries(bounds) });
}

/** What the listing shows but zod does not act on. Pulse applies a default itself, and checks a pattern itself. */
function notesOf(node: JsonObject, rules: Rule[]): JsonObject {
  const notes = {
    description: asText(node.description),
    default: node.default,
    pattern: isPortablePattern(node.pattern) ? node.pattern : undefined,
    additionalProperties: node.additionalProperties === true || undefined,
    rules: rules.length > 0 ? rules.map(({ text }) => text) : undefined,
  };
  return Object.fromEntries(Object.entries(notes).filter(([, note]) => note !== undefined));
}

/** Joins parts into one schema. Where they disagree the first wins, so the result is never stricter than all together. */
function merge(parts: JsonObject[]): JsonObject {
  const all = (keyword: string): unknown[] => parts.map((part) => part[keyword]).filter(Boolean);
  const firstWins = (objects: unknown[]): JsonObject =>
    Object.fromEntries(objects.toReversed().flatMap((each) => Object.entries(asObject(each))));
  return {
    ...firstWins(parts),
    ...(all("required").length > 1 && { required: all("required").flat() }),
    ...(all("properties").length > 1 && { properties: firstWins(all("properties")) }),
  };
}

/** One schema for a field that several branches declare, each in its own way. */
function either(options: unknown[]): unknown {
  const stated = options.map(asObject).filter((option) => Object.keys(option).length > 0);
  const distinct = [...new Map(stated.map((option) => [JSON.stringify(option), option])).values()];
  if (distinct.length <= 1) return distinct[0];
  const values = distinct.map((option) => option.enum ?? (option.const === undefined ? undefined : [option.const]));
  return values.every(Boolean) ? { enum: [...new Set(values.flat())] } : { anyOf: distinct };
}

function impliedType(node: JsonObject): string | undefined {
  if (node.properties !== undefined || node.required !== undefined) return "object";
  return node.items === undefined ? undefined : "array";
}

/** Go has syntax that a client's JavaScript would reject, or read in another way. */
function isPortablePattern(pattern: unknown): boolean {
  try {
    return typeof pattern === "string" && !/\\[pPAzQ]|\[:\w{1,10}:\]/.test(new RegExp(pattern).source);
  } catch {
    return false;
  }
}
