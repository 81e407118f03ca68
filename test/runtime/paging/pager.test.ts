import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Clock } from "../../../src/base/clock.ts";
import { Pager } from "../../../src/runtime/paging/pager.ts";
import { SnapshotPool, Snapshots } from "../../../src/runtime/paging/snapshots.ts";

const QUALIFIERS = ["unchecked", "coverage", "notice", "notCovered"];
const newPager = () => new Pager(new Snapshots(new SnapshotPool(new Clock())));

const small = fc.jsonValue({ maxDepth: 2, stringUnit: "binary" });
const large = fc
  .tuple(fc.string({ unit: "binary", minLength: 1 }), fc.nat(600))
  .map(([text, times]) => text.repeat(times));
const value = fc.oneof({ arbitrary: small, weight: 8 }, { arbitrary: large, weight: 1 });
const key = fc.oneof(
  fc.constantFrom("a", "b", "c", "__proto__"),
  fc.string({ unit: "binary", maxLength: 40 }).map((text) => `k${text}`),
);
const record = fc.dictionary(key, value, { maxKeys: 5 });
const list = fc.array(fc.oneof(record, value), { maxLength: 60, size: "max" });
const body = fc
  .dictionary(key, fc.oneof(value, list, fc.record({ nested: list })), { maxKeys: 4 })
  .map((each) => JSON.parse(JSON.stringify(each)));

/** Reads a whole body back as a client would, from nothing but the results. */
function readBack(pager, first, budget) {
  const open = ({ content, structuredContent }) => {
    expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(budget);
    expect(content[0].text).toBe(JSON.stringify(structuredContent));
    return structuredContent;
  };
  const pagesFrom = (page) => {
    const pages = [page];
    while (pages.at(-1).page?.nextCursor) pages.push(open(pager.resume("tool", pages.at(-1).page.nextCursor)));
    return pages;
  };
  const whole = (part) =>
    part?.omitted?.cursor
      ? JSON.parse(
          pagesFrom(open(pager.resume("tool", part.omitted.cursor)))
            .map(({ fragment }) => fragment)
            .join(""),
        )
      : part;
  const [{ page, ...head }, ...later] = pagesFrom(open(first));
  const result = whole(head);
  // The list is where the first page has rows, and what was left out, or the last page, shows that it was cut.
  const paths = (node, path) =>
    Array.isArray(node)
      ? [path]
      : typeof node === "object" && node !== null
        ? Object.keys(node).flatMap((step) => paths(node[step], [...path, step]))
        : [];
  const at = (node, path) => path.reduce((parent, step) => parent?.[step], node);
  const rowsAt = (path) => [head, ...later].flatMap((each) => at(each, path) ?? []).map(whole);
  const sizeOf = (path) => JSON.stringify(rowsAt(path)).length;
  const [path] = page
    ? paths(head, [])
        .filter(([name]) => !QUALIFIERS.includes(name))
        .filter((each) => rowsAt(each).length === page.total)
        .sort((a, b) => sizeOf(b) - sizeOf(a))
    : [];
  if (path) at(result, path).splice(0, Infinity, ...rowsAt(path));
  return result;
}

test("the pages of any body fit the budget, and join up to the whole", () => {
  fc.assert(
    fc.property(body, fc.integer({ min: 1000, max: 6000 }), (original, budget) => {
      const pager = newPager();
      const copy = JSON.parse(JSON.stringify(original));
      expect(readBack(pager, pager.fit("tool", { body: copy }, budget), budget)).toEqual(original);
    }),
    { numRuns: 100 },
  );
});

const sentence = fc.oneof(fc.string({ unit: "binary" }), large).map((text) => `${text}.`);
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 12, size: "max" });
const qualifiers = fc.record(
  {
    unchecked: listOf(fc.record({ what: fc.constantFrom("alerts", "findings", "backups"), why: sentence })),
    coverage: fc.constantFrom("partial", "complete"),
    notice: sentence,
    notCovered: listOf(sentence),
  },
  { requiredKeys: [] },
);
const qualifiedBody = fc.tuple(body, qualifiers).map(([rest, own]) => JSON.parse(JSON.stringify({ ...rest, ...own })));
const smallBudget = fc.oneof(fc.constantFrom(1000, 1500), fc.integer({ min: 1000, max: 6000 }));

test("the first page has every field that qualifies the answer, whole or marked as shortened", () => {
  fc.assert(
    fc.property(qualifiedBody, smallBudget, (original, budget) => {
      const first = newPager().fit("tool", { body: original }, budget).structuredContent;
      for (const name of QUALIFIERS.filter((each) => each in original)) {
        expect(first[name]?.length, name).toBeGreaterThan(0);
        if (!first.omitted?.fields.includes(name)) expect(first[name]).toEqual(original[name]);
      }
      expect(first.unchecked?.[0].what).toBe(original.unchecked?.[0].what);
      expect(first.coverage).toBe(original.coverage);
    }),
    { numRuns: 100 },
  );
});

test("the pages of an answer with qualifiers fit the budget, and join up to the whole", () => {
  const rows = fc.array(record, { minLength: 20, maxLength: 40 });
  fc.assert(
    fc.property(qualifiers, rows, smallBudget, (own, items, budget) => {
      const original = JSON.parse(JSON.stringify({ asOf: "now", ...own, items }));
      const pager = newPager();
      expect(readBack(pager, pager.fit("tool", { body: structuredClone(original) }, budget), budget)).toEqual(original);
    }),
    { numRuns: 50 },
  );
});

test("unchecked stays whole where a later qualifier can be shortened instead", () => {
  const unchecked = [{ what: "alerts", why: "w".repeat(250) }];
  const answer = { body: { notCovered: ["n".repeat(400)], notice: "n".repeat(400), unchecked } };
  const first = newPager().fit("tool", answer, 1000).structuredContent;
  expect(first).toMatchObject({ unchecked, omitted: { fields: "notice, notCovered" } });
});

test("a result that fits is untouched", () => {
  const text = `{ "a": [${"1, ".repeat(329)}1] }`;
  expect(newPager().fit("tool", { body: JSON.parse(text), text }, text.length).content[0].text).toBe(text);
});

test("snapshots are bounded in number and in age", () => {
  vi.useFakeTimers();
  const pager = newPager();
  const cursors = Array.from(
    { length: 65 },
    () => pager.fit("tool", { body: { rows: Array(999).fill(1) } }, 1000).structuredContent.page.nextCursor,
  );
  expect(() => pager.resume("tool", cursors[0])).toThrow("Start again");
  expect(pager.resume("tool", cursors[1]).structuredContent.page.total).toBe(999);
  vi.advanceTimersByTime(10 * 60_000 + 1);
  expect(() => pager.resume("tool", cursors[64])).toThrow("Start again");
  vi.useRealTimers();
});
