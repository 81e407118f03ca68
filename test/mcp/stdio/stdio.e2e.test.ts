import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { BIN, callLine, INITIALIZE, INITIALIZED, launch, rpc, run, startRaw } from "../../support/adapter.ts";
import { useRealProcesses } from "../../support/processes.ts";
import { json, startPulse, TOKEN } from "../../support/pulse.ts";

useRealProcesses();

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

test("a batch is answered as one under revision 2025-03-26, and refused under later ones", async () => {
  const batch = `[${[rpc(1, "ping"), INITIALIZED, callLine(2, "get_patrol_control_status"), "7"].map((line) => line.trim())}]\n`;
  const [old, later] = await Promise.all(
    ["2025-03-26", "2025-06-18"].map(async (revision) => {
      const input = `${INITIALIZE.replace("2025-06-18", revision) + batch}[${INITIALIZED.trim()}]\n`;
      const lines = (await run(["--demo"], { input })).stdout.trim().split("\n");
      return lines.map((line) => JSON.parse(line)).filter(({ id }) => id !== 0);
    }),
  );
  expect(old).toMatchObject([
    [
      { id: null, error: { code: -32600 } },
      { id: 1, result: {} },
      { id: 2, result: { structuredContent: {} } },
    ],
  ]);
  expect(later).toMatchObject([0, 1].map(() => ({ id: null, error: { code: -32600 } })));
});

test("arguments may be null or JSON text, and a request that names another revision is not served", async () => {
  const pulse = await startPulse();
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const adapter = startRaw(["--base-url", pulse.url]);
  adapter.send(
    INITIALIZE,
    callLine(1, "list_nodes", null),
    callLine(2, "get_resource_context", '{"resourceId":"wiki"}'),
  );
  adapter.send(rpc(3, "tools/call", { name: "remove_node", arguments: { nodeId: "pve-0" }, _meta }));
  adapter.child.stdin.end();
  await adapter.done;
  expect([
    adapter.reply(1).result.structuredContent.count,
    adapter.reply(2).result.structuredContent.resourceName,
  ]).toEqual([3, "wiki"]);
  expect([adapter.reply(3).error !== undefined, pulse.writes()]).toEqual([true, []]);
});

test("Codex's pages fit 10,000 bytes unless a size is given", async () => {
  const pulse = await startPulse();
  pulse.on(/patrol-control/, (response) => json(response, { rows: Array(9000).fill("row") }));
  const input = INITIALIZE.replace('"raw"', '"codex-mcp-client"') + callLine(1, "get_patrol_control_status");
  const [[, paged], [, larger]] = await Promise.all(
    [[], ["--max-result-bytes", "20000"]].map(async (flags) => {
      const { stdout } = await run(["--base-url", pulse.url, ...flags], { input });
      return stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).result);
    }),
  );
  expect([paged, larger].map(({ content }) => Math.ceil(content[0].text.length / 1000))).toEqual([10, 20]);
});
