import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { approvedRestart, start } from "../support/adapter.ts";
import { json, NOWHERE } from "../support/pulse.ts";
import { seededIntegers } from "../support/random.ts";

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
  json(held.get("POST"), {});
  await Promise.all([first, acknowledge(call, "last")]);
  expect(sentIds(pulse)).toEqual(["first", "last"]);
});

test.each([1, 2, 3])(
  "seed %i: through drops and cancellations, no write is sent twice or falsely reported",
  async (seed) => {
    const session = await start(["--confirm", "off"]);
    const { pulse, world, call } = session;
    const random = seededIntegers(seed);
    const actionIds = [];
    for (let index = 0; index < 15; index++) actionIds.push(await approvedRestart(session, "postgres", `r${index}`));
    const findingIds = Array.from({ length: 45 }, (_, index) => world.raiseFinding("wiki", "warning", `#${index}`));
    const faults = {
      none: (_response, normally) => normally(),
      before: (response) => response.destroy(),
      after: (response, normally) => normally(NOWHERE).then(() => response.destroy()),
      during: (response, normally) =>
        normally(NOWHERE).then(() => response.writeHead(200).write('{"succ', () => response.destroy())),
      gateway: (response, normally) => normally(NOWHERE).then(() => response.writeHead(502).end()),
    };
    const plan = [...findingIds, ...actionIds]
      .map((id) => ({
        id,
        fault: Object.keys(faults)[random(5)],
        cancelAfter: random(4) === 0 && random(200),
        position: random(1000),
      }))
      .sort((a, b) => a.position - b.position);
    const idOf = ({ line, body }) => body.finding_id ?? line.split("/")[3];
    pulse.on(/acknowledge|execute$/, (response, request) =>
      faults[plan.find(({ id }) => id === idOf(request))?.fault ?? "none"](response, request.normally),
    );

    const results = await Promise.all(
      plan.map(({ id, cancelAfter }) => {
        const options = cancelAfter === false ? undefined : { signal: AbortSignal.timeout(cancelAfter) };
        return (
          id.startsWith("act_") ? call("execute_action", { actionId: id }, options) : acknowledge(call, id, options)
        ).catch(() => undefined);
      }),
    );
    await acknowledge(call, "the queue is empty");
    const sent = pulse
      .sent(/acknowledge|execute$/)
      .map(idOf)
      .slice(0, -1);
    expect(sent.length).toBeGreaterThan(30);
    expect(sent).toEqual(plan.map(({ id }) => id).filter((id) => sent.includes(id)));
    for (const [index, { id, fault }] of plan.entries()) {
      const applied =
        world.actions.get(id)?.state === "completed" ||
        world.findings.some((finding) => finding.id === id && finding.acknowledged_at);
      if (!results[index]) continue;
      if (id.startsWith("act_"))
        expect(results[index].body.outcome.execution).toBe(applied ? "succeeded" : "not_started");
      else expect(results[index].body.error).toBe(fault === "none" ? undefined : "outcome_unknown");
    }
  },
);
