import { expect, test } from "vitest";
import { changeResource } from "../../../src/demo/change-routes.ts";
import { start, startWithTime } from "../../support/adapter.ts";
import { onBothGenerations, streamOpened } from "../../support/pulse.ts";

const DOWN = { status: "offline", alert: { severity: "critical", kind: "powered-off", message: "It is off" } };
const UP = { status: "online", alert: undefined };

async function listen(flags = []) {
  const session = await startWithTime(["--emit-notifications", ...flags], { generation: "6.9" });
  const { world, adapter, pulse, time } = session;
  await streamOpened(world);
  const heard = () => adapter.notifications.map(({ params }) => params).filter(({ kind }) => kind !== "mark");
  const settle = async () => {
    const count = adapter.events("mark").length;
    world.publish("mark");
    await expect.poll(() => adapter.events("mark")).toHaveLength(count + 1);
  };
  const duringBreak = async (act) => {
    await settle();
    pulse.cutStream();
    act();
    await time.until(() => world.subscribers.size);
    await settle();
  };
  const change = (name, fields) => changeResource(world, world.find(name), fields);
  return { ...session, heard, settle, duringBreak, change };
}

test("without --insights, Pulse's alerts and changes of status pass as they are", async () => {
  const { world, heard, change, settle, pulse } = await listen();
  change("wiki", DOWN);
  await settle();
  const [{ id: changeId, metadata, ...status }] = world.changes;
  expect(heard()).toEqual([
    {
      kind: "resource.status_changed",
      id: expect.any(Number),
      at: expect.any(String),
      payload: { changeId, ...status },
    },
    expect.objectContaining({ kind: "alert.fired", payload: expect.objectContaining({ alertLevel: "critical" }) }),
  ]);
  expect(pulse.sent(/attention/)).toEqual([]);
});

test("a gap is filled with the changes that were missed, in the form of their events, and each once", async () => {
  const { world, heard, change, duringBreak } = await listen();
  change("pihole", DOWN);
  const live = [];
  await duringBreak(() => {
    world.publish = (kind, payload) => live.push({ kind, payload });
    change("wiki", DOWN);
    change("pihole", UP);
    delete world.publish;
    const discovery = { id: "new", kind: "state_transition", from: "absent", to: "online", observedAt: new Date() };
    world.changes.push(JSON.parse(JSON.stringify(discovery)));
  });
  const [gap, ...recovered] = heard().slice(2);
  expect(gap.payload.unrecovered).toEqual(["approval.pending"]);
  expect(recovered.map(({ kind, payload }) => ({ kind, payload }))).toEqual(expect.arrayContaining(live));
  expect(recovered.map((event) => event.recovered)).toEqual([true, true, true, true]);
});

test("an alert that fires in a gap is recovered, although its row has the time when its condition began", async () => {
  const { world, heard, change, duringBreak, time, settle } = await listen();
  time.moveOwnClock();
  const began = new Date(Date.now() + 1000).toISOString();
  await time.skip(30_000);
  await settle();
  await duringBreak(() => {
    change("wiki", { alert: DOWN.alert });
    world.changes[0].observedAt = began;
  });
  expect(heard().map(({ kind }) => kind)).toEqual(["stream.gap", "alert.fired"]);
});

test("a change of status that Pulse merged into a later event is not recovered after that event", async () => {
  const { world, heard, change, duringBreak } = await listen();
  change("wiki", { status: "warning" });
  const [first] = world.changes;
  const after = (ms) => new Date(Date.parse(first.observedAt) + ms).toISOString();
  world.changes.push({ ...first, id: "merged", from: "warning", to: "online", observedAt: after(1) });
  world.publish("resource.status_changed", { ...first, changeId: "last", to: "offline", observedAt: after(2) });
  await duringBreak(() => {});
  expect(heard().at(-1).kind).toBe("stream.gap");
});

test("more changes than Pulse lists are admitted as lost, and crowd out no alert", async () => {
  const { heard, change, duringBreak } = await listen();
  await duringBreak(() => {
    change("wiki", DOWN);
    for (let index = 0; index < 201; index++) change("pihole", { status: index % 2 ? "online" : "warning" });
  });
  expect(heard()[0].payload.unrecovered).toEqual(["approval.pending", "resource.status_changed"]);
  expect(heard().filter(({ kind }) => kind === "alert.fired")).toHaveLength(1);
});

onBothGenerations((generation) => {
  test("with --insights an alert is announced once, with its handle, and Pulse's event prompts the read", async () => {
    const { world, adapter, pulse, time } = await startWithTime(["--emit-notifications", "--insights"]);
    await streamOpened(world);
    await expect.poll(() => pulse.sent(/resources\?/)).not.toEqual([]);
    for (const [kind, fields] of [
      ["alert.fired", DOWN],
      ["alert.resolved", UP],
    ]) {
      changeResource(world, world.find("wiki"), fields);
      // Time moves only as far as the rest between two polls, or else as far as the next poll.
      await time.skip(generation === "6.9" ? 2000 : 0);
      if (generation === "6.9") await expect.poll(() => adapter.events(kind), { timeout: 7000 }).toHaveLength(1);
      else await time.until(() => adapter.events(kind).length, 2500);
    }
    const polls = pulse.sent(/attention/).length;
    await time.until(() => pulse.sent(/attention/).length > polls + 1, 2500);
    const payload = { alert: expect.stringMatching(/^alert-/), resourceName: "wiki", severity: "critical" };
    expect([...adapter.events("alert.fired"), ...adapter.events("alert.resolved")]).toMatchObject([
      { payload },
      { payload },
    ]);
    expect(adapter.events("resource.status_changed")).toHaveLength(generation === "6.9" ? 2 : 0);
  });

  test("wait_for_events says whether this Pulse sends alerts", async () => {
    const { call, adapter } = await start();
    const kinds = ["alert.fired", "resource.status_changed"];
    const { warning = "" } = (await call("wait_for_events", { kinds, timeoutSeconds: 0 })).body;
    const { description } = (await adapter.client.listTools()).tools.find(({ name }) => name === "wait_for_events");
    const isOld = generation === "6.3";
    expect([warning.includes("--insights"), description.includes("no all-clear")]).toEqual([isOld, isOld]);
    expect(warning).not.toContain("not a known kind");
  });
});
