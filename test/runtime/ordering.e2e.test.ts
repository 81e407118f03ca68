import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";

const acknowledge = (call, id, options = undefined) => call("acknowledge_finding", { finding_id: id }, options);
const sentIds = (pulse) => pulse.writes().map(({ body }) => body.finding_id);

test("32 reads are at Pulse at once, and ping is answered meanwhile", async () => {
  const { pulse, adapter, call } = await start();
  const held = [];
  pulse.on(/resource-context/, (response) => held.push(response));
  const reads = Array.from({ length: 32 }, (_, index) => call("get_resource_context", { resourceId: `r${index}` }));
  await expect.poll(() => held.length).toBe(32);
  expect(await adapter.client.ping()).toEqual({});
  for (const response of held) json(response, {});
  expect((await Promise.all(reads)).filter(({ isError }) => isError)).toEqual([]);
});

test("pipelined writes reach Pulse one at a time, in order", async () => {
  const { pulse, call } = await start();
  const log = [];
  pulse.on(/acknowledge/, async (response, { body }) => {
    log.push(body.finding_id);
    await sleep(10 - Number(body.finding_id));
    log.push(body.finding_id);
    json(response, {});
  });
  const ids = [..."0123456789"];
  await Promise.all(ids.map((id) => acknowledge(call, id)));
  expect(log).toEqual(ids.flatMap((id) => [id, id]));
});

test("cancelling aborts a read, and keeps a queued write from being sent", async () => {
  const { pulse, adapter, call } = await start();
  const held = new Map();
  const undo = pulse.on(/acknowledge|fleet-context/, (response, { line }) => held.set(line.split(" ")[0], response));
  const cancel = new AbortController();
  const first = acknowledge(call, "first");
  const dropped = Promise.allSettled([call("get_fleet_context", {}, cancel), acknowledge(call, "cancelled", cancel)]);
  await expect.poll(() => held.size).toBe(2);
  cancel.abort();
  await Promise.all([dropped, adapter.client.ping()]);
  await expect.poll(() => held.get("GET").closed).toBe(true);
  undo();
  // The cancelled write has given up its turn, but the first still has its own.
  const last = acknowledge(call, "last");
  for (let read = 0; read < 10; read++) await call("get_fleet_context");
  expect(sentIds(pulse)).toEqual(["first"]);
  json(held.get("POST"), {});
  await Promise.all([first, last]);
  expect(sentIds(pulse)).toEqual(["first", "last"]);
});
