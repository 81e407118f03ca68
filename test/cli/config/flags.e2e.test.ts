import { expect, test } from "vitest";
import { INITIALIZE, run } from "../../support/adapter.ts";
import { startPulse, TOKEN } from "../../support/pulse.ts";

test.each([
  [["-emit-notifications"], true],
  [["--emit-notifications=true"], true],
  [["-emit-notifications=1"], true],
  [["--emit-notifications=false"], false],
  [["--emit-notifications", "-emit-notifications=0"], false],
  [[], false],
])("%j reads as in Go", async (flags, on) => {
  const pulse = await startPulse();
  const env = { PULSE_API_TOKEN: "", OTHER: TOKEN };
  const { code, stdout } = await run([`-base-url=${pulse.url}`, "-token-env", "OTHER", ...flags], {
    env,
    input: INITIALIZE,
  });
  expect(code).toBe(0);
  expect(
    JSON.parse(stdout).result.capabilities.experimental?.pulseNotifications.kinds.includes("finding.created") ?? false,
  ).toBe(on);
});

test.each(["-h", "-help", "--help"])("%s exits 0", async (flag) => {
  expect(await run([flag])).toMatchObject({ code: 0, stdout: expect.stringContaining("--base-url") });
});

test.each([
  [["--nope"], "--nope"],
  [["--timeout", "soon"], "--timeout"],
  [["--timeout"], "--timeout"],
  [["--confirm", "maybe"], "ask, require or off"],
  [["--read-only=perhaps"], "true or false"],
  [["--max-result-bytes", "10"], "at least 1000"],
  [["--base-url", "ftp://127.0.0.1"], "--base-url"],
  [["--base-url", "http://127.0.0.1:1/pulse/settings/api"], "--base-url http://127.0.0.1:1/pulse\n"],
  [["--base-url", `http://127.0.0.1:1/${TOKEN}@127.0.0.1:1`], "percent-encoded"],
  [[`--token=${TOKEN}`], "--token-file"],
  [[`--secret=${TOKEN}`], "--secret"],
  [["--token-env", `a${TOKEN}`], "not its value"],
  [["--header-env", "X-API-Token=A"], "NAME=VARIABLE"],
  [[TOKEN], "Unknown command"],
])("%j exits 2, says why, and prints no secret", async (flags, message) => {
  const { code, stdout, stderr } = await run(flags);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(message);
  expect(stderr).not.toContain(TOKEN);
});

test.each(["", " \n", `\${user_config.token}`])(
  "the token %j is missing: exit 1, naming the variable",
  async (value) => {
    const result = await run(["--token-env", "MY_TOKEN"], { env: { MY_TOKEN: value } });
    expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("MY_TOKEN") });
  },
);
