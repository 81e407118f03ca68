import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { callLine, INITIALIZE, planRestart, rpc, UNATTENDED } from "../../support/adapter.ts";
import { BEARER, messagesOf, startHttp, statelessRequest } from "../../support/http.ts";
import { streamOpened } from "../../support/pulse.ts";

const HEADERS = { ...BEARER, "content-type": "application/json", accept: "application/json, text/event-stream" };

describe.each(["a session", "revision 2026-07-28"])("in %s", (kind) => {
  /** Starts a call, and drops its connection once Pulse has it. Pulse never answers. */
  async function dropAtPulse({ pulse, url, session }, route, params) {
    const atPulse = [];
    pulse.on(route, (response) => void atPulse.push(response));
    const [body, headers] =
      kind === "a session" ? [rpc(0, "tools/call", params), await session()] : statelessRequest("tools/call", params);
    const outgoing = request(url, { method: "POST", headers: { ...HEADERS, ...headers } }).on("error", () => {});
    outgoing.end(body);
    await expect.poll(() => atPulse).toHaveLength(1);
    outgoing.destroy();
    return atPulse[0];
  }

  test("a call ends when its connection drops", async () => {
    const atPulse = await dropAtPulse(await startHttp(), /fleet-context/, { name: "get_fleet_context" });
    await expect.poll(() => atPulse.destroyed).toBe(true);
  });

  test("a removal whose connection dropped is not repeated, even by a token that cannot list", async () => {
    const server = await startHttp(UNATTENDED, { scopes: ["settings:write"] });
    const params = { name: "remove_node", arguments: { nodeId: "pve-0" } };
    const atPulse = await dropAtPulse(server, /^DELETE/, params);
    const { call } = await server.connect();
    atPulse.setHeader("content-type", "application/json").end('{"status":"success"}');
    expect((await call(params.name, params.arguments)).body.error).toBe("node_id_stale");
  });
});

test("a question ends when its connection drops, which frees its call's id", async () => {
  const { pulse, send, open } = await startHttp();
  const canAsk = INITIALIZE.replace('"capabilities":{}', '"capabilities":{"elicitation":{}}');
  const headers = { "mcp-session-id": (await send(canAsk)).headers["mcp-session-id"] };
  const response = await open(callLine(1, "remove_node", { nodeId: "pve-0" }), headers);
  const messages = messagesOf(response);
  await expect.poll(() => messages[0]?.method).toBe("elicitation/create");
  response.destroy();
  await expect.poll(async () => (await send(rpc(1, "ping"), headers)).status).toBe(200);
  expect(pulse.writes()).toEqual([]);
});

test("after a first wait that was dropped, the next still tells of pending actions", async () => {
  const { pulse, send, open, session, connect } = await startHttp();
  await planRestart({ pulse, call: (await connect()).call });
  const headers = await session();
  const waiting = await open(callLine(1, "wait_for_events", { kinds: "approval.pending" }), headers);
  await streamOpened(pulse.world);
  await (await connect()).call("wait_for_events", { kinds: "action.pending" });
  waiting.destroy();
  await expect.poll(async () => (await send(rpc(1, "ping"), headers)).status).toBe(200);
  const { text } = await send(callLine(2, "wait_for_events", { timeoutSeconds: 0 }), headers);
  expect(text).toContain('"kind":"action.pending"');
});
