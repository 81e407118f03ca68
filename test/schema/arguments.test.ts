import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { coerceFields } from "../../src/schema/coerce.ts";
import { Parameters } from "../../src/schema/parameters.ts";
import { toZod } from "../../src/schema/to-zod.ts";

test("typed values, and their JSON text, coerce to the same value", () => {
  const typed = fc.oneof(
    fc.tuple(fc.constant({ type: "integer" }), fc.integer()),
    fc.tuple(fc.constant({ type: "boolean" }), fc.boolean()),
    fc.tuple(fc.constant({ type: "array", items: { type: "string" } }), fc.array(fc.string())),
    fc.tuple(fc.constant({ type: "object" }), fc.record({ a: fc.string(), b: fc.nat() })),
  );
  fc.assert(
    fc.property(typed, fc.string(), ([field, value], text) => {
      const schema = { properties: { field, text: { type: "string" } } };
      for (const sent of [value, JSON.stringify(value)])
        expect(coerceFields({ field: sent, text }, schema)).toEqual({ field: value, text });
    }),
  );
});

const name = fc.constantFrom("a", "b", "c");
const names = fc.uniqueArray(name, { minLength: 1 });
const condition = fc.record({ required: names });
const CHECKED_FIELDS = [
  { type: "integer", minimum: 1 },
  { type: "number", exclusiveMaximum: 2, default: 1 },
  { enum: ["x", ""] },
  { const: "x" },
  { type: ["string", "null"], minLength: 1 },
  { oneOf: [{ type: "integer" }, { type: "number", maximum: 1 }] },
  { type: "array", items: { type: "integer" } },
  { $ref: "#/$defs/flag" },
  { minimum: 1 },
  true,
  false,
];
const checkedKeywords = {
  properties: fc.dictionary(name, fc.constantFrom(...CHECKED_FIELDS)),
  required: names,
  additionalProperties: fc.boolean(),
  oneOf: fc.array(condition, { minLength: 1, maxLength: 2 }),
  dependentRequired: fc.dictionary(name, names, { minKeys: 1 }),
};
const anyFields = fc.dictionary(
  name,
  fc.constantFrom(...CHECKED_FIELDS, { type: "array", uniqueItems: true }, { not: { type: "string" } }),
);
const anyKeywords = {
  ...checkedKeywords,
  properties: anyFields,
  oneOf: fc.array(fc.oneof(condition, fc.record({ not: condition })), { minLength: 1, maxLength: 2 }),
  allOf: fc.array(fc.record({ properties: anyFields }), { minLength: 1, maxLength: 2 }),
  not: condition,
};
const inputs = fc.array(fc.dictionary(name, fc.constantFrom(0, 1, 2, 1.5, "", "x", null, true, [1], [1, 1])), {
  minLength: 20,
  maxLength: 20,
});

/** Calls `check` with random schemas, each converted to zod and given to an independent validator. */
function forSchemas(keywords, check) {
  fc.assert(
    fc.property(fc.record(keywords, { requiredKeys: ["properties"] }), inputs, (generated, samples) => {
      const source = JSON.stringify({ type: "object", $defs: { flag: { type: "boolean" } }, ...generated });
      check(toZod(JSON.parse(source)), new Validator(JSON.parse(source), "2020-12"), samples, generated);
    }),
  );
}

test("for the keywords that are checked, the zod validator agrees with JSON Schema", () => {
  forSchemas(checkedKeywords, (ours, reference, samples, schema) => {
    // A schema that requires a field and also forbids it contradicts itself. The adapter lists the field, and takes it.
    const required = [schema, ...(schema.oneOf ?? [])].flatMap((part) => part.required ?? []);
    fc.pre(schema.additionalProperties !== false || required.every((field) => field in schema.properties));
    for (const args of samples)
      expect(ours.safeParse(args).success, JSON.stringify(args)).toBe(reference.validate(args).valid);
  });
});

test("a keyword that is left to Pulse never makes valid arguments fail", () => {
  forSchemas(anyKeywords, (ours, reference, samples) => {
    expect(samples.filter((args) => reference.validate(args).valid && !ours.safeParse(args).success)).toEqual([]);
  });
});

test("for any schema, the listing is plain", () => {
  forSchemas(anyKeywords, (ours) => {
    const schema = new Parameters(ours, {}).listing;
    expect(["type", "properties", "required", "additionalProperties"]).toEqual(
      expect.arrayContaining(Object.keys(schema)),
    );
    expect(JSON.stringify(schema)).not.toMatch(/"(oneOf|allOf|not|\$ref)"|"enum":\[[^\]]*""/);
  });
});

test.each([
  ["a read's text", true, "query", 500],
  ["a write's id", false, "resourceId", 500],
  ["a write's other text", false, "note", 1_000_000],
])("%s has a limit, which its refusal states", (_, readOnly, field, most) => {
  const input = toZod({ type: "object", properties: { [field]: { type: "string" } } });
  const parameters = new Parameters(input, { readOnly, keepsBlanks: false, pathNames: [], drops: [] });
  const accept = (length) => parameters.accept({ [field]: "a".repeat(length) });
  expect(accept(most).args[field]).toHaveLength(most);
  expect(() => accept(most + 1)).toThrow(`${field} has over ${most} characters`);
});
