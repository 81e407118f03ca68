import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { HAS_TERMINAL, newUser } from "../../support/new-user.ts";
import { TOKEN } from "../../support/pulse.ts";

test("report --html --exit-code exits with 2, and writes no file", async () => {
  const { command, home } = await newUser();
  expect((await command(["--demo", "report", "--html", "--exit-code"])).code).toBe(2);
  expect(readdirSync(home)).toEqual([]);
});

test("PULSE_API_URL gives the address only where nothing else does", async () => {
  const { command, pulse } = await newUser();
  const variables = [{ PULSE_API_URL: pulse.url }, { PULSE_API_URL: "ftp://other", PULSE_BASE_URL: pulse.url }];
  for (const env of variables) expect((await command(["tools"], env)).code).toBe(0);
});

test("doctor and pulse_status name --insights while it is off", async () => {
  const { command } = await newUser();
  const notice = async (...args) => JSON.parse((await command(["--demo", ...args])).stdout).notice;
  const [doctor, ...notices] = await Promise.all([
    command(["--demo", "doctor"]),
    notice("call", "pulse_status"),
    notice("call", "pulse_status", "--insights"),
    notice("doctor", "--json", "--insights"),
  ]);
  expect(doctor.stdout).toContain("add --insights");
  expect(notices).toEqual([expect.stringContaining("add --insights"), undefined, undefined]);
});

test.skipIf(!HAS_TERMINAL)("call indents its result on a terminal", async () => {
  const { converse } = await newUser();
  expect((await converse("--demo call pulse_status", [])).stdout).toContain('{\r\n  "connection": "connected",');
});

test.skipIf(!HAS_TERMINAL)("setup --allow-writes names the boxes to tick before it asks for a token", async () => {
  const { converse, pulse } = await newUser();
  const line = `setup cursor --base-url ${pulse.url} --allow-writes --insights`;
  const { stdout } = await converse(line, [["API token", `${TOKEN}\r`]]);
  expect(stdout).toMatch(/"Alert actions \(write\)" for .*update_alert/);
  expect(stdout).toMatch(/"Pulse Intelligence actions" for .*run_action/);
});
