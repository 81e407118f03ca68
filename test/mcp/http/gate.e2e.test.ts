import { expect, test } from "vitest";
import { INITIALIZE, rpc, run } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { SECRET, startHttp, statelessRequest } from "../../support/http.ts";
import { json, TOKEN } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

test("it does not start without a good secret and address, and setup writes no HTTP flag", async () => {
  const { url } = await startHttp();
  const cases = [
    [["--http", "0"], "", 1, /needs a secret.*PULSE_MCP_HTTP_TOKEN/],
    [["--http", "0"], "short", 1, /under 16 characters/],
    [["--http", "0"], TOKEN, 1, /is Pulse's token/],
    [["--http", url], SECRET, 1, /EADDRINUSE.*free port/],
    [["--http", "70000"], SECRET, 2, /PORT or HOST:PORT/],
    [["--http", "0", "--http-allowed-hosts", "*"], SECRET, 2, /whole host names/],
    [["--http-allowed-hosts", "a.example"], SECRET, 2, /need --http/],
    [["setup", "cursor", "--print", "--http", "8765"], SECRET, 2, /entry for stdio/],
  ];
  const base = ["--base-url", new URL(url).origin];
  for (const [args, PULSE_MCP_HTTP_TOKEN, code, message] of cases) {
    const result = await run([...args, ...base], { env: { PULSE_MCP_HTTP_TOKEN } });
    expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  }
});

test("only the secret, from this server's own names, gets in, and no secret crosses over", async () => {
  const flags = [
    "--http-token-file",
    scratchFile(`${SECRET}\n`),
    "--http-allowed-hosts",
    "https://MCP.example:8443/, b",
  ];
  const other = "the-variable-loses-to-the-file";
  const { url, send, pulse, output } = await startHttp(flags, { env: { PULSE_MCP_HTTP_TOKEN: other } });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  const cases = [
    [200, { authorization: `bearer ${SECRET}` }],
    [200, { host: "mcp.example", origin: "https://mcp.example" }],
    [200, { host: "localhost:1", origin: "http://[::1]:6274" }],
    ...[undefined, "Bearer", SECRET, `Bearer ${TOKEN}`, `Bearer ${other}`, `Bearer ${SECRET}x`].map((authorization) => [
      401,
      { authorization },
    ]),
    ...["foreign.example", "localhost.foreign.example"].map((host) => [403, { host }]),
    ...["http://foreign.example", "null", ""].map((origin) => [403, { origin }]),
  ];
  for (const [body, own] of [[INITIALIZE], statelessRequest("tools/call", { name: "pulse_status" })]) {
    for (const [status, headers] of cases) {
      const answer = await send(body, { ...own, ...headers });
      expect([answer.status, headers]).toEqual([status, headers]);
      expect(answer.text).not.toContain(TOKEN);
    }
  }
  const health = await send(undefined, { authorization: undefined, host: "probe" }, { path: "/healthz" });
  expect([health.status, health.text]).toEqual([200, '{"status":"ok"}']);
  expect(JSON.stringify([pulse.requests, output])).not.toContain(SECRET);
});

test("a bad request gets its error, and odd arguments and 64-bit numbers pass in both revisions", async () => {
  const { send, session, pulse } = await startHttp();
  const headers = await session();
  const statuses = [
    await send("{nope", headers),
    await send('{"id":1}', headers),
    await send(rpc(1, "ping", { pad: "x".repeat(5 * 2 ** 20) }), headers),
    await send(rpc(1, "ping")),
    await send(rpc(1, "ping"), { "mcp-session-id": "gone" }),
    await send(rpc(1, "ping"), headers, { path: "/" }),
    await send(rpc(1, "ping"), headers, { method: "PUT" }),
    await send(rpc(1, "ping"), { ...headers, "content-type": "text/plain" }),
    await send(rpc(1, "ping", null), headers),
  ].map(({ status }) => status);
  expect(statuses).toEqual([400, 400, 413, 400, 404, 404, 405, 415, 200]);

  const body = '{"bytes":18446744073709551615}';
  pulse.on(/patrol-control/, (response) => json(response, body));
  for (const args of [null, "{}"]) {
    const params = { name: "get_patrol_control_status", arguments: args };
    for (const request of [[rpc(1, "tools/call", params), headers], statelessRequest("tools/call", params)])
      expect((await send(...request)).text).toContain(`"structuredContent":${body}`);
  }

  // A session cannot change its revision to say that it cannot be asked.
  const [mixed] = statelessRequest("tools/call", { name: "remove_node", arguments: { nodeId: "pve-0" } });
  expect((await send(mixed, headers)).text).toContain("unsupported_revision");
  expect(pulse.writes()).toEqual([]);
});

test("a session ends by DELETE, by idleness, or to make room, but not while its stream is open", async () => {
  const time = await timeMachine();
  const { send, open, session } = await startHttp([], { env: time.env });
  const statusOf = async (headers) => (await send(rpc(1, "ping"), headers)).status;
  const [deleted, idle, listening] = [await session(), await session(), await session()];
  await open(undefined, listening);
  await send(undefined, deleted, { method: "DELETE" });
  expect([await statusOf(deleted), await statusOf(idle)]).toEqual([404, 200]);
  await statusOf(listening);
  await time.skip(31 * 60_000);
  expect([await statusOf(idle), await statusOf(listening)]).toEqual([404, 200]);

  const [oldest, next] = [await session(), await session()];
  for (let count = 0; count < 998; count += 2) await Promise.all([send(INITIALIZE), send(INITIALIZE)]);
  expect([await statusOf(oldest), await statusOf(next), await statusOf(listening)]).toEqual([404, 200, 200]);
});
