import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { execute } from "../support/adapter.ts";
import { ROOT, scratchFolder } from "../support/files.ts";
import { findProgram, WINDOWS } from "../support/programs.ts";
import {
  copyCheckout,
  expectNpmInstalls,
  expectOnlyGoodRelease,
  expectWorking,
  install,
  SHELLS,
  unpackExtension,
  useRelease,
} from "../support/release.ts";

const release = useRelease();
const firstOnPath = (folder) => ({ PATH: folder + delimiter + process.env.PATH });

test.skipIf(!SHELLS["install-mcp.ps1"])(
  "install-mcp.ps1 installs a good release, and keeps it when a later one is tampered with",
  () => expectOnlyGoodRelease("install-mcp.ps1", release),
);

describe.each(Object.keys(SHELLS))("%s", (name) => {
  test.skipIf(!SHELLS[name])(
    "installs a checkout, clears what a killed run left, and outlives the checkout",
    async () => {
      const [checkout, binDir] = [copyCheckout(), scratchFolder()];
      const ended = spawnSync(process.execPath, ["--version"]).pid;
      for (const folder of [join(binDir, `pulse-mcp-lib.pulse-mcp-${ended}.tmp`), join(checkout, "dist")])
        mkdirSync(folder);
      writeFileSync(join(checkout, "dist", `main.js.${ended}`), "");
      utimesSync(join(checkout, "dist", `main.js.${ended}`), 0, 0);
      expect(await install(name, checkout, binDir)).toMatchObject({ code: 0 });
      expect(readdirSync(binDir, { recursive: true }).join()).not.toContain(String(ended));
      rmSync(checkout, { recursive: true });
      await expectWorking(binDir);
    },
  );

  test.skipIf(!SHELLS[name]).each([
    ["--help", { code: 0, stdout: expect.stringContaining("PULSE_MCP_BIN_DIR") }],
    ["-h", { code: 0, stdout: expect.stringContaining("PULSE_MCP_BIN_DIR") }],
    ["--prefix=elsewhere", { code: 1, stderr: expect.stringContaining("takes no arguments") }],
  ])("%s installs nothing", async (argument, expected) => {
    const binDir = scratchFolder();
    expect(await install(name, release.folder, binDir, {}, [argument])).toMatchObject(expected);
    expect(readdirSync(binDir)).toEqual([]);
  });

  test.skipIf(!SHELLS[name] || WINDOWS)("refuses an old Node", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "node"), "#!/bin/sh\necho v20.18.0\n", { mode: 0o755 });
    expect(await install(name, ROOT, folder, firstOnPath(folder))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("20.18.1"),
    });
  });
});

test.skipIf(WINDOWS)("the installed command survives an upgrade of Node under a version manager", async () => {
  const [versions, binDir] = [join(scratchFolder(), "installs", "node"), scratchFolder()];
  const current = join(versions, "22.1.0");
  cpSync(process.execPath, join(current, "bin", "node"));
  // Some builds of Node find their libraries from where they are.
  symlinkSync(join(dirname(process.execPath), "..", "lib"), join(current, "lib"));
  symlinkSync("22.1.0", join(versions, "latest"));
  release.replaced = {};
  expect(await install("install-mcp.sh", release.folder, binDir, firstOnPath(join(current, "bin")))).toMatchObject({
    code: 0,
  });

  renameSync(current, join(versions, "24.1.0"));
  rmSync(join(versions, "latest"));
  symlinkSync("24.1.0", join(versions, "latest"));
  await expectWorking(binDir);
});

test.skipIf(!findProgram("mcpb"))("mcpb validate passes", async () => {
  const manifest = join(unpackExtension(release), "manifest.json");
  expect(await execute([findProgram("mcpb"), "validate", manifest])).toMatchObject({ code: 0 });
});

test("npm installs a git URL that runs outside the checkout", async () => {
  const cwd = copyCheckout({ withDependencies: false });
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Test"]])
    execFileSync("git", args, { cwd, stdio: "pipe" });
  await expectNpmInstalls(`git+${pathToFileURL(cwd)}`);
});
