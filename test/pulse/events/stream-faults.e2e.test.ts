import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { INITIALIZE, INITIALIZED, start, startRaw, startWithTime } from "../../support/adapter.ts";
import { json, onBothGenerations, startPulse, streamOpened, TOKEN } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

test.each([
  ["a clean end", 200, { "content-type": "text/event-stream" }, "stream_closed", [1000, 2000, 4000, 8000]],
  ["an HTML page", 200, { "content-type": "text/html" }, "unexpected_response", [1000, 2000, 4000, 8000]],
  ["401", 401, {}, "unauthorized", [30_000]],
  ["429", 429, { "retry-after": "60" }, "rate_limited", [60_000]],
])("%s backs off, and shows in pulse_status", async (_name, status, headers, error, leastWaits) => {
  const time = await timeMachine();
  const tries = [];
  const prepare = (pulse) =>
    pulse.on(
      /events/,
      (response) => tries.push(performance.now() + time.skipped) && response.writeHead(status, headers).end(),
    );
  const { call } = await start(["--emit-notifications"], { prepare, env: time.env });
  await time.until(() => tries.length > leastWaits.length, leastWaits[0] / 4);
  // A skip that was under way when a try arrived counts towards the wrong wait.
  for (const [index, least] of leastWaits.entries())
    expect(tries[index + 1] - tries[index]).toBeGreaterThanOrEqual(least - leastWaits[0] / 4);
  await expect
    .poll(async () => (await call("pulse_status")).body.events)
    .toMatchObject({ state: "down", lastError: { error } });
});

test("silence reconnects, and the gap admits what the token cannot recover", async () => {
  const { pulse, adapter, time } = await startWithTime(["--emit-notifications"], {
    scopes: ["monitoring:read"],
  });
  await streamOpened(pulse.world);
  await time.skip(40_000);
  expect(pulse.sent(/events/)).toHaveLength(1);
  await time.until(() => adapter.events("stream.gap").length, 1000);
  expect(adapter.events("stream.gap")[0].payload.unrecovered).toEqual([
    "approval.pending",
    "finding.created",
    "action.completed",
  ]);
  expect(pulse.sent(/findings|actions/)).toEqual([]);
});

test("bad events are skipped, counted and admitted, and none passes for one of MCP's", async () => {
  const { pulse, world, adapter, call } = await start(["--emit-notifications"]);
  await streamOpened(world);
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
  const time = await timeMachine();
  const prepare = (pulse) =>
    pulse.on(/events/, async (_response, { normally }) => {
      pulse.world.raiseFinding("wiki", "warning", "early");
      await time.skip(1500);
      await normally();
    });
  const { adapter } = await start(["--emit-notifications"], { prepare, env: time.env });
  await expect
    .poll(() => adapter.events("finding.created"))
    .toMatchObject([{ recovered: true, payload: { title: "early" } }]);
});

