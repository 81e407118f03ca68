import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { INITIALIZE, rpc, run, start, startRaw, YES } from "../support/adapter.ts";
import { scratchFolder } from "../support/files.ts";
import { json, startPulse, streamOpened } from "../support/pulse.ts";
import { envelope, REVISION } from "../support/stateless.ts";

const ASKS = { elicitation: { form: {} } };
const line = (id, method, params = {}, _meta = envelope(ASKS)) => rpc(id, method, { ...params, _meta });
const REMOVE = { name: "remove_node", arguments: { nodeId: "pve-0" } };
const errorOf = ({ result }) => JSON.parse(result.content[0].text).error;

async function open(flags = []) {
  const pulse = await startPulse();
  const adapter = startRaw(["--base-url", pulse.url, ...flags]);
  let last = 100;
  const ask = async (method, params, meta) => {
    const id = ++last;
    adapter.send(line(id, method, params, meta));
    await expect.poll(() => adapter.reply(id)).toBeDefined();
    return adapter.reply(id);
  };
  return { pulse, adapter, ask };
}

test("a yes needs its own unaltered state, works once, and only for the call that was asked about", async () => {
  const { pulse, ask } = await open();
  const question = async () => (await ask("tools/call", REMOVE)).result;
  const answer = (requestState, call = REMOVE, confirm = YES) =>
    ask("tools/call", { ...call, requestState, inputResponses: { confirm } });
  const first = await question();
  expect(first.resultType).toBe("input_required");
  expect(first.inputRequests.confirm.params.message).toMatch(/^Remove the node /);

  const altered = first.requestState.replace("v1.e", "v1.f");
  for (const state of [undefined, "", 7, altered]) expect((await answer(state)).error.code).toBe(-32602);
  const unable = await ask("tools/call", { ...REMOVE, inputResponses: { confirm: YES } }, envelope());
  expect(unable.error.code).toBe(-32602);

  const refused = [
    await answer(first.requestState, { ...REMOVE, arguments: { nodeId: "pve-1" } }),
    await answer(first.requestState),
    await answer((await question()).requestState, { ...REMOVE, name: "update_node" }),
    await answer((await question()).requestState, REMOVE, { action: "cancel" }),
    await ask("tools/call", { ...REMOVE, requestState: (await question()).requestState }),
  ];
  expect(refused.map(errorOf)).toEqual(Array(5).fill("not_confirmed"));
  expect(pulse.writes()).toEqual([]);

  const { requestState } = await question();
  const twice = await Promise.all([answer(requestState), answer(requestState)]);
  expect(twice.map(errorOf)).toEqual([undefined, undefined]);
  expect(pulse.writes()).toHaveLength(1);
});

test("the first request but server/discover fixes the revision, and the other cannot skip a question", async () => {
  const [pulse, other] = [await startPulse(), await startPulse()];
  const replies = async ({ url }, ...lines) => {
    const adapter = startRaw(["--base-url", url]);
    adapter.child.stdin.end(lines.join(""));
    await adapter.done;
    return [1, 0, 2, 3].map(adapter.reply);
  };
  const discover = line(1, "server/discover");
  const [old, recent] = await Promise.all([
    replies(pulse, discover, INITIALIZE, rpc(2, "tools/list"), line(3, "tools/call", REMOVE, envelope())),
    replies(other, discover, line(2, "tools/list"), INITIALIZE, rpc(3, "tools/call", REMOVE)),
  ]);
  for (const [discovered, , listed] of [old, recent]) {
    expect(discovered.result.supportedVersions).toEqual([REVISION]);
    expect(listed.result.tools).toEqual(old[2].result.tools);
  }
  expect([old[1].result.protocolVersion, old[3].error.code]).toEqual(["2025-06-18", -32600]);
  expect([recent[1].error.data.supported, recent[3].error.code]).toEqual([[REVISION], -32602]);
  expect(recent[2].result).toMatchObject({ ttlMs: 60_000, cacheScope: "private" });
  expect([...pulse.writes(), ...other.writes()]).toEqual([]);
});

