import fc from "fast-check";
import { expect, test } from "vitest";
import { forDisplay } from "../../src/base/display.ts";

const withVisibleIsolates = (text) => forDisplay(text).replaceAll("\u2068", "<").replaceAll("\u2069", ">");

test("a left-to-right name is unchanged", () => {
  expect(forDisplay("Büro-nas 東京 (97%)")).toBe("Büro-nas 東京 (97%)");
});

test("each right-to-left name is isolated from the names and figures beside it", () => {
  expect(withVisibleIsolates("שרת-01, خادم كبير 97% on pve1")).toBe("<שרת-01>, <خادم كبير> 97% on pve1");
});

test("overrides and terminal escapes are dropped", () => {
  expect(forDisplay("a\u202eb\u001b[2Jc\u2067d\r\ne")).toBe("a b [2Jc d e");
});

test("applying it twice gives the same text", () => {
  const pieces = fc.constantFrom("a", "ש", "خ", "1", " ", "-", "\u202e", "\u2068", "\u2069", "\u001b", "\n");
  const sameTwice = (text) => void expect(forDisplay(forDisplay(text))).toBe(forDisplay(text));
  fc.assert(fc.property(fc.string({ unit: pieces }), sameTwice), { seed: 1 });
});
