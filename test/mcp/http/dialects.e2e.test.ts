// HTTP as browsers, bridges and hand-written clients speak it.
import { expect, test } from "vitest";
import { INITIALIZE, rpc } from "../../support/adapter.ts";
import { messagesOf, SECRET, startHttp, statelessRequest } from "../../support/http.ts";
import { streamOpened } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

const ORIGIN = "http://localhost:6274";

test("a preflight needs no secret, but an allowed origin", async () => {
  const { send } = await startHttp();
  const asked = "authorization,content-type,mcp-session-id";
  const headers = {
    authorization: undefined,
    "access-control-request-method": "POST",
    "access-control-request-headers": asked,
  };
  const preflight = (origin) => send(undefined, { ...headers, origin }, { method: "OPTIONS" });
  expect(await preflight(ORIGIN)).toMatchObject({
    status: 204,
    headers: {
      "access-control-allow-origin": ORIGIN,
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": asked,
    },
  });
  const foreign = await preflight("http://foreign.example");
  expect([foreign.status, foreign.headers["access-control-allow-origin"]]).toEqual([403, undefined]);
});

test("a page may read its session's id, and why it was refused", async () => {
  const { send } = await startHttp();
  const { headers } = await send(INITIALIZE, { origin: ORIGIN });
  expect(headers["access-control-expose-headers"]).toContain("Mcp-Session-Id");
  const refused = await send(INITIALIZE, { origin: ORIGIN, authorization: "Bearer wrong" });
  expect([refused.status, refused.headers["access-control-allow-origin"]]).toEqual([401, ORIGIN]);
});

test("Accept may be a wildcard, or missing", async () => {
  const { send, open, session } = await startHttp();
  const [body, headers] = statelessRequest("tools/list");
  for (const accept of ["*/*", undefined, "application/*, TEXT/*;q=0.5", "application/json, */*;q=0.1"]) {
    const statuses = [
      (await send(INITIALIZE, { accept })).status,
      (await send(body, { ...headers, accept })).status,
      (await open(undefined, { ...(await session()), accept })).statusCode,
    ];
    expect([accept, statuses]).toEqual([accept, [200, 200, 200]]);
  }
  for (const accept of ["text/html", "*/*, text/event-stream;q=0"])
    expect((await send(INITIALIZE, { accept })).status).toBe(406);
});

test("an initialize that carries an ended session's id opens a new session", async () => {
  const { send, session } = await startHttp();
  const ended = await session();
  await send(undefined, ended, { method: "DELETE" });
  const id = (await send(INITIALIZE, ended)).headers["mcp-session-id"];
  expect((await send(rpc(1, "ping"), { "mcp-session-id": id })).status).toBe(200);
  expect((await send(rpc(1, "ping"), ended)).status).toBe(404);
});

test("a client that looks for OAuth finds none", async () => {
  const { send } = await startHttp();
  const paths = ["/.well-known/oauth-protected-resource/mcp", "/mcp/.well-known/openid-configuration", "/register"];
  for (const path of paths) {
    const { status, headers } = await send(undefined, { authorization: undefined }, { path });
    expect([status, headers["www-authenticate"]]).toEqual([404, undefined]);
  }
});

test("refusals are logged once a minute for each cause, with no secret", async () => {
  const time = await timeMachine();
  const { send, output } = await startHttp([], { env: time.env });
  for (let count = 0; count < 5; count++) await send(INITIALIZE, { authorization: "Bearer mistyped" });
  await send(INITIALIZE, { origin: `http://${SECRET}.example` });
  await time.skip(61_000);
  await expect
    .poll(() => output.stderr.match(/Refused.*/g))
    .toEqual([
      "Refused a request from 127.0.0.1: the secret is missing or wrong; set the client's header to Authorization: Bearer SECRET (401).",
      expect.stringMatching(/and Origin "http:.*\.example".*--http-allowed-hosts/),
      "Refused 4 more within a minute: the secret is missing or wrong; set the client's header to Authorization: Bearer SECRET (401).",
    ]);
  expect(output.stderr).not.toContain(SECRET);
});

test("a call that asks to be a task is answered like any other", async () => {
  const { send, session } = await startHttp();
  const params = { name: "list_nodes", task: { ttl: 60_000 } };
  for (const request of [[rpc(1, "tools/call", params), await session()], statelessRequest("tools/call", params)])
    expect((await send(...request)).text).toContain('"id":"pve-0"');
});

test("a refused GET leaves the session's stream open", async () => {
  const { pulse, send, open, session } = await startHttp(["--emit-notifications"]);
  const headers = await session();
  const messages = messagesOf(await open(undefined, headers));
  await streamOpened(pulse.world);
  expect((await send(undefined, { ...headers, accept: "text/html" })).status).toBe(406);
  expect((await send(undefined, { ...headers, "mcp-protocol-version": "1999-01-01" })).status).toBe(400);
  pulse.world.publish("finding.created", { findingId: "f" });
  await expect.poll(() => messages.at(-1)?.method).toBe("notifications/finding.created");
});

test("each refusal that a client's settings can cause names the setting on stderr", async () => {
  const { send, output, url } = await startHttp();
  await send(undefined, {}, { path: "/.well-known/oauth-protected-resource" });
  await send(rpc(1, "ping"), { "mcp-session-id": "ended" });
  await send(undefined, { accept: "text/event-stream" });
  await send(undefined, { accept: "text/event-stream" }, { path: "/sse" });
  await send(INITIALIZE, {}, { path: "/" });
  await send(rpc(1, "ping"), { "mcp-protocol-version": "2025-06-18" });
  await send(INITIALIZE, { accept: "text/html" });
  await send(INITIALIZE, { "content-type": "text/plain" });
  await expect(fetch(String(url).replace("http:", "https:"))).rejects.toThrow();
  const settings = ["older SSE transport", "end in /mcp", "Mcp-Session-Id", "Accept", "Content-Type", "http://"];
  await expect
    .poll(() => output.stderr.match(/Refused.*/g))
    .toEqual(settings.map((each) => expect.stringContaining(each)));
});
