import { once } from "node:events";
import { createServer, get } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { deliveryOf } from "../../../src/mcp/http/exchange.ts";
import { listen } from "../../support/pulse.ts";

async function exchange() {
  const server = createServer();
  const outgoing = get({ host: "127.0.0.1", port: await listen(server), agent: false }).on("error", () => {});
  const [, response] = await once(server, "request");
  return { outgoing, response, delivered: deliveryOf(response) };
}

test("an answer that was written whole is delivered", async () => {
  const { outgoing, response, delivered } = await exchange();
  response.end("answer");
  const [incoming] = await once(outgoing, "response");
  expect([await text(incoming), await delivered]).toEqual(["answer", true]);
});

test("an answer is not delivered if its connection drops first", async () => {
  const { outgoing, delivered } = await exchange();
  outgoing.destroy();
  expect(await delivered).toBe(false);
});

test("an answer is not delivered if its connection drops while it is written", async () => {
  const { outgoing, response, delivered } = await exchange();
  response.end(Buffer.alloc(64 * 2 ** 20));
  await once(outgoing, "response");
  outgoing.destroy();
  expect(await delivered).toBe(false);
});
