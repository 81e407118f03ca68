import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, ENV, execute, INITIALIZE, launch, run } from "../../support/adapter.ts";
import { ROOT, scratchFolder } from "../../support/files.ts";
import { startProxy } from "../../support/proxy.ts";
import { json, startPulse, streamOpened, TOKEN } from "../../support/pulse.ts";

async function doctor(url, env = {}) {
  const { code, stdout } = await run(["doctor", "--json", "--base-url", url], { env });
  const { checks } = JSON.parse(stdout);
  return {
    code,
    stdout,
    failed: checks.filter(({ status }) => status === "fail"),
    statuses: checks.map(({ status }) => status),
  };
}

test("doctor passes every step on an idle Pulse, only reads, and names nothing", async () => {
  const pulse = await startPulse();
  const proxy = await startProxy(pulse.port);
  const { code, stdout, statuses } = await doctor("http://me:hunter22@pulse.test:7655", { HTTP_PROXY: proxy.address });
  expect([code, statuses]).toEqual([0, Array(8).fill("pass")]);
  for (const secret of [TOKEN, "hunter22", "pulse.test", "pve1", pulse.idOf("pve1")])
    expect(stdout).not.toContain(secret);
  expect(pulse.writes()).toEqual([]);
  expect((await run(["probe", "--demo"])).stdout).toMatch(/^ok +stream/m);
});

test.each([
  ["address", (pulse) => pulse.stop(), "--base-url"],
  [
    "manifest",
    (pulse) =>
      pulse.on(/capab/, (response) =>
        response.writeHead(302, { location: "https://login.corp.test/for/pulse.corp.test" }).end(),
      ),
    "--header-env",
  ],
  ["manifest", (pulse) => pulse.on(/capab/, (response) => response.writeHead(401).end("<html>")), "user:password@"],
  ["token", ({ world }) => world.tokens.clear(), "API Access"],
  [
    "fleet",
    (pulse) => pulse.on(/fleet/, (response) => json(response, { error: "missing_scope", requiredScope: "a:b" }, 403)),
    "scope a:b",
  ],
  [
    "resource",
    (pulse) =>
      pulse.on(/resource-context/, (response) => json(response, { error: "broken", message: "pve1.corp.test" }, 500)),
    "HTTP 500",
  ],
  [
    "stream",
    (pulse) => pulse.on(/events/, (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end()),
    "proxy",
  ],
])("doctor finds a fault in the %s, and gives the fix", async (name, sabotage, fix) => {
  const pulse = await startPulse();
  sabotage(pulse);
  const { code, stdout, failed } = await doctor(pulse.url);
  expect([code, failed]).toEqual([1, [{ name, status: "fail", detail: expect.stringContaining(fix) }]]);
  expect(stdout).not.toContain("corp.test");
});

test("tools needs no token, and cannot be made to redraw the terminal", async () => {
  const pulse = await startPulse();
  pulse.addCapability({ name: "odd", method: "GET", path: "/api/odd", errorCodes: ["\u001b[2Jgone"] });
  const { code, stdout } = await run(["tools", "--base-url", pulse.url], { env: { PULSE_API_TOKEN: "" } });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^action\n {2}plan_action +POST \/api\/actions\/plan\n.*scope actions:plan; approval action_plan\n.*resource_not_found/m,
  );
  expect(stdout).not.toContain("\u001b");
});

test("call takes the same path as MCP", async () => {
  const pulse = await startPulse();
  const call = (args, options) => run(["call", "--base-url", pulse.url, ...args], options);
  expect((await call(["snooze_finding", "-"], { input: '{"finding_id":"finding-1","duration_hours":"2"}' })).code).toBe(
    0,
  );
  expect(await call(["remove_node", '{"nodeId":"pve-0"}', "--confirm", "require"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("not_confirmed"),
  });
  expect(await call(["list_node"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean list_nodes?"),
  });
  expect((await call(["list_nodes", "{nope"])).code).toBe(2);
  expect(pulse.writes()).toMatchObject([{ body: { duration_hours: 2 } }]);
});

test("watch prints events", async () => {
  const { url, world } = await startPulse();
  const { output } = launch([process.execPath, BIN, "watch", "--base-url", url], { env: ENV });
  await streamOpened(world);
  world.raiseFinding("wiki", "warning", "a\u009bb");
  await expect.poll(() => output.stdout).toMatch(/^\{"kind":"finding.created".*"title":"a\\u009bb".*\}\n$/);
});

test("the code cache is private, is reused, and costs nothing when it is corrupt", async () => {
  const env = { XDG_CACHE_HOME: scratchFolder() };
  const serve = async () => expect((await run(["--demo"], { env, input: INITIALIZE })).stdout).toContain("pulse-mcp");
  await serve();
  const folder = join(env.XDG_CACHE_HOME, "pulse-mcp");
  const path = join(folder, readdirSync(folder)[0]);
  const { mtimeMs, mode } = statSync(path);
  if (process.platform !== "win32") expect(mode & 0o777).toBe(0o600);
  await serve();
  expect(statSync(path).mtimeMs).toBe(mtimeMs);
  const corrupt = readFileSync(path).fill(0xff, 1000, 90_000);
  writeFileSync(path, corrupt);
  await serve();
  expect(readFileSync(path).equals(corrupt)).toBe(false);
});

test("the demo tells the whole story", async () => {
  const script = (name, ...args) => execute([process.execPath, join(ROOT, "scripts", name), ...args]);
  expect((await script("demo.mjs")).stdout).toMatch(
    /What is wrong.*backups.*slow.*full in 12 days.*succeeded, verified.*restart completed/s,
  );
});
