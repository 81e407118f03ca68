import { expect, test } from "vitest";
import * as z from "zod";
import { checkResult } from "../support/results.ts";

const row = z.object({ name: z.string(), state: z.enum(["up", "down"]) }).meta({ id: "Row" });
const either = z.union([z.object({ a: z.number() }), z.object({ a: z.number(), b: z.number() })]);
const output = z.object({
  rows: z.array(row),
  byName: z.record(z.string(), row).optional(),
  either: either.optional(),
});
const check = (body) => () => checkResult({ name: "tool", output }, body);
const up = { name: "a", state: "up" };
const omitted = { fields: "name", count: 1, cursor: "pg_1_t0" };
const page = { total: 2, returned: 1, nextCursor: null };

test.each([
  ["an undeclared field", { rows: [], extra: 1 }],
  ["an undeclared field in a row", { rows: [{ ...up, extra: 1 }] }],
  ["an undeclared field in a record", { rows: [], byName: { a: { ...up, extra: 1 } } }],
  ["an undeclared field in a union", { rows: [], either: { a: 1, extra: 1 } }],
  ["an undeclared field in a shortened row", { rows: [{ extra: 1, omitted }], page }],
  ["a missing field", { rows: [{ name: "a" }], page }],
  ["a value outside its enum", { rows: [{ name: "a", state: "sideways" }] }],
])("the check of results refuses %s", (_what, body) => {
  expect(check(body)).toThrow("is not what it declares");
});

test.each([
  ["the later option of a union", { rows: [], either: { a: 1, b: 2 } }],
  ["a page", { rows: [up], page }],
  ["a shortened row", { rows: [{ state: "up", omitted }], page }],
  ["a shortened result", { omitted }],
  ["a fragment", { fragment: "{", page }],
  ["a remark on arguments", { rows: [], ignoredArguments: ["verbose"] }],
])("the check of results allows %s", (_what, body) => {
  expect(check(body)).not.toThrow();
});
