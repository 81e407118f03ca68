import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { alertPollers } from "../../../src/fleet/events/alert-poller.ts";
import { ownEvent } from "../../../src/pulse/events/event.ts";
import { concerns } from "../../../src/pulse/events/filter.ts";
import { startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

const BUSY = { severity: "warning", message: "Busy" };
const DOWN = { severity: "critical", kind: "powered-off", message: "It is off" };

function vms(count, fields = {}) {
  return Array.from({ length: count }, (_, index) => demoResource(`r${index}`, "vm", "qemu", { ...fields }));
}

/** `prepare` changes the fleet before the pollers take their first look. */
async function startWatching(prepare = (_world) => {}) {
  const session = await startFleet();
  const { fleet, clock, pulse, world } = session;
  prepare(world);
  const [poller, ownPoller] = alertPollers(fleet);
  const pollWith = async (each) =>
    (await each.poll(new AbortController().signal)).map(({ kind, data }) => ({ kind, ...data.payload }));
  const [poll, pollOwn] = [() => pollWith(poller), () => pollWith(ownPoller)];
  /** The events of a minute of polling. `pulse.requests` then holds that minute's requests. */
  const minute = async () => {
    pulse.requests.length = 0;
    const events = await pollOwn();
    for (let time = 0; time < ownPoller.interval; time += poller.interval) {
      events.push(...(await poll()));
      clock.skipped += poller.interval;
    }
    return events;
  };
  expect([await poll(), await pollOwn()]).toEqual([[], []]);
  return { ...session, poller, poll, pollOwn, minute };
}

test.each([
  ["a few alerts", () => {}],
  ["an acknowledged alert", (world) => Object.assign(world.find("jellyfin").alert, { state: "acknowledged" })],
  ["three pages of alerts", (world) => world.resources.push(...vms(450, { alert: BUSY }))],
])("a quiet fleet with %s costs at most 10 requests a minute", async (_, prepare) => {
  const { minute, pulse } = await startWatching(prepare);
  let requests = 0;
  for (const _ of [1, 2, 3]) {
    expect(await minute()).toEqual([]);
    requests += pulse.requests.length;
  }
  expect(requests).toBeLessThanOrEqual(30);
});

test("alerts with one cause make one event, and are resolved when the last has ended", async () => {
  const { world, poll } = await startWatching();
  const [iso, media] = ["iso", "media"].map((name) => world.find(name));
  const alerts = media.moreAlerts;
  iso.moreAlerts = [];
  expect(await poll()).toEqual([]);
  media.moreAlerts = [];
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", resourceName: "media" }]);
  iso.moreAlerts = media.moreAlerts = alerts;
  expect(await poll()).toMatchObject([{ kind: "alert.fired", resourceId: media.id, host: "Garage Server", count: 6 }]);
});

test("an event passes a filter on any resource that has one of its alerts", async () => {
  const { world, poll, pulse } = await startWatching();
  for (const name of ["iso", "media"]) world.find(name).moreAlerts = [];
  const [{ kind, ...payload }] = await poll();
  const passes = (name) => concerns(ownEvent(kind, "", payload), { id: pulse.idOf(name), name }, undefined);
  expect([await passes("media"), await passes("iso"), await passes("wiki")]).toEqual([true, true, false]);
});

test("every event has the handle, the severity and the host of its item in get_attention", async () => {
  let hidden = [];
  const { poll, ask } = await startWatching((world) => {
    hidden = world.resources.map((resource) => [resource, { alert: resource.alert, moreAlerts: resource.moreAlerts }]);
    for (const [resource] of hidden) Object.assign(resource, { alert: undefined, moreAlerts: [] });
  });
  for (const [resource, alerts] of hidden) Object.assign(resource, alerts);
  const events = (await poll()).map(({ alert, severity, host }) => [alert, severity, host]);
  const items = (await ask("get_attention")).items.filter(
    ({ state, kind }) => state !== "no_alert" && kind !== "finding",
  );
  expect(events.length).toBeGreaterThan(4);
  expect(events.sort()).toEqual(items.map(({ alert, severity, resource }) => [alert, severity, resource.host]).sort());
});

test("a muted resource that goes down is no more critical in its event than in get_attention", async () => {
  const { world, poll, pulse } = await startWatching();
  world.operatorStates.set(pulse.idOf("wiki"), { intentionallyOffline: true });
  world.find("wiki").alert = DOWN;
  expect(await poll()).toMatchObject([{ resourceName: "wiki", severity: "warning" }]);
});

test("a local-only resource's event has no details", async () => {
  const { world, poll } = await startWatching();
  world.find("mail-gateway").alert = { severity: "warning", message: "private" };
  const [fired] = await poll();
  delete world.find("mail-gateway").alert;
  for (const event of [fired, ...(await poll())]) {
    expect(event).toMatchObject({ resourceName: "mail-gateway", message: expect.stringContaining("withheld") });
    expect(event.host).toBeUndefined();
  }
});

test.each([
  ["the alerts", /filter=all/],
  ["the inventory", /resources\?/],
  ["one page of the inventory", /resources\?.*page=2/],
  ["what is muted", /fleet-context/],
])("a poll that cannot read %s fails, and the next one tells of the alert in full", async (_, route) => {
  const { world, poll, fail, pulse } = await startWatching((world) => world.resources.push(...vms(150)));
  const late = demoResource("late", "vm", "qemu", { alert: DOWN });
  world.resources.push(late);
  const undo = fail(route);
  await expect(poll()).rejects.toThrow();
  undo();
  expect(await poll()).toMatchObject([{ kind: "alert.fired", resourceId: pulse.idOf("late"), severity: "critical" }]);
});

test.each(["acknowledged", "suppressed"])("an alert that is %s is announced when it turns critical", async (state) => {
  const { world, poll } = await startWatching();
  const { alert } = world.find("nextcloud");
  alert.state = state;
  expect([await poll(), await poll()]).toEqual([[], []]);
  alert.severity = "critical";
  expect(await poll()).toMatchObject([{ kind: "alert.fired", resourceName: "nextcloud", severity: "critical" }]);
});

test("an acknowledged alert that turns critical is found in a list of several pages too", async () => {
  const resolved = vms(250, { alert: { ...BUSY, state: "resolved" } });
  const { world, poll, minute } = await startWatching((world) => world.resources.push(...resolved));
  const { alert } = world.find("nextcloud");
  alert.state = "acknowledged";
  await poll();
  alert.severity = "critical";
  expect([...(await minute()), ...(await minute())]).toMatchObject([{ resourceName: "nextcloud" }]);
});

test("the end of a deleted container's alert has the handle and the host of its beginning", async () => {
  const { world, poll } = await startWatching();
  const container = world.resources.find(({ type, alert }) => type === "app-container" && !alert);
  container.alert = { severity: "critical", kind: "docker-container-state", message: "It has exited" };
  const [{ alert, host, hostId, resourceId }] = await poll();
  world.resources.splice(world.resources.indexOf(container), 1);
  expect(host).toBeDefined();
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", alert, host, hostId, resourceId }]);
});

test("so has the end of an alert that was open before anyone listened", async () => {
  const { world, poll, ask } = await startWatching();
  const { alert, resource } = (await ask("get_attention")).items.find((item) => item.resource.name === "jellyfin");
  world.resources.splice(world.resources.indexOf(world.find("jellyfin")), 1);
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", alert, host: resource.host }]);
});

test("an alert that is missing from a cut list has not ended, and the cut is a blind spot", async () => {
  const { pulse, poll, poller } = await startWatching();
  const undo = pulse.on(/attention/, (response) => json(response, { data: [], meta: { total: 13, totalPages: 1 } }));
  expect([await poll(), poller.blindSpot?.reason]).toEqual([[], "poll_failed"]);
  undo();
  expect([await poll(), poller.blindSpot]).toEqual([[], undefined]);
});

test("more than 5,000 alerts are a blind spot", async () => {
  const { world, poll, poller } = await startWatching();
  world.find("wiki").moreAlerts = Array.from({ length: 5001 }, (_, index) => ({ ...DOWN, part: [`/disk:${index}`] }));
  await poll();
  expect(poller.blindSpot).toMatchObject({ reason: "overflow", note: expect.stringContaining("5000") });
});

test("a change behind the first page of alerts is found", async () => {
  const many = vms(450, { alert: BUSY });
  const { world, minute } = await startWatching((world) => world.resources.push(...many));
  many[448].alert = undefined;
  world.resources.push(demoResource("late", "vm", "qemu", { alert: BUSY }));
  expect([...(await minute()), ...(await minute())].map((event) => event.resourceName)).toEqual(["late", "r448"]);
});

test("one more alert on a large fleet does not cost a reading of all of it", async () => {
  const { world, poll, pulse } = await startWatching((world) => world.resources.push(...vms(1500)));
  pulse.requests.length = 0;
  world.find("r7").alert = BUSY;
  expect([await poll(), pulse.sent(/resources\?/)]).toMatchObject([[{ resourceName: "r7" }], []]);
});

test("Pulse's alerts about itself fire and resolve, with no handle", async () => {
  const { pulse, pollOwn } = await startWatching();
  let active = [{ id: "delivery", level: "warning", message: "Notifications are not delivered" }];
  pulse.on(/state\/summary/, (response) => json(response, { activeAlerts: 1000 }));
  pulse.on(/alerts\/active/, (response) => json(response, active));
  const payload = { resourceName: "Pulse", severity: "warning", message: "Notifications are not delivered" };
  expect([await pollOwn(), await pollOwn()]).toEqual([[{ kind: "alert.fired", ...payload }], []]);
  active = [];
  expect(await pollOwn()).toEqual([{ kind: "alert.resolved", ...payload }]);
});

test("an alert that opens between the two reads of one poll is resolved when it ends", async () => {
  // With an acknowledged alert in the list, a poll would take only one read.
  const { world, poll, pulse, clock } = await startWatching((world) => {
    for (const resource of world.resources) Object.assign(resource, { alert: undefined, moreAlerts: [] });
  });
  const wiki = world.find("wiki");
  world.find("pihole").alert = BUSY;
  const undo = pulse.on(/filter=all/, (_, { normally }) => {
    wiki.alert = BUSY;
    return normally();
  });
  expect(await poll()).toHaveLength(2);
  undo();
  wiki.alert = undefined;
  clock.skipped += 10_000;
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", resourceName: "wiki" }]);
});

test("an alert that comes and goes between two polls is told once each time", async () => {
  const { world, minute } = await startWatching();
  for (const seconds of [1, 2]) {
    world.find("wiki").alert = { ...BUSY, state: "resolved", since: new Date(Date.now() + seconds * 1000) };
    expect([...(await minute()), ...(await minute())]).toMatchObject([
      { kind: "alert.fired", resourceName: "wiki", message: "Busy" },
      { kind: "alert.resolved", resourceName: "wiki" },
    ]);
  }
});

test("a Pulse that lists nothing for a moment is a blind spot, and resolves no alert", async () => {
  const { world, poll, poller } = await startWatching();
  const resources = world.resources.splice(0);
  expect([await poll(), poller.blindSpot?.reason]).toEqual([[], "poll_failed"]);
  world.resources.push(...resources);
  expect([await poll(), poller.blindSpot]).toEqual([[], undefined]);
});

test.each([
  ["is missing", undefined],
  ["gives way to the time before that it fired", { ...BUSY, state: "resolved", since: "2020-01-01T00:00:00Z" }],
])("an alert that %s after a restart is resolved only once Pulse has settled", async (_, alert) => {
  const { world, poll, poller } = await startWatching((world) => Object.assign(world.find("wiki"), { alert: BUSY }));
  world.uptime = 20;
  world.find("wiki").alert = alert;
  world.find("pihole").alert = BUSY;
  expect(await poll()).toMatchObject([{ kind: "alert.fired", resourceName: "pihole" }]);
  expect(poller.blindSpot?.reason).toBe("poll_failed");
  world.uptime = 200;
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", resourceName: "wiki" }]);
});

test("Pulse's alerts about itself are not resolved by a restart either", async () => {
  const { pulse, world, pollOwn } = await startWatching();
  const active = [{ id: "delivery", level: "warning", message: "Notifications are not delivered" }];
  pulse.on(/state\/summary/, (response) => json(response, { activeAlerts: 1000 }));
  const undo = pulse.on(/alerts\/active/, (response) => json(response, active));
  await pollOwn();
  undo();
  world.resources.length = 0;
  expect(await pollOwn()).toEqual([]);
});

test.each([
  ["a small fleet", 0],
  ["a large fleet", 1500],
])("in %s, only the alerts that end while their host is silent are lost from sight", async (_, size) => {
  const host = demoResource("shed", "agent", "proxmox", { alert: { ...BUSY, kind: "cpu" } });
  const guests = [false, true].map((localOnly) =>
    demoResource(localOnly ? "private" : "public", "vm", "qemu", { parent: host, alert: BUSY, localOnly }),
  );
  const { world, poll } = await startWatching((world) => world.resources.push(host, ...guests, ...vms(size)));
  host.silentFor = 2;
  for (const resource of [host, ...guests, world.find("nextcloud")]) resource.alert = undefined;
  const ends = Object.fromEntries((await poll()).map((event) => [event.resourceName, event.lostFromSight]));
  expect(ends).toStrictEqual({ shed: true, public: true, private: true, nextcloud: undefined });
});

test("the end of an outage is a recovery, even if the host's row is still the old one", async () => {
  const host = demoResource("shed", "agent", "proxmox", { alert: { ...DOWN, kind: "connectivity" }, silentFor: 40 });
  const { poll } = await startWatching((world) => world.resources.push(host));
  host.alert = undefined;
  expect((await poll()).map(({ kind, lostFromSight }) => [kind, lostFromSight])).toEqual([
    ["alert.resolved", undefined],
  ]);
});

test("an alert on a new resource in a large fleet neither drops the inventory nor reads it again", async () => {
  const { world, poll, pulse, call } = await startWatching((world) => world.resources.push(...vms(1500)));
  pulse.requests.length = 0;
  world.resources.push(demoResource("late", "vm", "qemu", { alert: BUSY, parent: world.find("wiki").parent }));
  expect(await poll()).toMatchObject([{ resourceId: pulse.idOf("late"), hostId: world.find("wiki").parent.id }]);
  await call("find_resources", { query: "wiki" });
  expect(pulse.sent(/resources\?limit/)).toEqual([]);
});

test("an event does not wait for a large inventory that has grown old to be read again", async () => {
  const { world, poll, pulse, clock } = await startWatching((world) => world.resources.push(...vms(1500)));
  clock.skipped += 3_600_000;
  pulse.requests.length = 0;
  pulse.on(/resources\?limit=100/, () => {});
  world.find("r7").alert = BUSY;
  expect(await poll()).toMatchObject([{ resourceName: "r7" }]);
  await expect.poll(() => pulse.sent(/resources\?limit=100/)).toHaveLength(1);
});

test("a guest's alert does not wait for the first inventory, and keeps its handle afterwards", async () => {
  const { fleet, pulse, world, call } = await startFleet();
  const [poller] = alertPollers(fleet);
  const poll = async () => (await poller.poll(new AbortController().signal)).map(({ data }) => data.payload);
  const held = [];
  const stopHolding = pulse.on(/resources\?limit=100/, (_, { normally }) => held.push(normally));
  await poll();
  world.find("wiki").alert = BUSY;
  const early = await poll();
  expect(early).toMatchObject([{ resourceName: "wiki", hostId: world.find("wiki").parent.id }]);

  stopHolding();
  for (const answer of held) answer();
  const { items } = await call("get_attention", { resourceId: "wiki" });
  expect(items.map(({ alert }) => alert)).toContain(early[0].alert);
  world.find("jellyfin").alert = undefined;
  expect(await poll()).toMatchObject([{ resourceName: "jellyfin" }]);
});

test("thirty alerts at once on 4,000 resources do not wait for a reading of all of them", async () => {
  const { world, poll, pulse, clock } = await startWatching((world) => world.resources.push(...vms(4000)));
  await expect.poll(() => pulse.sent(/resources\?limit/).length).toBeGreaterThan(40);
  await poll();
  clock.skipped += 61_000;
  pulse.requests.length = 0;
  for (let index = 0; index < 30; index++) world.find(`r${index}`).alert = BUSY;
  expect([(await poll()).length, pulse.sent(/resources\?limit/)]).toEqual([30, []]);
});

test("Pulse's event for an alert that it never lists is not lost", async () => {
  const { poll, poller, pulse } = await startWatching();
  const about = { alertIdentifier: "a1", alertType: "cpu", alertLevel: "critical", resourceId: pulse.idOf("wiki") };
  for (const kind of ["alert.fired", "alert.resolved"]) expect(poller.takes(ownEvent(kind, "", about))).toBe(true);
  const payload = { resourceName: "wiki", severity: "critical" };
  expect([await poll(), await poll()]).toMatchObject([
    [
      { kind: "alert.fired", ...payload },
      { kind: "alert.resolved", ...payload },
    ],
    [],
  ]);
});

test("an alert that moved to an agent says so as it ends", async () => {
  const { world, poll, poller } = await startWatching((world) => Object.assign(world.find("wiki"), { alert: BUSY }));
  const wiki = Object.assign(world.find("wiki"), { alert: undefined });
  const about = { alertIdentifier: `${wiki.sourceId}::alert`, alertResolution: "moved_to_agent" };
  poller.takes(ownEvent("alert.resolved", "", about));
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", alertResolution: "moved_to_agent" }]);
});

test("the event of an alert about old backups has the handle of the failure that explains it, to its end", async () => {
  const { world, poll, ask } = await startWatching();
  const guest = world.find("wiki");
  guest.backup = { age: 200, error: "no room" };
  const { problems } = await ask("get_backup_status", { resourceId: guest.id });
  const { alert, check } = problems.find(({ problem }) => problem === "failed");
  guest.alert = { severity: "warning", kind: "backup-age", message: "8 days old" };
  expect(await poll()).toMatchObject([{ kind: "alert.fired", alert, check }]);
  delete guest.alert;
  expect(await poll()).toMatchObject([{ kind: "alert.resolved", alert, check }]);
});
