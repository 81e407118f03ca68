import { expect, test } from "vitest";
import { names, startFleet } from "../../support/fleet.ts";
import { guestOn, startHealthy } from "../../support/healthy.ts";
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
  metadata.alert_identifier = `${world.find("nextcloud").sourceId}::cpu`;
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
    id: `${world.find(name).sourceId}::cpu`,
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

const hoursAgo = (hours) =>
  new Date(Math.floor(Date.now() / 3_600_000 - hours) * 3_600_000).toISOString().replace(".000", "");

/** A healthy node with the guests web and other, and past alerts as `[name, hours ago that it began and ended, fields]`. */
async function startWithPast(alerts, changes = []) {
  const session = await startHealthy((node) => [guestOn(node, "other", 101)]);
  const idOf = (name) => session.world.find(name).sourceId;
  const rows = alerts.map(([name, began, ended, fields]) => ({
    id: `${idOf(name)}::cpu`,
    resourceId: idOf(name),
    type: "cpu",
    startTime: hoursAgo(began),
    operationalRecord: { state: "resolved", resolvedAt: hoursAgo(ended) },
    ...fields,
  }));
  const recentChanges = changes.map(([name, hours, fields]) => ({
    resourceId: idOf(name),
    observedAt: hoursAgo(hours),
    ...fields,
  }));
  session.pulse.on(/alerts\/history/, (response) => json(response, rows));
  session.pulse.on(/timeline/, (response) => json(response, { recentChanges }));
  return session;
}

test("with until, a period is told in order of time, with its host and without what came later", async () => {
  const { ask } = await startWithPast(
    [
      ["web", 8, 4, { level: "critical" }],
      ["node", 10, 9],
      ["other", 9, 8],
      ["web", 2, 1],
    ],
    [
      ["web", 3, { kind: "restart" }],
      ["node", 9, { kind: "restart" }],
    ],
  );
  const { items, alerts } = await ask("get_history", { resourceId: "web", since: hoursAgo(12), until: hoursAgo(6) });
  expect(items).toMatchObject([
    { what: "alert", resource: { name: "node" } },
    { what: "restart", resource: { name: "node" } },
    { what: "alert", resource: { name: "web" }, began: hoursAgo(8), ended: hoursAgo(4) },
  ]);
  expect(alerts).toMatchObject({ began: 2, ended: 1, flapping: 0 });
});

test("with until, an alert that was open throughout the period is told", async () => {
  const { ask } = await startFleet();
  const period = { resourceId: "media", since: "2m" };
  expect((await ask("get_history", period)).items).toEqual([]);
  expect((await ask("get_history", { ...period, until: "1m" })).items).toMatchObject([{ state: "open" }]);
});

test("until before since is refused", async () => {
  await expect((await startFleet()).ask("get_history", { since: "1h", until: "2h" })).rejects.toThrow(
    /later than since/,
  );
});

test.each([
  ["its row", [["web", 3, 2, { resolution: { reason: "moved_to_agent" } }]], []],
  [
    "the timeline",
    [],
    [["web", 2, { kind: "alert_resolved", metadata: { alert_identifier: "old", alert_resolution: "moved_to_agent" } }]],
  ],
])("an alert that was handed to an agent has moved, and not ended, by %s", async (_title, rows, changes) => {
  const { items, alerts } = await (await startWithPast(rows, changes)).ask("get_history");
  expect([items.map(({ state, ended }) => [state, ended]), alerts.ended]).toEqual([[["moved", undefined]], 0]);
});
