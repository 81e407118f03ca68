import { expect, test } from "vitest";
import { OPTIONS } from "../../src/cli/config/options.ts";
import { parseCommandLine } from "../../src/cli/program.ts";

const parse = (line) => parseCommandLine(line.split(" "));
const VALUED = [
  ...OPTIONS.filter(({ flags }) => flags.includes("<")).map(({ flags }) => flags.split(" ")[0]),
  ...["report --html", "report --since", "watch --connection", "setup --name", "setup --config-file"],
];

test.each(VALUED)("%s takes no flag as its value", (start) => {
  for (const next of ["--read-only", "-read-only", "-org=lab", "--exit-cod", "-h", "--", "\u2014read-only"])
    expect(() => parse(`${start} ${next}`), next).toThrow(/needs a value, but another flag/);
});

test.each([
  ["report --html -", { html: "-" }],
  ["report --since -7d", { since: "-7d" }],
  ["--org -lab", { org: "-lab" }],
  ["report --html=--read-only", { html: "--read-only" }],
  ["-api-url http://a", { baseUrl: "http://a" }],
  [`--tls-fingerprint=\${user_config.tls_fingerprint}`, {}],
])("%s gives %j", (line, options) => {
  expect(parse(line).options).toEqual(options);
});

test.each([
  ["--connection lab", "call pulse_status -"],
  ["--since 7d --exit-code", "report"],
  ["--json", "probe"],
  ["--allow-writes --name lab", "setup cursor"],
])("%s means the same before and after %s", (flags, command) => {
  expect(parse(`${flags} ${command}`)).toEqual(parse(`${command} ${flags}`));
});

test.each([
  ["--allow-writes", "--allow-writes is only for: pulse-mcp setup."],
  ["--connection lab", "pulse-mcp doctor"],
  ["watch --html page", "--html is only for: pulse-mcp report."],
  ["--profile lab", "Run pulse-mcp setup"],
  ["--org $ORG", "not expanded"],
  [`--audit-log \${env:LOG}`, "not expanded"],
  ["--confirm %MODE%", "not expanded"],
  ["--toolsets {env:TOOLS}", "not expanded"],
])("%s is refused with: %s", (line, message) => {
  expect(() => parse(line)).toThrow(message);
});
