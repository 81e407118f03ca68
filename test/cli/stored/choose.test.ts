// Which stored connection a command gets. stored.e2e.test.ts has what only the whole program can show.
import { writeFileSync } from "node:fs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeAtomically } from "../../../src/base/files.ts";
import { parseCommandLine } from "../../../src/cli/program.ts";
import { thisMachine } from "../../../src/cli/setup/machine.ts";
import { withStoredConnection } from "../../../src/cli/stored/choose.ts";
import { connectionPath, secretPaths, storeConnection } from "../../../src/cli/stored/connection-files.ts";
import { scratchFolder } from "../../support/files.ts";

const [ADDRESS, OTHER] = ["https://pulse.test", "https://other.test"];

beforeEach(() => {
  for (const name of ["XDG_CONFIG_HOME", "APPDATA"]) vi.stubEnv(name, scratchFolder());
  for (const name of ["PULSE_API_TOKEN", "PULSE_BASE_URL"]) vi.stubEnv(name, "");
});
afterEach(() => vi.unstubAllEnvs());

/** Stores a connection as `setup` does, and gives the path of its file. */
function store(client, name, ...flags) {
  const [machine, configFile] = [thisMachine(), `${client}.json`];
  const { token } = secretPaths(machine, configFile, name, ADDRESS);
  writeAtomically(token, "a-token\n");
  const args = ["--base-url", ADDRESS, "--token-file", token, ...flags];
  storeConnection(machine, { client, name, configFile, address: ADDRESS, arguments: args });
  return connectionPath(machine, configFile, name);
}

const optionsWith = (...flags) => withStoredConnection(parseCommandLine(["report", ...flags]).options, () => {});

test.each([
  ["--org", "prod"],
  ["--audit-log", "other.jsonl"],
  ["--confirm", "off"],
  ["--ca-file", "other.pem"],
])("%s may not change a stored guard, or whom the connection trusts", (flag, value) => {
  store("cursor", "pulse", "--org", "lab", "--audit-log", "audit.jsonl", "--confirm", "require");
  expect(() => optionsWith(flag, value)).toThrow(`${flag} would change`);
});

test("another address in PULSE_BASE_URL gets no stored token", () => {
  store("cursor", "pulse");
  vi.stubEnv("PULSE_BASE_URL", OTHER);
  expect(optionsWith()).toEqual({});
});

test("--connection does not move a stored token to another address", () => {
  store("cursor", "pulse");
  expect(() => optionsWith("--connection", "cursor", "--base-url", OTHER)).toThrow("goes only to its own address");
});

test.each([
  ["--connection", "Cursor/pulse", undefined],
  ["--connection", "lab", "lab"],
  ["--org", "lab", "lab"],
])("%s %s chooses among several connections", (flag, value, org) => {
  store("cursor", "pulse");
  store("cursor", "lab", "--org", "lab", "--read-only");
  const chosen = optionsWith(flag, value);
  expect([chosen.storedAddress, chosen.org, chosen.readOnly]).toEqual([ADDRESS, org, org && true]);
});

test("a damaged connection is named, and another is not taken in its place", () => {
  const path = store("cursor", "pulse", "--read-only");
  store("codex", "pulse");
  writeFileSync(path, "{");
  expect(() => optionsWith()).toThrow(path);
});
