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

test("for any schema, the zod validator agrees with JSON Schema, and the listing is plain", () => {
  const name = fc.constantFrom("a", "b", "c");
  const names = fc.uniqueArray(name, { minLength: 1 });
  const field = fc.constantFrom(
    { type: "integer", minimum: 1 },
    { type: "number", exclusiveMaximum: 2, default: 1 },
    { enum: ["x", ""] },
    { const: "x" },
    { type: ["string", "null"], minLength: 1 },
    { oneOf: [{ type: "integer" }, { type: "number", maximum: 1 }] },
    { type: "array", items: { type: "integer" }, uniqueItems: true },
    { $ref: "#/$defs/flag" },
    { not: { type: "string" } },
    { minimum: 1 },
    true,
    false,
  );
  const condition = fc.record({ required: names });
  const optional = {
    required: names,
    additionalProperties: fc.boolean(),
    oneOf: fc.array(condition, { minLength: 1, maxLength: 2 }),
    allOf: fc.array(fc.record({ properties: fc.dictionary(name, field) }), { minLength: 1, maxLength: 2 }),
    not: condition,
    dependentRequired: fc.dictionary(name, names, { minKeys: 1 }),
  };
  const schemas = fc.record({ properties: fc.dictionary(name, field), ...optional }, { requiredKeys: ["properties"] });
  const inputs = fc.array(fc.dictionary(name, fc.constantFrom(0, 1, 2, 1.5, "", "x", null, true, [1], [1, 1])), {
    minLength: 20,
    maxLength: 20,
  });
  fc.assert(
    fc.property(schemas, inputs, (generated, samples) => {
      const source = JSON.stringify({ type: "object", $defs: { flag: { type: "boolean" } }, ...generated });
      const [ours, reference] = [toZod(JSON.parse(source)), new Validator(JSON.parse(source), "2020-12")];
      for (const args of samples)
        expect(ours.safeParse(args).success, JSON.stringify(args)).toBe(reference.validate(args).valid);
      const schema = new Parameters(ours, {}).listing;
      expect(["type", "properties", "required", "additionalProperties"]).toEqual(
        expect.arrayContaining(Object.keys(schema)),
      );
      expect(JSON.stringify(schema)).not.toMatch(/"(oneOf|allOf|not|\$ref)"|"enum":\[[^\]]*""/);
    }),
  );
});
