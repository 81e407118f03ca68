import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { engines } from "../../../package.json";
import { BIN, execute, INITIALIZE, run } from "../../support/adapter.ts";
import { ROOT, scratchFile, scratchFolder } from "../../support/files.ts";
import { useRealProcesses } from "../../support/processes.ts";
import { WINDOWS } from "../../support/programs.ts";
import { json, startPulse } from "../../support/pulse.ts";

useRealProcesses();

const NEEDED = engines.node.replace(">=", "");

test.skipIf(WINDOWS)("no part of a code cache is left, however its write ends", async () => {
  const env = { XDG_CACHE_HOME: scratchFolder() };
  const folder = join(env.XDG_CACHE_HOME, "pulse-mcp");
  const withTinyFiles = [
    "/bin/sh",
    "-c",
    'trap "" XFSZ; ulimit -f 8; exec "$@"',
    "sh",
    process.execPath,
    BIN,
    "--demo",
  ];
  expect((await execute(withTinyFiles, { env, input: INITIALIZE })).code).toBe(0);
  expect(readdirSync(folder)).toEqual([]);

  const ended = spawnSync("true").pid;
  const inProgress = `c.v8.pulse-mcp-${process.pid}.tmp`;
  for (const name of [`b.v8.pulse-mcp-${ended}.tmp`, inProgress]) writeFileSync(join(folder, name), "");
  await run(["--demo"], { env, input: INITIALIZE });
  expect(readdirSync(folder).filter((name) => !name.endsWith(".v8"))).toEqual([inProgress]);
  expect(readdirSync(folder)).toHaveLength(2);
});

test("the oldest Node is the same everywhere, and one just below it is told so in one line", async () => {
  for (const file of ["README.md", "docs/installing.md", "install-mcp.sh", "install-mcp.ps1"]) {
    const named = readFileSync(join(ROOT, file), "utf8").match(/(?<=Node )[\d.]+(?= or later)/g);
    expect(new Set(named), file).toEqual(new Set([NEEDED]));
  }
  const startAs = (version) => {
    const pretend = scratchFile(`Object.defineProperty(process.versions, "node", { value: "${version}" })`);
    return execute([process.execPath, "--require", pretend, BIN, "--version"]);
  };
  expect((await startAs(NEEDED)).code).toBe(0);
  expect(await startAs("20.18.0")).toEqual({
    code: 1,
    stdout: "",
    stderr: `pulse-mcp needs Node ${NEEDED} or later, and ${process.execPath} is 20.18.0.\n`,
  });
});

test("doctor warns of a token that could act but has no owner", async () => {
  const warnings = async (scopes, user) => {
    const pulse = await startPulse({ scopes });
    pulse.on(/fleet/, (response) => json(response, { resources: [] }, 200, { "x-authenticated-user": user }));
    return JSON.parse((await run(["doctor", "--json", "--base-url", pulse.url])).stdout).warnings;
  };
  const found = [warnings(["*"], "token:7"), warnings(["*"], "admin"), warnings(["monitoring:read"], "token:7")];
  expect(await Promise.all(found)).toEqual([[expect.stringMatching(/has no owner.*403.*new token/)], [], []]);
});
