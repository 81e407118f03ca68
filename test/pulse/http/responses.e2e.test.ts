import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { start } from "../../support/adapter.ts";
import { json, startPulse, TOKEN } from "../../support/pulse.ts";

const ROUTES = /patrol-control|acknowledge/;
const plain =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(body);
const cutOff = (response) => response.writeHead(200, { "content-length": 99 }).write('{"a":', () => response.destroy());
const read = (call) => call("get_patrol_control_status");
const write = (call) => call("acknowledge_finding", { finding_id: "finding-1" });

test("any JSON is a result in both forms", async () => {
  const { pulse, call } = await start();
  const cases = [
    ["[1,null]", { items: [1, null], count: 2 }],
    ["null", { value: null }],
    ['"text"', { value: "text" }],
    ['{ "steps": null, "nextAction": 5 }\n', { steps: null, nextAction: 5 }],
  ];
  for (const [body, structuredContent] of cases) {
    pulse.on(ROUTES, plain(200, gzipSync(body), { "content-encoding": "gzip" }));
    expect(await read(call)).toMatchObject({ text: body, structuredContent });
  }
});

test("a 2xx with no answer in it is no empty list", async () => {
  const { pulse, call } = await start();
  for (const handler of [plain(204), plain(200, '{"error":"login required","code":401}')]) {
    pulse.on(/fleet-context|nodes|findings|actions/, handler);
    for (const name of ["get_fleet_context", "list_nodes", "list_findings", "list_actions"])
      expect((await call(name)).isError, name).toBe(true);
  }
});

test.each([
  ["200 HTML", plain(200, "<html>", { "content-type": "text/html" }), "unexpected_response", "outcome_unknown"],
  ["cut-off JSON", plain(200, '{"a":'), "unexpected_response", "outcome_unknown"],
  ["a connection cut in the body", cutOff, "unexpected_response", "outcome_unknown"],
  ["a connection cut before the answer", (response) => response.destroy(), "pulse_unreachable", "outcome_unknown"],
  ["no answer", () => {}, "timeout", "outcome_unknown"],
  ["broken gzip", plain(200, "{}", { "content-encoding": "gzip" }), "unexpected_response", "outcome_unknown"],
  ["a plain 401", plain(401, "Invalid API token"), "unauthorized", "unauthorized"],
  ["429", plain(429, "Slow down"), "rate_limited", "rate_limited"],
  ["a plain 500", plain(500, "boom"), "http_error", "outcome_unknown"],
  ["a gateway's 504", plain(504, "<html>"), "http_error", "outcome_unknown"],
  ["Pulse's own error", plain(409, '{"error":"its_own"}'), "its_own", "its_own"],
  ["a redirect to a login page", plain(302, "", { location: "/login?session=1" }), "redirected", "redirected"],
])("%s is an error, and the write goes out once", async (_name, handler, readCode, writeCode) => {
  const { pulse, call } = await start(["--timeout", "2"]);
  pulse.on(ROUTES, handler);
  const results = await Promise.all([read(call), write(call)]);
  expect(results.map(({ isError, structuredContent, body }) => [isError, structuredContent, body.error])).toEqual([
    [true, undefined, readCode],
    [true, undefined, writeCode],
  ]);
  expect(pulse.writes()).toHaveLength(1);
});

test("errors carry their wait, their scope, and no secret", async () => {
  const { pulse, call } = await start();
  pulse.on(ROUTES, plain(429, "", { "retry-after": "17" }));
  expect((await read(call)).body.retryAfterSeconds).toBe(17);
  pulse.on(ROUTES, (response) => json(response, { error: "missing_scope", requiredScopes: ["a:b", "c:d"] }, 403));
  expect((await read(call)).content[1].text).toContain("a:b or c:d");
  pulse.on(/nodes$/, (response, { headers, body }) =>
    plain(400, `bad ${headers["x-api-token"]} and ${body.password}`)(response),
  );
  const { text } = await call("add_node", { type: "pve", name: "n", host: "h", user: "u", password: "hunter22" });
  expect(text).toContain("bad [redacted] and [redacted]");
  pulse.on(/nodes$/, plain(500, String.raw`{"error":"no","message":"a\u0026b-secret"}`));
  const echoed = await call("add_node", { type: "pve", name: "n", host: "h", user: "u", password: "a&b-secret" });
  expect(echoed.text + (await call("pulse_status")).text).not.toContain("b-secret");
});

test("a write that Pulse calls a failure under a 200 is an error", async () => {
  const { pulse, call } = await start();
  pulse.on(ROUTES, plain(200, '{"success":false}'));
  expect(await write(call)).toMatchObject({ isError: true, body: { success: false } });
});

test("a body that never ends, or that inflates past 64 MiB, is stopped", async () => {
  const { pulse, call } = await start();
  const block = Buffer.alloc(2 ** 20, " ");
  pulse.on(ROUTES, (response) => response.on("drain", () => response.write(block)).write(block));
  expect((await read(call)).body.error).toBe("response_too_large");
  pulse.on(ROUTES, plain(200, gzipSync(Buffer.alloc(65 * 2 ** 20)), { "content-encoding": "gzip" }));
  expect((await read(call)).body.error).toBe("response_too_large");
});

test("JSON that is nested too deeply to send is an error, not a hang", async () => {
  const { pulse, call } = await start();
  pulse.on(ROUTES, plain(200, "[".repeat(12_000) + "]".repeat(12_000)));
  expect((await read(call)).body.error).toBe("unexpected_response");
});

test("a read is retried through a brief fault", async () => {
  const { pulse, call } = await start();
  const undo = pulse.on(ROUTES, (response) => undo() && plain(503)(response));
  expect((await read(call)).body.activeFindingCount).toBe(3);
});

test("a redirect never takes the token elsewhere, and names the address to configure", async () => {
  const [{ pulse, call }, other] = await Promise.all([start(), startPulse()]);
  pulse.on(ROUTES, (response, { line }) =>
    plain(307, "", { location: `${other.url}/pulse${line.split(" ")[1]}` })(response),
  );
  for (const result of [await read(call), await write(call)])
    expect(result.body).toMatchObject({ error: "redirected", url: `${other.url}/pulse` });
  expect(JSON.stringify(other.requests)).not.toContain(TOKEN);
});
