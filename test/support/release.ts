import { execFileSync } from "node:child_process";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { beforeAll, expect } from "vitest";
import { version } from "../../package.json";
import { execute } from "./adapter.ts";
import { ROOT, scratchFile, scratchFolder } from "./files.ts";
import { findProgram, WINDOWS } from "./programs.ts";

export const ARCHIVE = `pulse-mcp-${version}.tgz`;
export const SHELLS = {
  "install-mcp.sh": WINDOWS ? undefined : ["/bin/sh"],
  "install-mcp.ps1": findProgram("pwsh") && [findProgram("pwsh"), "-NoProfile", "-File"],
};
const QUIET_POWERSHELL = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
const COMMAND = WINDOWS ? "pulse-mcp.cmd" : "pulse-mcp";
// On Windows, npm and the installed command are scripts that only cmd can run.
const SCRIPT_RUNNER = WINDOWS ? [process.env.ComSpec, "/d", "/c"] : [];
const NPM = [...SCRIPT_RUNNER, "npm"];

/** A copy of the project's own files, so that building it disturbs no other test. */
export function copyCheckout({ withDependencies = true } = {}) {
  const folder = scratchFolder();
  const names = [
    "bin",
    "src",
    "scripts",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "LICENSE",
    ".gitignore",
    "install-mcp.sh",
    "install-mcp.ps1",
  ];
  for (const name of names) cpSync(join(ROOT, name), join(folder, name), { recursive: true, preserveTimestamps: true });
  // A lock file that is newer than the linked dependencies would have the copy's build install them again, under the
  // other tests' feet.
  utimesSync(join(folder, "package-lock.json"), 1, 1);
  if (withDependencies) symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  return folder;
}

/** Makes a signed release before the file's tests, and serves it. `replaced` swaps or hides its files. */
export function useRelease() {
  const release = { folder: "", replaced: {} };
  beforeAll(async () => {
    release.folder = scratchFolder();
    const server = createServer(({ url }, response) => {
      const name = url.replace(`/v${version}/`, "");
      const path = join(release.folder, name);
      const content = name in release.replaced ? release.replaced[name] : existsSync(path) && readFileSync(path);
      response.writeHead(content ? 200 : 404).end(content || "");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const key = scratchFile(generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
    const args = [
      "--key",
      key,
      "--url",
      `http://127.0.0.1:${server.address().port}/v${version}/`,
      "--out",
      release.folder,
    ];
    execFileSync(NPM[0], [...NPM.slice(1), "run", "release", "--", ...args], { cwd: copyCheckout(), stdio: "pipe" });
    return () => server.close();
  }, 120_000);

  return release;
}

export function install(name, folder, binDir, env = {}, args = []) {
  return execute([...SHELLS[name], join(folder, name), ...args], {
    env: { ...process.env, ...QUIET_POWERSHELL, PULSE_MCP_BIN_DIR: binDir, ...env },
  });
}

export async function expectWorking(binDir, env = { PATH: "" }) {
  const command = [...SCRIPT_RUNNER, join(binDir, COMMAND), "--demo", "call", "pulse_status"];
  expect((await execute(command, { env, cwd: scratchFolder() })).stdout).toContain('"connection":"connected"');
}

export async function expectOnlyGoodRelease(name, release) {
  const binDir = join(scratchFolder(), "my 'bin'");
  release.replaced = {};
  expect(await install(name, release.folder, binDir, { PULSE_MCP_VERSION: `v${version}` })).toMatchObject({ code: 0 });
  writeFileSync(join(binDir, "pulse-mcp-lib", "earlier"), "");

  const archive = Buffer.concat([readFileSync(join(release.folder, ARCHIVE)), Buffer.alloc(1)]);
  const checksums = Buffer.from(`${createHash("sha256").update(archive).digest("hex")}  ${ARCHIVE}\n`);
  const otherSignature = sign(null, checksums, generateKeyPairSync("ed25519").privateKey);
  const tamperings = [
    [{ [ARCHIVE]: archive }, "checksum"],
    [{ [ARCHIVE]: archive, "checksums.txt": checksums }, "signature"],
    [{ [ARCHIVE]: archive, "checksums.txt": checksums, "checksums.txt.sig": otherSignature }, "signature"],
    [{ "checksums.txt.sig": undefined }, "cannot download"],
    [{}, "v9.9.9", { PULSE_MCP_VERSION: "9.9.9" }],
  ];
  for (const [replaced, cause, env] of tamperings) {
    release.replaced = replaced;
    expect(await install(name, release.folder, binDir, env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect([readdirSync(binDir).sort(), existsSync(join(binDir, "pulse-mcp-lib", "earlier"))]).toEqual([
    ["pulse-mcp-lib", COMMAND].sort(),
    true,
  ]);
  expect(readdirSync(join(binDir, "pulse-mcp-lib"), { recursive: true }).join()).toContain("views.js");
  await expectWorking(binDir);
}

export async function expectNpmInstalls(spec) {
  const prefix = scratchFolder();
  // Offline: what the build needs is in npm's cache since `npm ci`.
  const { code, stderr } = await execute([...NPM, "install", "--prefix", prefix, spec], {
    env: { ...process.env, npm_config_offline: "true" },
  });
  expect(code, stderr).toBe(0);
  expect(readdirSync(join(prefix, "node_modules", "pulse-mcp", "dist"))).toContain("views.js");
  await expectWorking(join(prefix, "node_modules", ".bin"), { PATH: process.env.PATH });
}

export function unpackExtension(release) {
  const files = unzipSync(readFileSync(join(release.folder, `pulse-mcp-${version}.mcpb`)));
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) cpSync(scratchFile(content), join(folder, path));
  return folder;
}
