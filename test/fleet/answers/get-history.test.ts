import { expect, test } from "vitest";
import { names, startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

test("history groups alerts, counts flaps, and leaves out discovery", async () => {
  const { ask, pulse, fail, world } = await startFleet();
  const answer = await ask("get_history");
  expect(answer).toMatchObject({
    alerts: { began: 16, ended: 3, flapping: 1 },
    changes: { state: 2 },
    discoveryIgnored: world.resources.length,
  });
  expect(answer.items.find(({ flaps }) => flaps)).toMatchObject({
    resource: { name: "mosquitto", host: "attic-pi" },
    flaps: 4,
    state: "resolved",
  });
  expect(answer.items.filter(({ count }) => count)).toMatchObject([{ resource: { name: "media" }, count: 6 }]);
  expect(names((await ask("get_history", { resourceId: "docker01" })).items)).toEqual([
    "jellyfin",
    "paperless",
    "paperless",
  ]);
  expect(pulse.sent(/alerts\/history/)[0].line).toContain("limit=0");

  // An alert that began before the period is only in the timeline.
  const metadata = { alert_identifier: "old", alert_level: "warning", alert_message: "It was slow" };
  const recentChanges = [
    { kind: "alert_resolved", resourceId: world.find("wiki").sourceId, observedAt: new Date(), metadata },
  ];
  pulse.on(/timeline/, (response) => json(response, { count: 9000, recentChanges }));
  expect(await ask("get_history", { since: "10m", resourceId: "wiki" })).toMatchObject({
    alerts: { began: 0, ended: 1 },
    items: [{ message: "It was slow", state: "resolved" }],
    unchecked: [{ why: expect.stringContaining("1 of 9000") }],
  });
  metadata.alert_identifier = `${world.find("nextcloud").sourceId}::alert`;
  expect((await ask("get_history", { since: "10m" })).items).toMatchObject([{ state: "open", flaps: 1 }]);
  fail(/alerts\/history/);
  const partial = await ask("get_history");
  expect([partial.alerts, partial.unchecked[0].what]).toEqual([undefined, "past alerts"]);
});

test("a history that is too large to read is read in part", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/history.*limit=0/, (response) => json(response, Array(1_100_000).fill(0)));
  expect(await ask("get_history", { resourceId: "attic-pi" })).toMatchObject({
    items: [{ flaps: 4 }],
    unchecked: [{ what: "past alerts" }],
  });
});

test("history takes an alert's state from the present, and gives an open one no end", async () => {
  const { ask, pulse, world } = await startFleet();
  const row = (name, state) => ({
    id: `${world.find(name).sourceId}::alert`,
    resourceId: world.find(name).sourceId,
    startTime: new Date(),
    operationalRecord: { state, resolvedAt: state === "resolved" ? new Date() : undefined },
  });
  pulse.on(/alerts\/history/, (response) => json(response, [row("nextcloud", "resolved"), row("wiki", "open")]));
  const told = async (resourceId) =>
    (await ask("get_history", { resourceId })).items.map((item) => [item.state, item.ended]);
  expect([await told("nextcloud"), await told("wiki")]).toEqual([[["open", undefined]], [[undefined, undefined]]]);
  const silent = world.resources.find(({ parent }) => parent?.silentFor);
  expect((await ask("get_history", { resourceId: silent.id })).unchecked).toMatchObject([{ what: "old-nuc" }]);
});

test("a guest that was removed and has not come back is told, unlike one that Pulse dropped for a moment", async () => {
  const { ask, pulse } = await startFleet();
  const ids = ["vm-0123456789abcdef", "pod-0123456789abcdef", pulse.idOf("wiki")];
  const observedAt = new Date().toISOString();
  const recentChanges = ids.map((resourceId) => ({
    kind: "state_transition",
    resourceId,
    from: "online",
    to: "absent",
    observedAt,
  }));
  pulse.on(/timeline/, (response) => json(response, { count: 3, recentChanges }));
  const { items, discoveryIgnored } = await ask("get_history");
  expect([items.filter(({ what }) => what !== "alert"), discoveryIgnored]).toMatchObject([
    [{ what: "removed", resource: { id: ids[0] } }],
    2,
  ]);
});
