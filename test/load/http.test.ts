import { expect, test } from "vitest";
import { MAX_CONNECTIONS } from "../../src/mcp/http/serve.ts";
import { INITIALIZE } from "../support/adapter.ts";
import { many, occupy, refusalOf } from "../support/crowd.ts";
import { startHttp, statelessRequest } from "../support/http.ts";

test("when every session is in use a new one gets 503, until one falls idle", async () => {
  const { send, open } = await startHttp();
  const streams = await many(1000, async () =>
    open(undefined, { "mcp-session-id": (await send(INITIALIZE)).headers["mcp-session-id"] }),
  );
  expect(refusalOf(await send(INITIALIZE))).toEqual([503, "5"]);
  streams[0].destroy();
  await expect.poll(async () => (await send(INITIALIZE)).status).toBe(200);
});

test("one listener too many gets 503, until another leaves", async () => {
  const { send, open } = await startHttp();
  const listen = statelessRequest("subscriptions/listen", { notifications: { toolsListChanged: true } });
  const streams = await many(1000, () => open(...listen));
  expect(refusalOf(await send(...listen))).toEqual([503, "5"]);
  streams[0].destroy();
  await expect.poll(async () => (await open(...listen)).statusCode).toBe(200);
});

test("one connection too many is cut and logged, until another closes", async () => {
  const { url, send, output } = await startHttp();
  const sockets = await occupy(url, MAX_CONNECTIONS, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
  await expect(send(INITIALIZE)).rejects.toThrow(/ECONNRESET|EPIPE|socket hang up/);
  await expect.poll(() => output.stderr).toContain("8192 connections are open already");
  sockets[0].destroy();
  await expect.poll(async () => (await send(INITIALIZE)).status).toBe(200);
});
