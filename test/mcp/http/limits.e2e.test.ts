import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { MAX_OPEN_REQUESTS } from "../../../src/mcp/incoming.ts";
import { callLine, INITIALIZE, rpc, YES } from "../../support/adapter.ts";
import { occupy, refusalOf } from "../../support/crowd.ts";
import { messagesOf, SECRET, startHttp, statelessRequest } from "../../support/http.ts";
import { envelope } from "../../support/stateless.ts";
import { timeMachine } from "../../support/time.ts";

test("at the limit on open requests a call gets 503, but an answer, a cancellation and a DELETE are taken", async () => {
  const { url, pulse, send, open } = await startHttp();
  const canAsk = INITIALIZE.replace('"capabilities":{}', '"capabilities":{"elicitation":{}}');
  const headers = { "mcp-session-id": (await send(canAsk)).headers["mcp-session-id"] };
  const removal = messagesOf(await open(callLine(1, "remove_node", { nodeId: "pve-0" }), headers));
  const waiting = await open(
    callLine(2, "wait_for_events", { timeoutSeconds: 50, kinds: "approval.pending" }),
    headers,
  );
  await expect.poll(() => removal[0]?.method).toBe("elicitation/create");
  const bodyToCome = `POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${SECRET}\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n`;
  const sockets = await occupy(url, MAX_OPEN_REQUESTS, bodyToCome);

  expect(refusalOf(await send(callLine(3, "list_nodes"), headers))).toEqual([503, "1"]);
  await send(JSON.stringify({ jsonrpc: "2.0", id: removal[0].id, result: YES }), headers);
  await expect.poll(() => pulse.sent(/^DELETE/)).toHaveLength(1);
  expect((await send(rpc(undefined, "notifications/cancelled", { requestId: 2 }), headers)).status).toBe(202);
  expect(await text(waiting)).not.toContain("result");
  expect((await send(undefined, headers, { method: "DELETE" })).status).toBe(200);
  expect((await send(INITIALIZE)).status).toBe(503);
  sockets[0].destroy();
  await expect.poll(async () => (await send(INITIALIZE)).status).toBe(200);
});

test("open questions count towards the memory limit until they are answered or expire", async () => {
  const time = await timeMachine();
  const { pulse, send } = await startHttp([], { env: time.env });
  // Many small values count for much memory, 30 MB here, and are quick to send.
  const meta = { ...envelope({ elicitation: {} }), pad: Array(450_000).fill(0) };
  const params = { name: "remove_node", arguments: { nodeId: "pve-0" } };
  const remove = (more = {}) => send(...statelessRequest("tools/call", { ...params, ...more }, meta));
  const answers = [];
  for (let count = 0; count < 5; count++) answers.push(await remove());
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 503]);

  const { requestState } = JSON.parse(answers[0].text).result;
  await remove({ requestState, inputResponses: { confirm: YES } });
  expect(pulse.sent(/^DELETE/)).toHaveLength(1);
  await send(...statelessRequest("tools/call", { name: "list_nodes" }));
  expect([(await remove()).status, (await remove()).status]).toEqual([200, 503]);
  await time.skip(6 * 60_000);
  expect((await remove()).status).toBe(200);
});
