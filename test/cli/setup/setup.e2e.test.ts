import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { connectTo, run } from "../../support/adapter.ts";
import { SCRATCH, scratchFile, scratchFolder } from "../../support/files.ts";
import { WINDOWS } from "../../support/programs.ts";
import { startPulse, TOKEN } from "../../support/pulse.ts";

async function machine() {
  const pulse = await startPulse();
  const home = scratchFolder();
  const setup = (args, env = {}) =>
    run(["setup", "--base-url", pulse.url, ...args], { env: { HOME: home, USERPROFILE: home, ...env }, cwd: home });
  return { pulse, home, setup, config: join(home, "config") };
}

const ASKED = ["apply_declarative_config", "decide_action", "execute_action", "remove_node", "run_action"];
const commandOf = ({ command, args = [] }) => [command, args].flat();
const entryIn = (path) => commandOf(parseJsonc(readFileSync(path, "utf8")).mcpServers.pulse);

const APPS = { darwin: "Library/Application Support", win32: "AppData/Roaming" }[process.platform] ?? ".config";

test.each([
  ["claude-desktop", `${APPS}/Claude/claude_desktop_config.json`, "mcpServers"],
  ["claude-code", ".claude.json", "mcpServers"],
  ["opencode", ".config/opencode/opencode.json", "mcp"],
  ["cursor", ".cursor/mcp.json", "mcpServers"],
  ["vscode", `${APPS}/Code/User/mcp.json`, "servers"],
  ["codex", ".codex/config.toml", "mcp_servers"],
  ["gemini", ".gemini/settings.json", "mcpServers"],
])("the entry for %s starts under an empty PATH, read-only, with no token in it", async (client, file, key) => {
  const { home, setup } = await machine();
  expect(await setup([client])).toMatchObject({ code: 0, stdout: expect.not.stringContaining(TOKEN) });
  const text = readFileSync(join(home, file), "utf8");
  expect(text).not.toContain(TOKEN);
  const command = commandOf((client === "codex" ? parseToml(text) : JSON.parse(text))[key].pulse);
  if (!WINDOWS) expect(statSync(command[command.indexOf("--token-file") + 1]).mode & 0o777).toBe(0o600);
  const adapter = await connectTo(command, { env: { PATH: "", HOME: home, XDG_CACHE_HOME: SCRATCH } });
  expect((await adapter.call("pulse_status")).body).toMatchObject({
    connection: "connected",
    settings: { readOnly: true },
  });
  expect((await setup([client], { PULSE_API_TOKEN: "" })).stdout).toContain("already up to date");
});

test("options are carried, and their secrets stay out of the entry", async () => {
  const { pulse, home, setup, config } = await machine();
  const url = pulse.url.replace("//", "//me:hunter22@");
  const flags = [
    "--base-url",
    url,
    "--allow-writes",
    "--insights",
    "--audit-log",
    "audit.jsonl",
    "--header-env",
    "X-Access=ACCESS",
    "--toolsets",
    "context,finding",
  ];
  expect((await setup(["cursor", "--config-file", "config", ...flags], { ACCESS: "open-sesame" })).code).toBe(0);
  expect(readFileSync(config, "utf8")).not.toMatch(/hunter22|open-sesame/);
  const adapter = await connectTo(entryIn(config), { env: { HOME: home, XDG_CACHE_HOME: SCRATCH } });
  expect(await adapter.names()).toEqual(expect.arrayContaining(["get_attention", "snooze_finding"]));
  await adapter.call("acknowledge_finding", { finding_id: "finding-1" });
  expect(pulse.writes()).toMatchObject([
    { headers: { "x-access": "open-sesame", authorization: `Basic ${btoa("me:hunter22")}` } },
  ]);
  expect(readFileSync(join(home, "audit.jsonl"), "utf8")).toContain("acknowledge_finding");
});

