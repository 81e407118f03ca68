import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { ResultFields } from "../../scripts/lib/result-fields.mjs";
import { explainedEnum } from "../../src/fleet/answers/fields.ts";
import { execute } from "../support/adapter.ts";
import { ROOT } from "../support/files.ts";

const rowsOf = (shape, fields = new ResultFields()) => fields.table(z.toJSONSchema(z.object(shape))).slice(2);
const named = z.object({ name: z.string() });

test("the committed reference of tools, result fields and error codes is current", async () => {
  const script = join(ROOT, "scripts", "tool-reference.mjs");
  expect(await execute([process.execPath, script, "--check"])).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  ["an enum", z.enum(["up", "down"]), ["| `a` | `up`, `down` |  |"]],
  ["an optional field", z.int().optional().describe("x | y"), ["| `a`? | integer | x \\| y |"]],
  ["a nested object", named.nullable(), ["| `a` | object or null |  |", "| `a.name` | string |  |"]],
  ["a list", z.array(named.or(z.string())), ["| `a` | list of (object or string) |  |", "| `a[].name` | string |  |"]],
  ["a tuple", z.array(z.tuple([z.string(), z.number()])), ["| `a` | list of [string, number] |  |"]],
  ["a record", z.record(z.string(), named), ["| `a` | map from string to object |  |", "| `a.*.name` | string |  |"]],
  [
    "a union of objects",
    z.union([named.describe("Named."), z.object({ id: z.int() })]),
    [
      "| `a` | object |  |",
      "| `a`, form 1 | object | Named. |",
      "| `a.name` | string |  |",
      "| `a`, form 2 | object |  |",
      "| `a.id` | integer |  |",
    ],
  ],
])("the reference shows %s", (_what, a, rows) => {
  expect(rowsOf({ a })).toEqual(rows);
});

test("a schema that two tools share is shown once, and both link to it", () => {
  const fields = new ResultFields();
  const shared = named.meta({ id: "Named" });
  expect(rowsOf({ a: shared }, fields)).toEqual(["| `a` | [Named](#named) |  |"]);
  expect(rowsOf({ b: z.array(shared) }, fields)).toEqual(["| `b` | list of [Named](#named) |  |"]);
  expect(fields.sharedSections()).toEqual([expect.stringMatching(/^### Named\n.*\| `name` \| string \|/s)]);
});

test("the fields that an object takes from a shared schema are one row", () => {
  const fields = new ResultFields({ Named: z.toJSONSchema(named) });
  expect(rowsOf({ ...named.shape, id: z.int() }, fields)).toEqual([
    "| `…` | [Named](#named) | All its fields. |",
    "| `id` | integer |  |",
  ]);
});

test("a field that has only the name of a shared one keeps its row", () => {
  const fields = new ResultFields({ Named: z.toJSONSchema(named) });
  expect(rowsOf({ name: z.int(), id: z.int() }, fields)).toEqual(["| `name` | integer |  |", "| `id` | integer |  |"]);
});

test("the values of a shared enum are shown with their meanings", () => {
  const fields = new ResultFields();
  rowsOf({ a: explainedEnum("Way", ["up"], { up: "It runs" }) }, fields);
  expect(fields.sharedSections()).toEqual(["### Way\n\n| Value | Meaning |\n|---|---|\n| `up` | It runs |"]);
});
