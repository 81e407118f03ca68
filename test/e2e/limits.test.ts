import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { INITIALIZE, rpc, start, startRaw } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";
import { json, startPulse } from "../support/pulse.ts";

const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=512" } };
const callLine = (id, name, args = {}) => rpc(id, "tools/call", { name, arguments: args });
const gzipped = (text) => {
  const body = gzipSync(text);
  return (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(body);
};
const emptyRows = (count) => `{"resources":[${"{},".repeat(count)}{}]}`;

test("under a heap of 512 MB, millions of rows are refused, and many answers just under the limit are paged", async () => {
  const { pulse, call } = await start([], SMALL_HEAP);
  pulse.on(/patrol-control/, gzipped(emptyRows(8_000_000)));
  expect((await call("get_patrol_control_status")).body.error).toBe("response_too_large");
  pulse.on(/patrol-control/, gzipped(emptyRows(499_000)));
  const results = await Promise.all(Array.from({ length: 16 }, () => call("get_patrol_control_status")));
  expect(new Set(results.map(({ body }) => body.page.total))).toEqual(new Set([499_001]));
});

test("under that heap, a huge list of wrong arguments is refused, and huge node lists are not kept", async () => {
  const { pulse, call } = await start([], SMALL_HEAP);
  for (const clear of [Array(900_000).fill(1), "a,".repeat(1_900_000)])
    expect((await call("update_operator_state", { resourceId: "wiki", clear })).body.message).toContain(
      "over 20000 values",
    );
  pulse.on(/nodes$/, gzipped(JSON.stringify([{ id: "pve-0", name: "n", notes: Array(400_000).fill({}) }])));
  for (let count = 0; count < 20; count++) expect((await call("list_nodes")).body.count).toBe(1);
});

test("long text in any argument of any tool gets an answer", async () => {
  const prepare = (pulse) =>
    pulse.addCapability({
      name: "tag",
      method: "GET",
      path: "/api/version",
      inputSchema: { properties: { slug: { type: "string", pattern: "^([a-z0-9]+-?)+$" } } },
    });
  const { adapter, call } = await start(["--insights", "--audit-log", scratchFile("")], { prepare });
  const { tools } = await adapter.client.listTools();
  const padded = `a${" ".repeat(100_000)}${"a:".repeat(25_000)}${"a".repeat(50_000)}!`;
  for (const { name, inputSchema } of tools) {
    const base = Object.fromEntries((inputSchema.required ?? []).map((field) => [field, "wiki"]));
    for (const field of Object.keys(inputSchema.properties)) {
      const { text } = await call(name, {
        ...base,
        ...(name === "wait_for_events" && { timeoutSeconds: 0 }),
        [field]: padded,
      });
      expect(text.length, `${name} ${field}`).toBeLessThanOrEqual(32_000);
    }
  }
  expect((await call("tag", { slug: `${"a".repeat(60)}!` })).body.version).toBeDefined();
});

test("no list or JSON-RPC error passes on much of Pulse's text", async () => {
  const flood = "x".repeat(2 ** 20);
  const prepare = (pulse) => {
    for (let index = 0; index < 150; index++)
      pulse.addCapability({
        name: `long_${index}`,
        method: "GET",
        path: "/api/x",
        description: flood.slice(0, 50_000),
      });
    pulse.addCapability({ name: "wide", method: "GET", path: "/api/x", errorCodes: Array(50_000).fill("code") });
    pulse.world.manifest.workflowPrompts.push({ name: "long", description: flood });
    pulse.world.find("wiki").name = flood;
    pulse.on(/resource-context/, (response) => json(response, { error: flood, message: flood }, 400));
  };
  const { adapter, call } = await start([], { prepare });
  const { client } = adapter;
  const size = (value) => JSON.stringify(value).length;
  expect(size(await client.listTools())).toBeLessThan(210_000);
  expect(await adapter.names()).toEqual(expect.arrayContaining(["run_action", "pulse_status"]));
  expect((await call("pulse_status")).text).toContain("would be too long");
  expect(size([await client.listPrompts(), await client.listResources()])).toBeLessThan(20_000);
  const { message, data } = await client.readResource({ uri: "pulse://resource/a" }).catch((error) => error);
  expect(size([message, data])).toBeLessThan(1200);
});

test("a request that is nested too deeply is refused under its id", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.send(INITIALIZE, callLine(5, "pulse_status", JSON.parse(`${'{"a":'.repeat(300)}1${"}".repeat(300)}`)));
  await expect
    .poll(() => adapter.reply(5)?.error)
    .toMatchObject({ code: -32600, message: expect.stringContaining("256 levels") });
});

test("with more questions open than may be, the rest are refused, and answers and pings are still read", async () => {
  const pulse = await startPulse();
  pulse.addCapability({ name: "drop", method: "DELETE", path: "/api/things/{id}" });
  pulse.on(/things/, (response) => json(response, { done: true }));
  const adapter = startRaw(["--base-url", pulse.url]);
  const calls = Array.from({ length: 1030 }, (_, index) => callLine(`c${index}`, "drop", { id: index }));
  adapter.send(INITIALIZE.replace('"capabilities":{}', '"capabilities":{"elicitation":{}}'), ...calls);
  await expect.poll(() => adapter.reply("c1029")?.result.content[0].text).toContain("too many other questions");
  const questions = adapter.messages.filter(({ method }) => method === "elicitation/create");
  expect(questions).toHaveLength(1024);
  adapter.send(
    `${JSON.stringify({ jsonrpc: "2.0", id: questions[7].id, result: { action: "accept", content: { confirm: true } } })}\n`,
  );
  await expect.poll(() => adapter.reply("c7")?.result.structuredContent).toEqual({ done: true });
});

test("with more requests open than may be, the rest are refused, and cancellations and pings are still read", async () => {
  const adapter = startRaw(["--demo"]);
  const wait = (id) => callLine(id, "wait_for_events", { timeoutSeconds: 50, kinds: ["never"] });
  adapter.send(
    INITIALIZE.replace('"id":0', '"id":"start"'),
    callLine("open", "wait_for_events", { timeoutSeconds: 0.5 }),
  );
  await expect.poll(() => adapter.reply("open")).toBeDefined();
  adapter.send(...Array.from({ length: 4097 }, (_, index) => wait(index)), rpc("ping", "ping"));
  await expect.poll(() => adapter.reply("ping")?.result).toEqual({});
  expect(adapter.messages.filter(({ error }) => error)).toMatchObject([
    { id: 4096, error: { message: expect.stringContaining("Too many") } },
  ]);
  adapter.send(
    rpc(undefined, "notifications/cancelled", { requestId: 0, reason: null }),
    callLine("next", "get_patrol_control_status"),
  );
  await expect.poll(() => adapter.reply("next")?.result).toBeDefined();
  adapter.child.stdin.end();
  await adapter.done;
  expect([adapter.reply(0), adapter.reply(1).result.isError]).toEqual([undefined, undefined]);
});

test("a client that does not read is not read either, and loses no answer", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.child.stdout.pause();
  const pings = Array.from({ length: 6000 }, (_, index) => rpc(`${index}`.padEnd(1000, "-"), "ping"));
  for (const line of [INITIALIZE, ...pings]) adapter.child.stdin.write(line);
  await expect.poll(() => adapter.child.stdout.readableLength).toBeGreaterThan(0);
  await sleep(700);
  expect(adapter.child.stdin.writableLength).toBeGreaterThan(3_000_000);
  adapter.child.stdout.resume();
  await expect.poll(() => adapter.messages.length).toBe(6001);
});
