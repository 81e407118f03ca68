import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { approvedRestart, INITIALIZE, INITIALIZED, start, startRaw } from "../support/adapter.ts";
import { startPulse } from "../support/pulse.ts";
import { seededIntegers } from "../support/random.ts";

const listening = (world) => expect.poll(() => world.subscribers.size, { timeout: 40_000 }).toBe(1);

test.each([
  ["a clean end", 200, { "content-type": "text/event-stream" }, "stream_closed", 3],
  ["an HTML page", 200, { "content-type": "text/html" }, "unexpected_response", 3],
  ["401", 401, {}, "unauthorized", 1],
  ["429", 429, { "retry-after": "60" }, "rate_limited", 1],
])("%s backs off, and shows in pulse_status", async (_name, status, headers, error, mostTries) => {
  const prepare = (pulse) => pulse.on(/events/, (response) => response.writeHead(status, headers).end());
  const { pulse, call } = await start(["--emit-notifications"], { prepare });
  await sleep(2500);
  await expect
    .poll(async () => (await call("pulse_status")).body.events)
    .toMatchObject({ state: "down", lastError: { error } });
  expect(pulse.sent(/events/).length).toBeLessThanOrEqual(mostTries);
});

test("silence reconnects, and the gap admits what the token cannot recover", async () => {
  const { pulse, adapter } = await start(["--emit-notifications", "--stream-idle-timeout", "0.5"], {
    scopes: ["monitoring:read"],
  });
  await expect
    .poll(() => adapter.events("stream.gap")[0]?.payload.unrecovered)
    .toEqual(["approval.pending", "finding.created", "action.completed"]);
  expect(pulse.sent(/findings|actions/)).toEqual([]);
});

test("bad events are skipped, counted and admitted, and none passes for one of MCP's", async () => {
  const { pulse, world, adapter, call } = await start(["--emit-notifications"]);
  await listening(world);
  const [stream] = world.subscribers;
  const frames = [
    "event: a\ndata: {nope",
    "event: a\ndata: [1]",
    `event: a\ndata: {"pad":"${"x".repeat(3 * 2 ** 20)}"}`,
    'event: a\ndata: {"_meta":{}}',
  ];
  const imitations = ["cancelled", "progress", "tools/list_changed", "claude/channel"].map(
    (kind) => `data: {"kind":"${kind}","requestId":1}`,
  );
  stream.write([...frames, ...imitations, ""].join("\n\n"));
  world.publish("good");
  const gap = { method: "notifications/stream.gap", params: { payload: { reason: "skipped" } } };
  await expect.poll(() => adapter.notifications).toMatchObject([gap, { method: "notifications/good" }, gap]);
  expect((await call("pulse_status")).body.events.skipped).toBe(8);
  expect(pulse.sent(/events/)).toHaveLength(1);
});

test("a slow first connection is a gap too", async () => {
  const prepare = (pulse) =>
    pulse.on(/events/, async (_response, { normally }) => {
      await sleep(1500, pulse.world.raiseFinding("wiki", "warning", "early"));
      await normally();
    });
  const { adapter } = await start(["--emit-notifications"], { prepare });
  await expect
    .poll(() => adapter.events("finding.created"))
    .toMatchObject([{ recovered: true, payload: { title: "early" } }]);
});

test("ids that jump after a stall give a gap, and a recovery", async () => {
  const pulse = await startPulse();
  const { world } = pulse;
  const adapter = startRaw(["--base-url", pulse.url, "--emit-notifications"]);
  adapter.send(INITIALIZE, INITIALIZED);
  await listening(world);
  adapter.child.stdout.pause();
  for (let index = 0; index < 20; index++) world.publish("tick", { pad: "x".repeat(100_000) });
  await sleep(800);
  const { subscribers } = world;
  world.subscribers = new Set();
  world.raiseFinding("wiki", "warning", "dropped by Pulse");
  world.subscribers = subscribers;
  world.publish("last");
  adapter.child.stdout.resume();
  const expected = [
    { kind: "stream.gap", payload: { reason: "overflow" } },
    { recovered: true, payload: { title: "dropped by Pulse" } },
    { kind: "last" },
  ];
  await expect.poll(() => adapter.messages.slice(21).map(({ params }) => params)).toMatchObject(expected);
});

test.each([1, 2])(
  "seed %i: through cuts and restarts, each finding and action arrives once, or a gap admits its loss",
  async (seed) => {
    const session = await start(["--emit-notifications"]);
    const { pulse, world, adapter, call } = session;
    const random = seededIntegers(seed);
    await listening(world);
    const actionIds = [];
    const earlier = world.findings.length;
    const raise = () => world.raiseFinding("wiki", random(5) === 0 ? "info" : "warning", "x");
    const act = async () => {
      actionIds.push(await approvedRestart(session, "postgres", `r${actionIds.length}`));
      await call("execute_action", { actionId: actionIds.at(-1) });
    };
    for (let round = 0; round < 6; round++) {
      for (let count = random(6); count > 0; count--) raise();
      await (random(2) ? act() : sleep(random(30)));
      if (random(2)) for (const stream of world.subscribers) stream.write('event: finding.created\ndata: {"kind":"fin');
      const restart = random(3) === 0;
      if (restart) pulse.stop();
      else pulse.cutStream();
      raise();
      await sleep(random(100));
      if (restart) pulse.start();
      await act();
      // These race the reconnect and its recovery.
      while (world.subscribers.size === 0) await sleep(100 + random(100), raise());
      raise();
      await sleep(random(50));
    }
    world.publish("end");
    await expect.poll(() => adapter.events("end").length).toBe(1);

    const timesDelivered = (kind, key, id) => adapter.events(kind).filter(({ payload }) => payload[key] === id).length;
    const gaps = adapter.events("stream.gap").map(({ payload }) => payload);
    const admitted = ({ severity, detected_at: at }) =>
      gaps.some(
        ({ from, to, notes }) => from <= at && at <= to && severity === "info" && notes.join().includes("info"),
      );
    expect(
      world.findings.slice(0, earlier).map(({ id }) => timesDelivered("finding.created", "findingId", id)),
    ).toEqual([0, 0, 0]);
    for (const finding of world.findings.slice(earlier)) {
      expect(
        timesDelivered("finding.created", "findingId", finding.id) || Number(admitted(finding)),
        JSON.stringify([finding, gaps]),
      ).toBe(1);
    }
    expect(actionIds.map((id) => timesDelivered("action.completed", "actionId", id))).toEqual(actionIds.map(() => 1));
    expect(adapter.events("action.completed").some(({ recovered }) => recovered)).toBe(true);
  },
);
