import { expect, test } from "vitest";
import { ENV, execute, run } from "../support/adapter.ts";
import { examplesIn, missingFrom, PAGES } from "../support/examples.ts";
import { ROOT } from "../support/files.ts";

test.each(PAGES.flatMap(examplesIn))("$page: $command", async ({ words: [program, ...args], shown }) => {
  const { stdout, stderr } =
    program === "node" ? await execute([process.execPath, ...args], { env: ENV, cwd: ROOT }) : await run(args);
  expect(shown, "The example shows no output.").not.toBe("");
  expect(missingFrom(stdout || stderr, shown), `It printed:\n${stdout}${stderr}`).toBeUndefined();
});

test.each([
  ['{"a":[1,2,3],"b":"full in 9 days"}', '{"a":[1,3],"b":"full in … days"}', undefined],
  ['{"at":"2031-05-06T07:08:09Z"}', '{"at":"2030-01-31T06:00:00Z"}', undefined],
  ['{"a":[1,2,3]}', '{"a":[3,1]}', ".a: 1"],
  ['{"a":[1]}', '{"a":[]}', ".a: []"],
  ['{"a":{"b":2}}', '{"a":{"b":3}}', ".a.b: 3"],
  ["one\ntwo\nthree", "one\n…\nthree", undefined],
  ["one\ntwo", "one\nthree", "three"],
])("held against %s, the example %s lacks %s", (printed, shown, missing) => {
  expect(missingFrom(printed, shown)).toBe(missing);
});
