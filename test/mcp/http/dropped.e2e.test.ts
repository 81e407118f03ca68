import { request } from "node:http";
import { expect, test } from "vitest";
import { rpc } from "../../support/adapter.ts";
import { BEARER, startHttp, statelessRequest } from "../../support/http.ts";

const HEADERS = { ...BEARER, "content-type": "application/json", accept: "application/json, text/event-stream" };

test.each(["a session", "revision 2026-07-28"])("in %s, a call ends when its connection drops", async (kind) => {
  const { pulse, url, session } = await startHttp();
  let atPulse = 0;
  pulse.on(/fleet-context/, (response) => {
    atPulse++;
    response.on("close", () => atPulse--);
  });
  const params = { name: "get_fleet_context" };
  const [body, headers] =
    kind === "a session" ? [rpc(0, "tools/call", params), await session()] : statelessRequest("tools/call", params);
  const outgoing = request(url, { method: "POST", headers: { ...HEADERS, ...headers } }).on("error", () => {});
  outgoing.end(body);
  await expect.poll(() => atPulse).toBe(1);
  outgoing.destroy();
  await expect.poll(() => atPulse).toBe(0);
});
