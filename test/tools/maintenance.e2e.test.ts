// What Pulse 6.4 added: weekly windows, and windows that cover a host's guests.
import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { start } from "../support/adapter.ts";

const weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const minute = Math.floor(Date.now() / 60_000) % 1440;
/** It is under way. */
const WEEKLY = { timezone: "UTC", weekdays, startMinute: minute, endMinute: (minute + 120) % 1440 };
const WITH_GUESTS = { maintenanceFor: "2h", includeGuests: true };

async function startNewer(flags = []) {
  const session = await start(flags, { generation: "6.9" });
  const update = async (change) =>
    (await session.call("update_operator_state", { resourceId: "pve1", ...change })).body;
  const stored = (name = "pve1") => session.world.operatorStates.get(session.pulse.idOf(name));
  return { ...session, update, stored };
}

test("clear ends a weekly window, and previous brings it back", async () => {
  const { call, update, stored } = await startNewer();
  expect(await update({ maintenanceRecurrence: WEEKLY })).toMatchObject({ maintenanceWindowActive: true });
  const { previous, maintenanceWindowActive } = await update({ clear: ["maintenance"] });
  expect([maintenanceWindowActive, stored().maintenanceRecurrence]).toEqual([false, undefined]);
  await call("set_operator_state", { resourceId: "pve1", ...previous });
  expect(stored().maintenanceRecurrence).toEqual(WEEKLY);
});

test("both kinds of window are never sent, and one replaces the other only if it is cleared or over", async () => {
  const { call, pulse, update, stored } = await startNewer();
  const past = { maintenanceStartAt: "2020-01-01T00:00:00Z", maintenanceEndAt: "2020-01-02T00:00:00Z" };
  const both = { ...past, maintenanceRecurrence: WEEKLY };
  const flags = { resourceId: "pve1", intentionallyOffline: false, neverAutoRemediate: false };
  expect((await update(both)).error).toBe("invalid_arguments");
  expect((await call("set_operator_state", { ...flags, ...both })).body.error).toBe("invalid_arguments");
  await update(past);
  expect((await update({ maintenanceRecurrence: WEEKLY })).maintenanceRecurrence).toEqual(WEEKLY);
  expect((await update({ maintenanceFor: "1h" })).message).toContain('clear: ["maintenanceRecurrence"]');
  await update({ maintenanceFor: "1h", clear: ["maintenanceRecurrence"] });
  expect((await update({ maintenanceRecurrence: WEEKLY })).message).toContain('clear: ["maintenanceEndAt"]');
  expect([stored().maintenanceRecurrence, pulse.writes().length]).toEqual([undefined, 3]);
});

test("includeGuests opens and ends a window with one write each, however many guests there are", async () => {
  const { pulse, world, update, stored } = await startNewer();
  const parent = world.find("pve1");
  world.resources.push(
    ...Array.from({ length: 90 }, (_, index) => demoResource(`r${index}`, "vm", "qemu", { parent })),
  );
  const opened = await update(WITH_GUESTS);
  expect(opened.guests).toContainEqual({ id: pulse.idOf("wiki"), name: "wiki", inherited: true, result: "ok" });
  expect(stored().maintenanceScope).toBe("resource_and_descendants");
  expect((await update({ clear: ["maintenance"], includeGuests: true })).guestsNotice).toContain("has ended for all");
  expect(pulse.writes()).toHaveLength(2);
});

test("includeGuests still writes to each guest what a window cannot carry", async () => {
  const { update, stored } = await startNewer();
  await update({ ...WITH_GUESTS, note: "new disks" });
  expect([stored("wiki").note, stored("wiki").maintenanceEndAt]).toEqual(["new disks", undefined]);
});

test("includeGuests ends the guests' own windows where the host's did not cover them", async () => {
  const { update, stored } = await startNewer();
  await update({ resourceId: "wiki", maintenanceFor: "1h" });
  await update({ clear: ["maintenance"], includeGuests: true });
  expect(stored("wiki").maintenanceEndAt).toBeUndefined();
});

test("includeGuests gives a namespace's pods windows of their own, since Pulse lists them under the cluster", async () => {
  const { world, update, stored } = await startNewer();
  const parent = demoResource("mall", "k8s-cluster", "x", {});
  const fields = { parent, row: { kubernetes: { namespace: "outfit" } } };
  world.resources.push(
    parent,
    demoResource("outfit", "k8s-namespace", "x", fields),
    demoResource("till-0", "pod", "x", fields),
  );
  const { maintenanceEndAt } = await update({ ...WITH_GUESTS, resourceId: "outfit" });
  expect(stored("till-0")).toMatchObject({ maintenanceEndAt });
});

test("a window keeps its scope when its end moves, and a later window does not inherit it", async () => {
  const { update } = await startNewer();
  await update(WITH_GUESTS);
  expect(await update({ maintenanceEndAt: "2099-01-01T00:00:00Z" })).toMatchObject({
    maintenanceScope: "resource_and_descendants",
    guestsNotice: expect.stringContaining("also covers"),
  });
  expect(await update({ maintenanceFor: "1h" })).toMatchObject({
    maintenanceScope: "resource",
    guestsNotice: expect.stringContaining("does not cover the guests"),
  });
});

test("ending a guest's maintenance says that its host's window still covers it", async () => {
  const { update } = await startNewer();
  const end = { resourceId: "wiki", clear: ["maintenance"] };
  expect((await update(end)).warning).toBeUndefined();
  await update(WITH_GUESTS);
  expect((await update(end)).warning).toContain("the window of pve1");
});

test("a guest that inherits a weekly window counts as muted, with that window's times, until the scope is narrowed", async () => {
  const { call, update } = await startNewer(["--insights"]);
  const item = async () => (await call("get_attention", { resourceId: "zigbee" })).body.items[0];
  const host = await update({ resourceId: "attic-pi", maintenanceRecurrence: WEEKLY, includeGuests: true });
  const maintenance = { start: host.maintenanceActiveStartAt, end: host.maintenanceActiveEndAt };
  expect(await item()).toMatchObject({ state: "muted", maintenance });
  expect((await call("get_resource", { resourceId: "zigbee" })).body.operatorState).toEqual({
    maintenanceWindowActive: true,
    maintenanceStartAt: maintenance.start,
    maintenanceEndAt: maintenance.end,
  });
  await update({ resourceId: "attic-pi", maintenanceScope: "resource" });
  expect((await item()).state).not.toBe("muted");
});

test("a write that takes away a window booked for later says so, and one that keeps it does not", async () => {
  const { call, update } = await startNewer();
  const inDays = (days) => `${new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 19)}Z`;
  const later = { maintenanceStartAt: inDays(5), maintenanceEndAt: inDays(6) };
  const flags = { resourceId: "pve1", intentionallyOffline: false, neverAutoRemediate: false };
  for (const write of [
    () => update({ maintenanceFor: "2h" }),
    () => update(WITH_GUESTS),
    async () => (await call("set_operator_state", flags)).body,
    async () => (await call("clear_operator_state", { resourceId: "pve1" })).body,
  ]) {
    expect((await update(later)).windowNotice).toBeUndefined();
    expect((await update({ note: "Patch day", maintenanceEndAt: inDays(7) })).windowNotice).toBeUndefined();
    expect((await write()).windowNotice).toContain(`booked for ${later.maintenanceStartAt} is gone`);
  }
  await update({ maintenanceRecurrence: WEEKLY });
  expect((await update({ maintenanceRecurrence: { ...WEEKLY, weekdays: ["monday"] } })).windowNotice).toContain(
    "weekly",
  );
});
