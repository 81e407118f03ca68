import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { AlertPoller } from "../../../src/fleet/events/alert-poller.ts";
import { startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

test("alerts become events, once for each cause, and a quiet fleet costs a request a poll", async () => {
  const { fleet, world, pulse, ask, fail } = await startFleet();
  const poller = new AlertPoller(fleet);
  const poll = async () =>
    (await poller.poll(new AbortController().signal)).map(({ kind, data }) => ({ kind, ...data.payload }));
  for (let time = 0; time <= 60_000; time += poller.interval) expect(await poll()).toEqual([]);
  expect([pulse.requests.length <= 10, poller.interval < 15_000]).toEqual([true, true]);

  const { items } = await ask("get_attention");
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
