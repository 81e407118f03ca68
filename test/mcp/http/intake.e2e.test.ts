import { expect, test } from "vitest";
import { measureJson } from "../../../src/base/json.ts";
import { MAX_OPEN_MEMORY } from "../../../src/mcp/incoming.ts";
import { rpc } from "../../support/adapter.ts";
import { startHttp } from "../../support/http.ts";

test("a request's memory is released when it ends, so requests in a row never add up to the limit", async () => {
  const { send, session } = await startHttp();
  const headers = await session();
  // Many small values count for much memory, and are quick to send.
  const request = rpc(1, "ping", { pad: Array(200_000).fill(0) });
  const count = Math.ceil(MAX_OPEN_MEMORY / measureJson(request).memory) + 1;
  const statuses = [];
  for (let sent = 0; sent < count; sent++) statuses.push((await send(request, headers)).status);
  expect(statuses).toEqual(Array(count).fill(200));
});