test("ids that jump after a stall give a gap, and a recovery", async () => {
  const pulse = await startPulse();
  const { world } = pulse;
  const adapter = startRaw(["--base-url", pulse.url, "--emit-notifications"]);
  adapter.send(INITIALIZE, INITIALIZED);
  await streamOpened(world);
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

const gapsOf = (adapter) => adapter.events("stream.gap").map(({ payload }) => payload);

async function roundTrip({ world, adapter }) {
  const count = adapter.events("mark").length;
  world.publish("mark");
  await expect.poll(() => adapter.events("mark").length).toBe(count + 1);
}

test("a jump in ids is a gap if heartbeats cannot explain it, or if it follows a full buffer", async () => {
  const session = await startWithTime(["--emit-notifications"]);
  const { world, adapter, time } = session;
  await streamOpened(world);
  const gapsAfterJump = async (ids) => {
    await time.skip(3000);
    const before = gapsOf(adapter).length;
    world.lastEventId += ids;
    await roundTrip(session);
    return gapsOf(adapter)
      .slice(before)
      .map(({ reason }) => reason);
  };
  await roundTrip(session);
  expect(await gapsAfterJump(5)).toEqual([]);
  expect(await gapsAfterJump(900)).toEqual(["overflow"]);
  for (let index = 0; index < 64; index++) world.publish("tick");
  await roundTrip(session);
  expect(await gapsAfterJump(1)).toEqual(["overflow"]);
});

test("every listener hears, once, of a stream that may never come back", async () => {
  const { pulse, world, adapter, time } = await startWithTime(["--emit-notifications", "--channel"], {
    scopes: ["monitoring:read"],
  });
  await streamOpened(world);
  await adapter.client.subscribeResource({ uri: `pulse://resource/${pulse.idOf("wiki")}` });
  const undo = pulse.on(/events/, (response) => response.writeHead(401).end("revoked"));
  pulse.cutStream();
  await time.until(() => pulse.sent(/events/).length > 3, 5000);
  expect(gapsOf(adapter)).toMatchObject([{ reason: "down", notes: [expect.stringContaining("revoked")] }]);
  expect(adapter.events("claude/channel")).toMatchObject([{ content: expect.stringMatching(/stream.gap.*"down"/) }]);
  expect(adapter.events("resources/updated")).toHaveLength(1);
  undo();
  await time.until(() => gapsOf(adapter).length === 2, 5000);
  expect(gapsOf(adapter)[1]).toMatchObject({ reason: "disconnected" });
});

test("a queue of actions that cannot be read is a gap, and a warning", async () => {
  const prepare = (pulse) => pulse.on(/pending/, (response) => response.writeHead(500).end());
  const { adapter, call } = await start(["--emit-notifications"], { prepare });
  await expect.poll(() => gapsOf(adapter)).toMatchObject([{ reason: "poll_failed", unrecovered: ["action.pending"] }]);
  expect((await call("wait_for_events", { timeoutSeconds: 0 })).body.warning).toContain(
    "action.pending may be missing",
  );
});

test("a gap that has to wait its turn still begins where the loss did", async () => {
  const session = await startWithTime(["--emit-notifications"]);
  const { world, adapter, time } = session;
  await streamOpened(world);
  for (const _ of [1, 2]) {
    await roundTrip(session);
    await sleep(20);
    world.lastEventId += 900;
  }
  await roundTrip(session);
  await roundTrip(session);
  await time.until(() => gapsOf(adapter).length === 2);
  expect(Date.parse(gapsOf(adapter)[1].from)).toBeLessThan(Date.parse(adapter.events("mark")[2].at));
});

test("lists that answer with no list recover nothing, and the gap says so", async () => {
  const { pulse, world, adapter, time } = await startWithTime(["--emit-notifications"]);
  await streamOpened(world);
  pulse.on(/findings|settled/, (response) => response.end('{"error":"login required"}'));
  pulse.cutStream();
  await time.until(() => gapsOf(adapter).length);
  expect(gapsOf(adapter)[0].unrecovered).toEqual(["approval.pending", "finding.created", "action.completed"]);
});

test("a list that is as long as Pulse allows may lack some, and the gap says so", async () => {
  const { pulse, world, adapter, time } = await startWithTime(["--emit-notifications"]);
  await streamOpened(world);
  const findings = Array.from({ length: 500 }, (_, index) => ({ id: `f${index}`, detected_at: new Date(0) }));
  pulse.on(/findings/, (response) => json(response, findings));
  pulse.cutStream();
  await time.until(() => gapsOf(adapter).length);
  expect(gapsOf(adapter)[0].unrecovered).toEqual(["approval.pending", "finding.created"]);
});

test("a token that loses the scope to list pending actions gives a gap", async () => {
  const { pulse, world, adapter, call, time } = await startWithTime(["--emit-notifications"]);
  await streamOpened(world);
  await time.until(() => pulse.sent(/pending/).length > 1, 1000);
  // Pulse goes on answering, so only what the adapter knows of the token can cause the gap.
  pulse.on(/pending/, (response) => json(response, { actions: [] }));
  world.tokens.set(TOKEN, ["monitoring:read"]);
  await call("pulse_status");
  await time.until(() => gapsOf(adapter).length, 1000);
  expect(gapsOf(adapter)).toMatchObject([
    { reason: "poll_failed", unrecovered: ["action.pending"], notes: [expect.stringContaining("actions:approve")] },
  ]);
});

onBothGenerations(() => {
  test.each([3_600_000, -3_600_000])(
    "a step of the wall clock by %i ms loses nothing in a gap, and what maintenance dismissed is not announced",
    async (step) => {
      const session = await startWithTime(["--emit-notifications"]);
      const { pulse, world, adapter, time } = session;
      await streamOpened(world);
      await roundTrip(session);
      await time.stepWallClock(step);
      await roundTrip(session);
      pulse.cutStream();
      const dismissal = (metadata) => ({
        dismissed_reason: "expected_behavior",
        lifecycle: [{ type: "dismissed", metadata }],
      });
      for (const [title, fields] of [
        ["missed"],
        ["by maintenance", dismissal({ operator_state_cause: "maintenance_window" })],
        ["by a person", dismissal({})],
      ]) {
        world.raiseFinding("wiki", "warning", title);
        Object.assign(world.findings.at(-1), fields);
      }
      await time.until(() => world.subscribers.size);
      await roundTrip(session);
      expect(adapter.events("finding.created").map(({ payload }) => payload.title)).toEqual(["missed", "by a person"]);
    },
  );
});
