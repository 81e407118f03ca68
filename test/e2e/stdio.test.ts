import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { BIN, INITIALIZE, INITIALIZED, launch, rpc, run, startRaw } from "../support/adapter.ts";
import { json, startPulse, TOKEN } from "../support/pulse.ts";

const callLine = (id, name, args = {}) => rpc(id, "tools/call", { name, arguments: args });

test("every bad line gets its error, and the next line works", async () => {
  const adapter = startRaw(["--demo"]);
  const huge = JSON.stringify({ method: "ping", params: { pad: "x".repeat(5 * 2 ** 20) }, jsonrpc: "2.0", id: 7 });
  adapter.send(
    "\uFEFF",
    INITIALIZE.replace("\n", "\r\n"),
    "\n \r\n",
    "{nope\n",
    "[]\n",
    `${huge}\n`,
    '{"id":8,"method":"ping"}\n',
  );
  adapter.send(rpc(9, "ping", [1]), rpc(10, "ping", null), rpc(11, "server/discover"), rpc(12, "ping").trim());
  adapter.child.stdin.end();
  expect((await adapter.done).code).toBe(0);
  expect(adapter.reply(0).result.serverInfo.name).toBe("pulse-mcp");
  expect(adapter.messages.filter(({ id }) => id === null).map(({ error }) => error.code)).toEqual([-32700, -32600]);
  expect([7, 8, 9, 11].map((id) => adapter.reply(id).error.code)).toEqual([-32600, -32600, -32602, -32601]);
  expect([10, 12].map((id) => adapter.reply(id).result)).toEqual([{}, {}]);
});

test("at the end of stdin, calls in flight are answered and a wait ends", async () => {
  const pulse = await startPulse();
  pulse.on(/fleet-context/, async (_response, { normally }) => normally(await sleep(300)));
  const adapter = startRaw(["--base-url", pulse.url, "--emit-notifications"]);
  adapter.send(
    INITIALIZE,
    INITIALIZED,
    callLine(1, "get_fleet_context"),
    callLine(2, "wait_for_events", { timeoutSeconds: 50 }),
  );
  adapter.child.stdin.end();
  expect((await adapter.done).code).toBe(0);
  expect(adapter.reply(1).result.structuredContent.resources).toHaveLength(pulse.world.resources.length);
  expect(adapter.reply(2).result.structuredContent.events).toEqual([]);
});

test("more calls than may be in flight are all answered", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.send(
    INITIALIZE,
    ...Array.from({ length: 2500 }, (_, index) => callLine(index + 1, "get_patrol_control_status")),
  );
  adapter.child.stdin.end();
  await adapter.done;
  expect(adapter.messages.filter(({ result }) => result?.structuredContent)).toHaveLength(2500);
});

test("it exits when nobody reads its output", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.child.stdout.destroy();
  adapter.send(INITIALIZE);
  expect((await adapter.done).code).toBe(0);
});

test.skipIf(process.platform === "win32")("it does not outlive a client that dies during a call", async () => {
  const pulse = await startPulse();
  let open = 0;
  pulse.on(/fleet-context/, (response) => {
    open++;
    response.on("close", () => open--);
  });
  const args = JSON.stringify([BIN, "--base-url", pulse.url, "--timeout", "600"]);
  const script = `require("child_process").spawn(process.execPath, ${args}).stdin.write(${JSON.stringify(callLine(1, "get_fleet_context"))})`;
  const client = launch([process.execPath, "-e", script], { env: { PULSE_API_TOKEN: TOKEN } });
  await expect.poll(() => open).toBe(1);
  client.child.kill("SIGKILL");
  await expect.poll(() => open).toBe(0);
});

test("a 64-bit number and a __proto__ key reach the wire unchanged", async () => {
  const pulse = await startPulse();
  const body = '{"bytes":18446744073709551615,"__proto__":{"a":1e999}}';
  pulse.on(/patrol-control/, (response) => json(response, body));
  const { stdout } = await run(["--base-url", pulse.url], {
    input: INITIALIZE + callLine(1, "get_patrol_control_status"),
  });
  expect(stdout).toContain(`"structuredContent":${body}`);
  expect(stdout).toContain(`"text":${JSON.stringify(body)}`);
});

test("a call in the same chunk as initialize is still put to the user", async () => {
  const pulse = await startPulse();
  const adapter = startRaw(["--base-url", pulse.url]);
  adapter.send(
    INITIALIZE.replace('"capabilities":{}', '"capabilities":{"elicitation":{}}'),
    callLine(1, "remove_node", { nodeId: "pve-0" }),
  );
  await expect.poll(() => adapter.messages.at(-1)?.method).toBe("elicitation/create");
  adapter.child.stdin.end();
  await adapter.done;
  expect([adapter.reply(1).result.content[0].text, pulse.writes()]).toEqual([
    expect.stringContaining("not_confirmed"),
    [],
  ]);
});