test.each(["--emit-notifications", "--channel"])("under %s a client falls back to initialize", async (flag) => {
  const { adapter } = await start([flag], { stateless: true });
  expect(adapter.client.getNegotiatedProtocolVersion()).toMatch(/^2025/);
});

test("a listen gets only what it asked for and was promised, and ends with the input", async () => {
  const { pulse, adapter, ask } = await open();
  const uri = `pulse://resource/${pulse.idOf("jellyfin")}`;
  const heard = (id) =>
    adapter.messages.filter(({ params }) => params?._meta["io.modelcontextprotocol/subscriptionId"] === id);
  const listen = (id, notifications) => line(id, "subscriptions/listen", { notifications });
  adapter.send(listen(0, { resourceSubscriptions: [uri, "file:///etc"] }), listen(1, { toolsListChanged: true }));
  adapter.send(
    listen(2, { resourceSubscriptions: [uri] }),
    rpc(undefined, "notifications/cancelled", { requestId: 2 }),
  );
  await streamOpened(pulse.world);
  pulse.world.publish("finding.created", { findingId: "f", resourceId: pulse.idOf("jellyfin") });
  pulse.addCapability({ name: "get_news", method: "GET", path: "/api/news" });
  await ask("tools/call", { name: "pulse_status" });
  await expect.poll(() => [heard(0).length, heard(1).length]).toEqual([2, 2]);
  adapter.child.stdin.end();
  expect((await adapter.done).code).toBe(0);
  expect(heard(0).map(({ params }) => params.notifications?.resourceSubscriptions ?? params.uri)).toEqual([[uri], uri]);
  expect([heard(1)[1].method, heard(2)]).toEqual(["notifications/tools/list_changed", []]);
  expect([0, 1, 2].map((id) => adapter.reply(id)?.result.resultType)).toEqual(["complete", "complete", undefined]);
});

test("arguments as null or text, 64-bit numbers and Codex's page size hold in the new revision", async () => {
  const pulse = await startPulse();
  const body = '{"bytes":18446744073709551615}';
  pulse.on(/patrol-control/, (response) => json(response, body));
  pulse.on(/fleet-context/, (response) => json(response, { resources: Array(200).fill({ note: "x".repeat(90) }) }));
  const input = [
    line(1, "tools/call", { name: "get_patrol_control_status", arguments: null }),
    line(2, "tools/call", { name: "get_patrol_control_status", arguments: "{}" }),
    line(3, "tools/call", { name: "get_fleet_context" }, envelope({}, "codex-mcp-client")),
    line(4, "tools/call", { name: "get_fleet_context" }),
  ].join("");
  const { stdout } = await run(["--base-url", pulse.url], { input });
  expect(stdout.split(`"structuredContent":${body}`)).toHaveLength(3);
  const replies = stdout
    .trim()
    .split("\n")
    .map((text) => JSON.parse(text));
  const isPaged = (wanted) => "page" in replies.find(({ id }) => id === wanted).result.structuredContent;
  expect([3, 4].map(isPaged)).toEqual([true, false]);
});

test("the second SDK is loaded only for its revision, and then from the code cache", async () => {
  const env = { XDG_CACHE_HOME: scratchFolder() };
  const folder = join(env.XDG_CACHE_HOME, "pulse-mcp");
  const cachesAfter = async (input) => {
    await run(["--demo"], { env, input });
    return readdirSync(folder).map((name) => statSync(join(folder, name)).mtimeMs);
  };
  expect(await cachesAfter(INITIALIZE)).toHaveLength(1);
  const both = await cachesAfter(line(1, "tools/list"));
  expect(both).toHaveLength(2);
  // A cache that V8 rejects is written again.
  expect(await cachesAfter(line(1, "tools/list"))).toEqual(both);
});
