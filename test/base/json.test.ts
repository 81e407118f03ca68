import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson, withFields } from "../../src/base/json.ts";

test("ordinary JSON parses as JSON.parse has it", () => {
  fc.assert(
    fc.property(
      fc.json(),
      (text) => void expect(stringifyJson(parseJson(text))).toBe(JSON.stringify(JSON.parse(text))),
    ),
  );
});

test("integers of any size, beside any text, keep their digits", () => {
  fc.assert(
    fc.property(fc.bigInt(), fc.string(), (number, words) => {
      const text = `{"a":[${number}],"b":${JSON.stringify(`${words}: ${number}`)}}`;
      expect(stringifyJson(parseJson(text))).toBe(text);
    }),
  );
});

test("a field of Pulse's is moved aside, never overwritten", () => {
  expect(withFields({ page: 1, a: 2 }, { page: {} })).toEqual({ pulse_page: 1, a: 2, page: {} });
});
