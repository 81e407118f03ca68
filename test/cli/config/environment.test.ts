import { expect, test } from "vitest";
import { readEnvironment } from "../../../src/cli/config/environment.ts";
import { scratchFile } from "../../support/files.ts";

const read = (content) => readEnvironment({ environmentFile: scratchFile(content) }, () => {});

test("a BOM, CRLF and null are read, and a comment's marks may stand in a value", () => {
  const environment = read('\uFEFF{\r\n"A": "http://x/#y /* z",\r\n"NOT_SET_HERE": null\r\n}\r\n');
  expect([environment("A"), environment("NOT_SET_HERE")]).toEqual(["http://x/#y /* z", undefined]);
});

test.each([
  [Buffer.from('\uFEFF{"A":"hunter22"}', "utf16le"), /is UTF-16.*UTF-8/],
  [Buffer.from('{"A":"hunter22"}', "utf16le").swap16(), /is UTF-16/],
  [Buffer.from('{"A":"hunter22ö"}', "latin1"), /another encoding/],
  ['{\n// hunter22\n"A":"b"}', /^Line 2 .* comment/],
  ['{"A":"b" /* hunter22 */}', /^Line 1 .* comment/],
  ['# hunter22\n{"A":"b"}', /^Line 1 .* comment/],
  ['{"A":"hunter22",\n"B":\n7655}', /^Line 3 .* number.*quotes/],
  ['{"A":true}', /boolean/],
  ['{"env":{"A":"hunter22"}}', /object inside/],
  ["[".repeat(100_000), /list/],
  ['{"A":"hunter22",\n}', /^Line 2 .* last comma/],
  ["A=http://hunter22", /^Line 1 .* not JSON.*"NAME":"value"/],
  ['"hunter22"', /no object/],
  ["", /is empty/],
])("a fault in the file is named, and nothing is quoted (%#)", (content, cause) => {
  expect(() => read(content)).toThrow(cause);
  expect(() => read(content)).not.toThrow("hunter22");
});
