import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { AlertPoller } from "../../src/fleet/alert-poller.ts";
import { attention } from "../../src/fleet/attention.ts";
import { whatChanged } from "../../src/fleet/past.ts";
import { portrait } from "../../src/fleet/portrait.ts";
import { exclusionOf } from "../../src/runtime/policy.ts";
import { updateAlert } from "../../src/tools/insights/update-alert.ts";
import { names, startFleet } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

test("a resource's portrait has the facts of its type, in at most 2 KB", async () => {
  const { ask, world, pulse } = await startFleet();
  world.operatorStates.set(pulse.idOf("zigbee"), { note: "Do not restart", criticality: "high" });
  for (const [name, expected] of Object.entries({
    "Example NVMe 1TB": {
      facts: { lifeLeftPercent: 3, smartHealth: "PASSED", smart: { mediaErrors: 2 }, temperature: 47 },
    },
    media: {
      facts: {
        zfs: {
          devices: ["sdc FAULTED, with 7 read, 0 write and 21 checksum errors", "raidz1-0 DEGRADED", "sdb ONLINE"],
        },
      },
      problems: [{ count: 6, notified: "no: notifications inactive" }],
    },
    iso: { facts: { zfsOfHost: { pool: "media" } } },
    "backup-box": {
      facts: { jobs: ["verify job weekly of vault: verification failed"] },
      children: { names: ["vault"] },
    },
    "blog-7d9f-x2k": { resource: { host: "k3s-b" }, facts: { phase: "Pending" }, hostId: pulse.idOf("k3s-b") },
    blog: { facts: { replicas: "1 of 2" } },
    zigbee: {
      facts: { health: "unhealthy", image: "example/zigbee:1", updates: "a newer image" },
      operatorState: { note: "Do not restart" },
    },
    shelf: { facts: { filesystems: [{ percent: 97 }, { percent: 19 }], temperature: 81 } },
    firewall: { facts: { diskUse: "unknown" } },
  }))
    expect(await ask(portrait, name), name).toMatchObject(expected);
  expect(Object.keys((await ask(portrait, "Example HDD 8TB")).facts)).toEqual(["smartHealth"]);
  expect(Object.keys(await ask(portrait, "tax-office"))).toEqual(["asOf", "resource", "notice", "problems"]);

  const unreached = { storage: {}, metrics: { disk: { total: 1000 } }, sourceStatus: { pve: { status: "stale" } } };
  world.resources.push(demoResource("away", "storage", "x", { row: unreached }));
  expect((await ask(portrait, "away")).facts.diskUse).toBe("unknown");

  const host = world.find("shelf");
  host.filesystems = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`/mnt/${index}`, index]));
  const alert = { severity: "warning", message: "é".repeat(900) };
  for (let index = 0; index < 80; index++)
    world.resources.push(demoResource(`${index}`.padEnd(60, "n"), `type-${index}`, "x", { parent: host, alert }));
  const crowded = await ask(portrait, "shelf");
  expect(Buffer.byteLength(JSON.stringify(crowded))).toBeLessThanOrEqual(2000);
  expect([crowded.problems.at(-1), crowded.children.total]).toEqual([expect.stringMatching(/^and \d+ more/), 80]);
});

