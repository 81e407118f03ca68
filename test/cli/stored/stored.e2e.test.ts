import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, connectTo, ENV, execute, launch } from "../../support/adapter.ts";
import { selfSigned } from "../../support/certificates.ts";
import { SCRATCH } from "../../support/files.ts";
import { newUser } from "../../support/new-user.ts";
import { findProgram } from "../../support/programs.ts";
import { startProxy } from "../../support/proxy.ts";
import { startPulse, streamOpened, TOKEN } from "../../support/pulse.ts";

const USING = "Using the connection that setup stored for cursor/pulse";
const FLEET = ["call", "get_fleet_context"];
const ACKNOWLEDGE = ["call", "acknowledge_finding", '{"finding_id":"finding-1"}'];

const withToken = (pulse) => pulse.requests.filter(({ headers }) => headers["x-api-token"]);
const connectionFile = (store) => join(store, String(readdirSync(store).find((name) => name.includes("connection"))));

test("doctor, report, call and watch use the connection that setup stored, and say so on stderr", async () => {
  const { pulse, setup, command, shell } = await newUser();
  await setup(["cursor", "--insights"]);
  for (const args of [
    ["doctor", "--json"],
    ["report", "--json"],
    ["call", "get_attention"],
  ]) {
    const { code, stdout, stderr } = await command(args);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining(USING) });
    expect(JSON.parse(stdout)).not.toHaveProperty("error");
  }
  await expect.poll(() => pulse.world.subscribers.size).toBe(0);
  const { output } = launch([process.execPath, BIN, "watch"], { env: { ...ENV, ...shell } });
  await streamOpened(pulse.world);
  await expect.poll(() => output.stderr).toContain(USING);
});

test("serving, --demo and a token of one's own leave the stored connection alone", async () => {
  const { pulse, setup, command } = await newUser();
  await setup(["cursor"]);
  const address = ["--base-url", pulse.url];
  pulse.requests.length = 0;
  expect(await command(address)).toMatchObject({ code: 1, stderr: expect.stringContaining("No API token") });
  expect(await command([...FLEET, "--demo"])).toMatchObject({ code: 0, stderr: "" });
  expect((await command([...FLEET, ...address, "--token-env", "UNSET"])).stderr).toContain("Set UNSET");
  await command([...FLEET, ...address], { PULSE_API_TOKEN: "mine" });
  expect(new Set(withToken(pulse).map(({ headers }) => headers["x-api-token"]))).toEqual(new Set(["mine"]));
});

test("a stored --read-only holds, even against --read-only=false", async () => {
  const { pulse, setup, command } = await newUser();
  await setup(["cursor"]);
  expect((await command([...ACKNOWLEDGE, "--read-only=false"])).stderr).toContain("--read-only is set");
  expect(pulse.writes()).toEqual([]);
});

test("a write inherits the organisation, the audit log, the headers and the password", async () => {
  const { pulse, home, setup, command } = await newUser();
  const address = pulse.url.replace("//", "//me:hunter22@");
  const guards = ["--org", "lab", "--audit-log", "audit.jsonl", "--header-env", "X-Access=ACCESS"];
  await setup(["cursor", "--allow-writes", "--base-url", address, ...guards], { ACCESS: "open-sesame" });
  await command([...ACKNOWLEDGE, "--base-url", `${pulse.url}/`], { ACCESS: "from the shell" });
  expect(pulse.writes()).toMatchObject([
    { headers: { "x-pulse-org-id": "lab", "x-access": "open-sesame", authorization: `Basic ${btoa("me:hunter22")}` } },
  ]);
  expect(readFileSync(join(home, "audit.jsonl"), "utf8")).toContain("acknowledge_finding");
});

test.skipIf(!findProgram("openssl"))("a stored fingerprint is inherited", async () => {
  const { tls, fingerprint } = selfSigned();
  const { setup, command } = await newUser({ tls });
  await setup(["cursor", "--tls-fingerprint", fingerprint]);
  expect((await command(["doctor"])).stdout).toContain("the certificate matches --tls-fingerprint");
});

test("a stored token does not go to another address", async () => {
  const { setup, command } = await newUser();
  const other = await startPulse();
  await setup(["cursor"]);
  const refused = { code: 1, stderr: expect.stringContaining("goes only to its own address") };
  expect(await command(["doctor", "--base-url", other.url])).toMatchObject(refused);
  expect(withToken(other)).toEqual([]);
});

