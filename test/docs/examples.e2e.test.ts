import { expect, test } from "vitest";
import { BIN, ENV, launch } from "../support/adapter.ts";
import { examplesIn, missingFrom, PAGES } from "../support/examples.ts";

const env = { ...ENV, PULSE_MCP_HTTP_TOKEN: "a-secret-for-the-examples" };
/** The demo sends an event at each turn of an interval of 15 s, which this makes a twentieth as long. */
const HURRY =
  "--import=data:text/javascript,const every = setInterval; globalThis.setInterval = (act, ms) => every(act, ms / 20);";

test.each(PAGES.flatMap(examplesIn))("$page: $command", async ({ args, shown }) => {
  const preload = args.includes("watch") ? [HURRY] : [];
  const { child, output, done } = launch([process.execPath, ...preload, BIN, ...args], { env });
  child.stdin.end();
  // A server and `watch` never end, so they are judged by their first line.
  if (args.includes("--http")) await expect.poll(() => output.stderr).toContain("\n");
  else if (args.includes("watch")) await expect.poll(() => output.stdout).toContain("\n");
  else await done;
  const { stdout, stderr } = output;
  const printed = args.includes("watch") ? stdout.split("\n")[0] : stdout || stderr;
  expect(shown, "The example shows no output.").not.toBe("");
  expect(missingFrom(printed, shown), `It printed:\n${stdout}${stderr}`).toBeUndefined();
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