test("history groups alerts, counts flaps, and leaves out discovery", async () => {
  const { ask, pulse, fail, world } = await startFleet();
  const answer = await ask(whatChanged, {});
  expect(answer).toMatchObject({
    alerts: { began: 14, ended: 1, flapping: 1 },
    changes: { state: 2 },
    discoveryIgnored: world.resources.length,
  });
  expect(answer.items[0]).toMatchObject({
    resource: { name: "mosquitto", host: "attic-pi" },
    flaps: 4,
    state: "resolved",
  });
  expect(answer.items.filter(({ count }) => count)).toMatchObject([{ resource: { name: "media" }, count: 6 }]);
  expect(names((await ask(whatChanged, { resourceId: "docker01" })).items)).toEqual([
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
  expect(await ask(whatChanged, { since: "10m", resourceId: "wiki" })).toMatchObject({
    alerts: { began: 0, ended: 1 },
    items: [{ message: "It was slow", state: "resolved" }],
    unchecked: [{ why: expect.stringContaining("1 of 9000") }],
  });
  metadata.alert_identifier = `${world.find("nextcloud").sourceId}::alert`;
  expect((await ask(whatChanged, { since: "10m" })).items).toMatchObject([{ state: "open", flaps: 1 }]);
  fail(/alerts\/history/);
  const partial = await ask(whatChanged, {});
  expect([partial.alerts, partial.unchecked[0].what]).toEqual([undefined, "past alerts"]);
});

test("alerts become events, once for each cause, and a quiet fleet costs a request a poll", async () => {
  const { fleet, world, pulse, ask, fail } = await startFleet();
  const poller = new AlertPoller(fleet);
  const poll = async () =>
    (await poller.poll(new AbortController().signal)).map(({ kind, data }) => ({ kind, ...data.payload }));
  for (let time = 0; time <= 60_000; time += poller.interval) expect(await poll()).toEqual([]);
  expect([pulse.requests.length <= 10, poller.interval < 15_000]).toEqual([true, true]);

  const { items } = await ask(attention);
  const [iso, media] = ["iso", "media"].map((name) => world.find(name));
  const alerts = media.moreAlerts;
  iso.moreAlerts = [];
  world.find("jellyfin").alert.state = "acknowledged";
  expect(await poll()).toEqual([]);
  media.moreAlerts = [];
  expect(await poll()).toMatchObject([
    { kind: "alert.resolved", alert: items.find(({ kind }) => kind === "zfs").alert },
  ]);

  iso.moreAlerts = media.moreAlerts = alerts;
  world.find("mail-gateway").alert = { severity: "warning", message: "private" };
  world.find("nextcloud").alert.severity = "critical";
  const undo = fail(/filter=all/);
  await expect(poll()).rejects.toThrow();
  undo();
  expect(await poll()).toMatchObject([
    { kind: "alert.fired", resourceName: "nextcloud", severity: "critical" },
    { kind: "alert.fired", resourceName: "mail-gateway", message: expect.stringContaining("withheld") },
    { kind: "alert.fired", resourceId: media.id, host: "Garage Server", count: 6 },
  ]);
  delete world.find("jellyfin").alert;
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", resourceName: "jellyfin" }]);
});

test("an alert that is missing from a cut list has not ended", async () => {
  const { fleet, pulse } = await startFleet();
  const poller = new AlertPoller(fleet);
  await poller.poll(new AbortController().signal);
  pulse.on(/attention/, (response) => json(response, { data: [], meta: { total: 13, totalPages: 1 } }));
  expect(await poller.poll(new AbortController().signal)).toEqual([]);
});

test("a history that is too large to read is read in part", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/history.*limit=0/, (response) => json(response, Array(1_100_000).fill(0)));
  expect(await ask(whatChanged, { resourceId: "attic-pi" })).toMatchObject({
    items: [{ flaps: 4 }],
    unchecked: [{ what: "past alerts" }],
  });
});

test("a quiet fleet with many alerts costs at most 10 requests a minute, and a hidden change is still found", async () => {
  const { fleet, pulse, world, clock } = await startFleet();
  const alert = { severity: "warning", message: "Busy" };
  const many = Array.from({ length: 450 }, (_, index) => demoResource(`r${index}`, "vm", "qemu", { alert }));
  world.resources.push(...many);
  const poller = new AlertPoller(fleet);
  const minute = async () => {
    const events = [];
    pulse.requests.length = 0;
    for (let time = 0; time < 60_000; time += poller.interval) {
      events.push(...(await poller.poll(new AbortController().signal)));
      clock.skipped += poller.interval;
    }
    return events.map(({ data }) => data.payload.resourceName);
  };
  for (const _ of [1, 2]) expect([await minute(), pulse.requests.length <= 10]).toEqual([[], true]);
  many[448].alert = undefined;
  world.resources.push(demoResource("late", "vm", "qemu", { alert }));
  expect([...(await minute()), ...(await minute())]).toEqual(["late", "r448"]);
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
    (await ask(whatChanged, { resourceId })).items.map((item) => [item.state, item.ended]);
  expect([await told("nextcloud"), await told("wiki")]).toEqual([[["open", undefined]], [[undefined, undefined]]]);
  const silent = world.resources.find(({ parent }) => parent?.silentFor);
  expect((await ask(whatChanged, { resourceId: silent.id })).unchecked).toMatchObject([{ what: "old-nuc" }]);
});

test("a token with ai:execute may update alerts, as Pulse has it", () => {
  const settings = { readOnly: false, toolsets: undefined };
  const candidate = { tool: updateAlert, toolset: "alert", scopes: updateAlert.scopes };
  const lacks = (...held) => exclusionOf(candidate, settings, ["monitoring:read", ...held])?.reason;
  expect([lacks("ai:execute"), lacks("monitoring:write"), lacks()]).toEqual([
    undefined,
    undefined,
    "the token lacks the scope monitoring:write",
  ]);
});
