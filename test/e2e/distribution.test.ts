import { execFileSync } from "node:child_process";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { connectTo, execute } from "../support/adapter.ts";
import { ROOT, scratchFile, scratchFolder } from "../support/files.ts";
import { findProgram } from "../support/programs.ts";
import { startPulse, TOKEN } from "../support/pulse.ts";

const ARCHIVE = `pulse-mcp-${version}.tgz`;
const SHELLS = [
  ["install-mcp.sh", findProgram("sh") && [findProgram("sh")]],
  ["install-mcp.ps1", findProgram("pwsh") && [findProgram("pwsh"), "-NoProfile", "-File"]],
];
const QUIET_POWERSHELL = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
const release = { folder: "", replaced: {} };

/** A copy of the project's own files, so that building it disturbs no other test. */
function copyCheckout({ withDependencies = true } = {}) {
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
  if (withDependencies) symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  return folder;
}

async function expectWorking(command, env = { PATH: "" }) {
  const { stdout } = await execute([command, "--demo", "call", "pulse_status"], { env, cwd: scratchFolder() });
  expect(stdout).toContain('"connection":"connected"');
}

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
  execFileSync("npm", ["run", "release", "--", ...args], { cwd: copyCheckout(), stdio: "pipe" });
  return () => server.close();
}, 120_000);

describe.each(SHELLS)("%s", (name, shell) => {
  const install = (folder, binDir, env = {}) =>
    execute([...shell, join(folder, name)], {
      env: { ...process.env, ...QUIET_POWERSHELL, PULSE_MCP_BIN_DIR: binDir, ...env },
    });

  test.skipIf(!shell)("installs a good release, and keeps it when a later one is tampered with", async () => {
    const binDir = join(scratchFolder(), "my 'bin'");
    release.replaced = {};
    expect(await install(release.folder, binDir, { PULSE_MCP_VERSION: `v${version}` })).toMatchObject({ code: 0 });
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
      expect(await install(release.folder, binDir, env)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(cause),
      });
    }
    expect([readdirSync(binDir), existsSync(join(binDir, "pulse-mcp-lib", "earlier"))]).toEqual([
      ["pulse-mcp", "pulse-mcp-lib"],
      true,
    ]);
    await expectWorking(join(binDir, "pulse-mcp"));
  });

  test.skipIf(!shell)("installs a checkout, and the result outlives it", async () => {
    const [checkout, binDir] = [copyCheckout(), scratchFolder()];
    expect(await install(checkout, binDir)).toMatchObject({ code: 0 });
    rmSync(checkout, { recursive: true });
    await expectWorking(join(binDir, "pulse-mcp"));
  });

  test.skipIf(!shell)("refuses an old Node", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "node"), "#!/bin/sh\necho v20.9.0\n", { mode: 0o755 });
    expect(await install(ROOT, folder, { PATH: folder + delimiter + process.env.PATH })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("20.18"),
    });
  });
});

function unpackExtension() {
  const files = unzipSync(readFileSync(join(release.folder, `pulse-mcp-${version}.mcpb`)));
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) cpSync(scratchFile(content), join(folder, path));
  return folder;
}

test.skipIf(!findProgram("mcpb"))("mcpb validate passes", async () => {
  expect(await execute([findProgram("mcpb"), "validate", join(unpackExtension(), "manifest.json")])).toMatchObject({
    code: 0,
  });
});

test("the .mcpb keeps the token sensitive, carries the licences, and starts as its manifest says", async () => {
  const folder = unpackExtension();
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  expect(manifest.user_config.token.sensitive).toBe(true);
  expect(readFileSync(join(folder, "dist", "THIRD-PARTY-LICENSES.txt"), "utf8")).toMatch(
    /@modelcontextprotocol\/sdk .*undici .*zod /s,
  );

  const values = { __dirname: folder, "user_config.base_url": (await startPulse()).url, "user_config.token": TOKEN };
  const { args, env } = JSON.parse(
    JSON.stringify(manifest.server.mcp_config).replace(/\$\{(.*?)\}/g, (whole, key) => values[key] ?? whole),
  );
  const adapter = await connectTo([process.execPath, ...args], { env: { ...env, HOME: folder } });
  expect((await adapter.call("pulse_status")).body).toMatchObject({
    connection: "connected",
    settings: { readOnly: true },
  });
});

test.each(["a tarball", "a git URL"])(
  "npm installs %s that runs outside the checkout",
  { timeout: 300_000 },
  async (source) => {
    let spec = join(release.folder, ARCHIVE);
    if (source === "a git URL") {
      const cwd = copyCheckout({ withDependencies: false });
      const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
      for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Test"]])
        execFileSync("git", args, { cwd, stdio: "pipe" });
      spec = `git+${pathToFileURL(cwd)}`;
    }
    // Offline: what the build needs is in npm's cache since `npm ci`.
    const prefix = scratchFolder();
    const { code, stderr } = await execute(["npm", "install", "--prefix", prefix, spec], {
      env: { ...process.env, npm_config_offline: "true" },
    });
    expect(code, stderr).toBe(0);
    await expectWorking(join(prefix, "node_modules", ".bin", "pulse-mcp"), { PATH: process.env.PATH });
  },
);
