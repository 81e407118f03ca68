import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withFileLock } from "../../src/base/files.ts";
import { scratchFolder } from "../support/files.ts";

/** A file to lock, and a clock on which each pause takes a second. */
function prepare(onPause = (_now) => {}) {
  const folder = scratchFolder();
  let now = 0;
  const sleep = async () => {
    now += 1000;
    onPause(now);
  };
  return { folder, path: join(folder, "state.json"), clock: { monotonic: () => now, sleep } };
}

test("a lock that a killed process left is taken over after ten seconds, and not before", async () => {
  const { folder, path, clock } = prepare();
  writeFileSync(`${path}.pulse-mcp-lock-killed`, "");
  expect(await withFileLock(path, clock, clock.monotonic)).toBe(12_000);
  expect(readdirSync(folder)).toEqual([]);
});

test("the lock of another file is no reason to wait", async () => {
  const { path, clock } = prepare();
  writeFileSync(`${path}.bak.pulse-mcp-lock-other`, "");
  expect(await withFileLock(path, clock, clock.monotonic)).toBe(0);
});

test("work that fails gives the lock back", async () => {
  const { folder, path, clock } = prepare();
  await expect(withFileLock(path, clock, () => JSON.parse("{"))).rejects.toThrow(SyntaxError);
  expect(readdirSync(folder)).toEqual([]);
});

test("the wait for a lock ends after a minute, and the work is not done", async () => {
  const claim = (now) => writeFileSync(`${path}.pulse-mcp-lock-${now}`, "");
  const { path, clock } = prepare(claim);
  claim(0);
  await expect(withFileLock(path, clock, () => expect.unreachable())).rejects.toThrow("for a minute");
});