// On Windows, making a link takes a privilege.
test.skipIf(WINDOWS)("a file with a BOM behind a link is backed up, and edited in place", async () => {
  const { home, setup, config } = await machine();
  const [target, original] = [
    join(home, "dotfile"),
    '\uFEFF{\r\n  // mine\r\n  "mcpServers": { "other": { "command": "x" }, },\r\n}\r\n',
  ];
  writeFileSync(target, original);
  symlinkSync(target, config);
  const leftover = `${target}.pulse-mcp-${spawnSync("true").pid}.tmp`;
  writeFileSync(leftover, "from a setup that was killed");
  await setup(["cursor", "--config-file", config]);
  expect(existsSync(leftover)).toBe(false);
  expect(lstatSync(config).isSymbolicLink()).toBe(true);
  expect(readFileSync(target, "utf8")).toMatch(/^\{\r\n {2}\/\/ mine\r\n.*"pulse".*"other"/s);
  expect(readFileSync(`${target}.bak`, "utf8")).toBe(original);
});

test("a broken file, a wrong token and --print each leave the disk alone", async () => {
  const { home, setup, config } = await machine();
  expect(await setup(["cursor"], { PULSE_API_TOKEN: "wrong" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not accept"),
  });
  expect(JSON.parse((await setup(["cursor", "--print"])).stdout).mcpServers.pulse.args).toContain("--read-only");
  expect((await setup(["emacs"])).code).toBe(2);
  for (const flags of [
    ["--toolsets", "findings"],
    ["--audit-log", "no/such/folder"],
  ])
    expect(await setup(["cursor", ...flags])).toMatchObject({ code: 1, stderr: expect.stringContaining(flags[0]) });
  writeFileSync(config, '{\n  "a": 1\n  "b": 2\n}');
  expect(await setup(["cursor", "--config-file", config])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("line 3"),
  });
  expect([readdirSync(home), existsSync(`${config}.bak`)]).toEqual([["config"], false]);
});

test("the files and flags of the first format still start the adapter", async () => {
  const { pulse, home } = await machine();
  writeFileSync(join(home, "a.token"), `${TOKEN}\n`, { mode: 0o600 });
  writeFileSync(join(home, "a.environment.json"), `{\n  "PULSE_BASE_URL": "${pulse.url}"\n}\n`, { mode: 0o600 });
  const flags = [
    "--token-file",
    join(home, "a.token"),
    "--environment-file",
    join(home, "a.environment.json"),
    "--read-only",
  ];
  expect((await run(["call", "pulse_status", ...flags], { env: { PULSE_API_TOKEN: "" } })).stdout).toContain(
    '"connection":"connected"',
  );
});

test("--name adds an entry with a token of its own, and the default name keeps its first path", async () => {
  const { pulse, setup, config } = await machine();
  pulse.world.tokens.set("second", ["*"]);
  await setup(["cursor", "--config-file", config]);
  await setup(["cursor", "--config-file", config, "--name", "lab", "--org", "lab"], { PULSE_API_TOKEN: "second" });
  const { pulse: first, lab } = JSON.parse(readFileSync(config, "utf8")).mcpServers;
  const files = [first, lab].map(({ args }) => args[args.indexOf("--token-file") + 1]);
  expect(files.map((file) => readFileSync(file, "utf8"))).toEqual([`${TOKEN}\n`, "second\n"]);
  const id = createHash("sha256").update(`${config}\n${pulse.url}`).digest("hex").slice(0, 12);
  expect(basename(files[0])).toBe(`${id}.token`);
  expect(await setup(["gemini", "--name", "my_lab"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("hyphens"),
  });
});

test("Claude Code gets its rules, hears who will be asked, and is told which entry wins", async () => {
  const { home, setup } = await machine();
  writeFileSync(join(home, ".mcp.json"), '{"mcpServers":{"pulse":{"command":"pulse-mcp"}}}');
  const { stdout, stderr } = await setup(["claude-code"]);
  expect(stdout).toMatch(/holds only where.*\nThe entry is read-only/);
  expect(stderr).toMatch(/wins over this one, and is not read-only.*\.mcp\.json/);
  expect(existsSync(join(home, ".claude"))).toBe(false);
  expect((await setup(["claude-code", "--allow-writes", "--confirm", "off"])).stdout).toContain("asks nobody");
  expect(existsSync(join(home, ".claude"))).toBe(false);
  expect((await setup(["claude-code", "--allow-writes"])).stdout).toContain("Claude Code will ask you");
  expect(JSON.parse(readFileSync(join(home, ".claude", "settings.json"), "utf8")).permissions.ask).toEqual(
    ASKED.map((tool) => `mcp__pulse__${tool}`),
  );
});

test("an HTTP entry for Codex loses its HTTP keys, gains what Codex needs, and is said to be off", async () => {
  const { setup, config } = await machine();
  const http =
    'url = "http://x"\nbearer_token_env_var = "A"\nhttp_headers = { a = "b" }\nenv_http_headers = { a = "B" }';
  writeFileSync(config, `[mcp_servers.pulse]\n${http}\nenabled = false\ntools.remove_node.approval_mode = "approve"\n`);
  const again = () => setup(["codex", "--config-file", config, "--allow-writes"]);
  expect((await again()).stderr).toContain("enabled = false");
  const ask = { approval_mode: "prompt" };
  expect(parseToml(readFileSync(config, "utf8")).mcp_servers.pulse).toEqual({
    command: expect.any(String),
    args: expect.arrayContaining(["--max-result-bytes", "10000"]),
    required: true,
    enabled: false,
    tools: Object.fromEntries(ASKED.map((tool) => [tool, ask])),
  });
  expect((await again()).stdout).toContain("already up to date");
});

test("four runs at once on one file lose no entry", async () => {
  const { setup, config } = await machine();
  // A slow disk makes sure that the runs overlap.
  const slowDisk = scratchFile(`
    const fs = require("node:fs");
    const { renameSync } = fs;
    fs.renameSync = (from, to) => {
      if (to.endsWith("config")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
      renameSync(from, to);
    };`);
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(slowDisk)}` };
  const names = ["a", "b", "c", "d"];
  await Promise.all(names.map((name) => setup(["cursor", "--config-file", config, "--name", name], env)));
  expect(Object.keys(JSON.parse(readFileSync(config, "utf8")).mcpServers).sort()).toEqual(names);
});

test.runIf(process.platform === "linux")(
  "in WSL, a Windows app's file must be named, and its entry runs wsl.exe",
  async () => {
    const { home, setup, config } = await machine();
    const env = { WSL_DISTRO_NAME: "Debian" };
    expect(await setup(["claude-desktop"], env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--config-file /mnt/c/Users/NAME/AppData/Roaming/Claude/"),
    });
    expect(readdirSync(home)).toEqual([]);
    await setup(["claude-desktop", "--config-file", config], env);
    expect(entryIn(config).join(" ")).toMatch(/^wsl\.exe --distribution Debian --user \S+ --exec \//);
  },
);

test("a second run keeps the entry's guards, unless it is given others", async () => {
  const { home, setup, config } = await machine();
  const log = join(home, "audit.jsonl");
  const args = ["--org", "lab", `-audit-log=${log}`, "--confirm", "require", "--insights"];
  writeFileSync(config, JSON.stringify({ mcpServers: { pulse: { command: "pulse-mcp", args } } }));
  const { stderr } = await setup(["cursor", "--config-file", config, "--org", "prod"]);
  expect(stderr).toContain("Keeping --confirm require --audit-log");
  expect(entryIn(config).slice(-7)).toEqual([
    "--org",
    "prod",
    "--read-only",
    "--confirm",
    "require",
    "--audit-log",
    log,
  ]);
});

test("an entry may delete only with the tools for which setup turned on the client's prompt", async () => {
  const { pulse, setup, config } = await machine();
  pulse.addCapability({ name: "drop_check", method: "DELETE", path: "/api/checks/{id}" });
  await setup(["opencode", "--config-file", config, "--allow-writes"]);
  const { mcp, permission } = parseJsonc(readFileSync(config, "utf8"));
  const { command } = mcp.pulse;
  const allowed = command[command.indexOf("--client-approves") + 1].split(",");
  expect(allowed).toEqual([...ASKED, "drop_check"].sort());
  expect(permission).toEqual(Object.fromEntries(allowed.map((tool) => [`pulse_${tool}`, "ask"])));
  expect(command).not.toContain("--confirm");
  const { call } = await connectTo(command);
  await call("list_nodes");
  expect((await call("remove_node", { nodeId: "pve-0" })).body.nodeName).toBe("pve1");
});

test("a command that borrows an entry's connection does not borrow its client's prompt", async () => {
  const { pulse, home, setup } = await machine();
  await setup(["opencode", "--allow-writes"]);
  const env = { HOME: home, USERPROFILE: home, PULSE_API_TOKEN: "" };
  const { stdout } = await run(["call", "remove_node", '{"nodeId":"pve:pve1"}'], { env, detached: true });
  expect([JSON.parse(stdout).error, pulse.writes()]).toEqual(["not_confirmed", []]);
});

test("the entry of a client that has no prompt to turn on allows no deletion, and setup says so", async () => {
  const { setup, config } = await machine();
  const { stdout } = await setup(["cursor", "--config-file", config, "--allow-writes"]);
  expect(stdout).toContain("deletions are refused");
  expect(entryIn(config)).not.toContain("--client-approves");
});
