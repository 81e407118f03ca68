import { expect, test } from "vitest";
import * as plain from "zod";
import * as lazy from "../../../scripts/lib/lazy-zod.mjs";

/** Mixes the two, as the program does: `z` is one of them, and the outer object is always plain. */
function declare(z) {
  const name = z.string().min(1).describe("A name.");
  const row = z.object({ name, size: z.number().optional().catch(undefined) }).describe("A row.");
  const tree = z.object({ children: z.array(z.lazy(() => tree)).optional() });
  return plain.object({
    name,
    rows: z.array(row.extend({ kind: z.enum(["a", "b"]).default("a") })),
    tree,
    ...row.shape,
  });
}

test("a postponed schema is listed like a plain one", () => {
  const [postponed, usual] = [lazy, plain].map((z) => plain.toJSONSchema(declare(z), { io: "input" }));
  expect(postponed).toEqual(usual);
});

test.each([
  { name: "web", rows: [{ name: "db", size: "large" }], tree: { children: [{}] } },
  { name: "", rows: [{ kind: "c" }], tree: { children: [7] } },
])("a postponed schema reads %j like a plain one", (value) => {
  const [postponed, usual] = [lazy, plain].map((z) => declare(z).safeParse(value));
  expect([postponed.data, postponed.error?.issues]).toEqual([usual.data, usual.error?.issues]);
});

test("declaring a schema builds nothing until it is used", () => {
  const schema = lazy.object({}).extend({ name: lazy.string() });
  const wrapped = lazy.array(schema.describe("A row.").optional());
  expect(Object.getOwnPropertyNames(schema)).toEqual([]);
  expect(wrapped.parse([{ name: "web" }])).toEqual([{ name: "web" }]);
  expect(Object.getOwnPropertyNames(wrapped)).toContain("_zod");
});