test("a stored token does not go to an address that was edited into its file", async () => {
  const { pulse, setup, command, store } = await newUser();
  const other = await startPulse();
  await setup(["cursor"]);
  const path = connectionFile(store);
  const text = readFileSync(path, "utf8");
  for (const edited of [text.replaceAll(pulse.url, other.url), text.replace(`  "${pulse.url}"`, `"${other.url}"`)]) {
    writeFileSync(path, edited);
    expect(await command(FLEET)).toMatchObject({ code: 1, stderr: expect.stringContaining("setup again") });
  }
  expect(other.requests).toEqual([]);
});

// On Linux 0.0.0.0 leads to the test's server on loopback, and yet it is an address for which a proxy is used.
test.skipIf(process.platform !== "linux")("a stored token does not go through the shell's proxy", async () => {
  const { pulse, setup, command } = await newUser();
  const proxy = await startProxy(pulse.port);
  await setup(["cursor", "--base-url", `0.0.0.0:${pulse.port}`]);
  expect((await command(FLEET, { HTTP_PROXY: proxy.address })).code).toBe(0);
  expect(proxy.seen).toEqual([]);
});

test("a stored token does not follow a redirect to HTTPS on another port", async () => {
  const { pulse, setup, command } = await newUser();
  const other = await startPulse();
  await setup(["cursor"]);
  const location = `https://127.0.0.1:${other.port}/api/agent/fleet-context`;
  pulse.on(/fleet-context/, (response) => response.writeHead(307, { location }).end());
  expect(JSON.parse((await command(FLEET)).stdout).error).toBe("redirected");
});

test("doctor does not name the host of a stored connection, not even on stderr", async () => {
  const { pulse, setup, command } = await newUser();
  const proxy = await startProxy(pulse.port);
  await setup(["cursor", "--base-url", "pulse.test:7655"], { HTTP_PROXY: proxy.address });
  const { code, stdout, stderr } = await command(["doctor"]);
  expect([code, stdout + stderr]).toEqual([0, expect.not.stringContaining("pulse.test")]);
});

test("the same connection in two clients counts as one", async () => {
  const { setup, command } = await newUser();
  await setup(["cursor"]);
  await setup(["codex"]);
  expect((await command(FLEET)).code).toBe(0);
});

test("several connections are listed, each with the flag that chooses it", async () => {
  const { setup, command } = await newUser();
  await setup(["cursor"]);
  await setup(["cursor", "--name", "lab", "--org", "lab"]);
  const listed = /--connection cursor\/lab .*--org lab\n +--connection cursor\/pulse /;
  expect(await command(["report"])).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(listed) });
  expect(await command(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringMatching(listed) });
});

test("an entry that moves to a new address leaves no old connection behind", async () => {
  const { setup, command } = await newUser();
  const moved = await startPulse();
  await setup(["cursor"]);
  await setup(["cursor", "--base-url", moved.url]);
  expect(await command(FLEET)).toMatchObject({ code: 0, stderr: expect.stringContaining(moved.url) });
});

test("what the first releases stored keeps serving, asks for setup again, and keeps its token through it", async () => {
  const { pulse, home, store, command } = await newUser();
  const config = join(home, "mcp.json");
  const id = createHash("sha256").update(`${config}\n${pulse.url}`).digest("hex").slice(0, 12);
  const [token, variables] = [join(store, `${id}.token`), join(store, `${id}.environment.json`)];
  const flags = ["--base-url", pulse.url, "--header-env", "X-Access=ACCESS"];
  const args = [BIN, ...flags, "--token-file", token, "--environment-file", variables, "--read-only"];
  const files = {
    [token]: `${TOKEN}\n`,
    [variables]: '{\n  "ACCESS": "open-sesame"\n}\n',
    [config]: JSON.stringify({ mcpServers: { pulse: { command: process.execPath, args } } }),
  };
  mkdirSync(store, { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(path, text, { mode: 0o600 });

  const adapter = await connectTo([process.execPath, ...args], { env: { HOME: home, XDG_CACHE_HOME: SCRATCH } });
  expect((await adapter.call("pulse_status")).body.connection).toBe("connected");
  expect(await command(["report"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Run pulse-mcp setup") });
  await command(["setup", "cursor", "--config-file", config, ...flags], { ACCESS: "open-sesame" });
  expect([token, variables].map((path) => readFileSync(path, "utf8"))).toEqual([files[token], files[variables]]);
  expect((await command(FLEET)).code).toBe(0);
});

test("a program that a test starts looks for stored connections in a scratch folder", async () => {
  const script = "console.log([os.homedir(), process.env.XDG_CONFIG_HOME, process.env.APPDATA].join('\\n'))";
  const { stdout } = await execute([process.execPath, "--eval", script], { env: ENV });
  expect(stdout.trim().split("\n")).toEqual(Array(3).fill(expect.stringContaining(SCRATCH)));
});
