import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { itemsOf, names, startFleet, uncheckedIn } from "../../support/fleet.ts";
import { startHealthy } from "../../support/healthy.ts";
import { json } from "../../support/pulse.ts";

test("one cause is one item, and what raises no alert is there too", async () => {
  const { ask, world } = await startFleet();
  const answer = await ask("get_attention");
  expect(itemsOf(answer, "iso")).toEqual([]);
  expect(itemsOf(answer, "media")).toMatchObject([
    {
      severity: "critical",
      count: 6,
      message: expect.stringContaining("DEGRADED, with sdc FAULTED"),
      resource: { host: "Garage Server" },
    },
  ]);
  expect(names(answer.items.filter(({ state }) => state === "no_alert")).sort()).toEqual([
    "2 guests",
    "Example NVMe 1TB",
    "Garage Server",
    "backup-box",
    "blog",
    "firewall",
    "k3s-b",
    "nextcloud",
    "old-nuc",
    "photos",
    "wiki",
    "zigbee",
  ]);
  expect(itemsOf(answer, "old-nuc")[0].message).toMatch(
    /unreachable.*readings of unbound are old.*\[address\].*no route/,
  );
  expect(itemsOf(answer, "shelf").map(({ state }) => state)).toEqual(["open", "acknowledged"]);
  expect([itemsOf(answer, "mosquitto"), answer.coverage, uncheckedIn(answer)]).toEqual([[], "partial", "old-nuc"]);
  expect([answer.total, answer.alerts]).toEqual([answer.items.length, { total: 13, critical: 6, warning: 7 }]);
  const severities = answer.items.map(({ severity }) => severity);
  expect(severities).toEqual(severities.toSorted());

  world.find("nextcloud").alert.state = "suppressed";
  world.operatorStates.set(world.find("zigbee").id, { monitoringMode: "muted" });
  const later = await ask("get_attention");
  const statesOf = (name) => itemsOf(later, name).map(({ state }) => state);
  expect([statesOf("nextcloud"), statesOf("zigbee")]).toEqual([["no_alert", "suppressed"], ["muted"]]);
});

test("a resource includes its parts and what runs on it", async () => {
  const { ask } = await startFleet();
  expect(names((await ask("get_attention", { resourceId: "pve2" })).items)).toEqual([
    "media",
    "Garage Server",
    "Example NVMe 1TB",
    "photos",
    "firewall",
    "invoices-1200",
  ]);
  expect(names((await ask("get_attention", { resourceId: "k3s-b" })).items)).toEqual(["k3s-b"]);
  expect((await ask("get_attention", { resourceId: "iso" })).items).toMatchObject([{ count: 6 }]);
  expect((await ask("get_attention", { resourceId: "scratch" })).items).toMatchObject([
    { severity: "warning", message: "It has no backup; Not running" },
  ]);
  expect(await ask("get_attention", { resourceId: "pihole" })).toMatchObject({ total: 0, coverage: "current" });
});

test("a guest of a host that Pulse cannot reach gets no all-clear, and nor does a PBS", async () => {
  const { ask, world } = await startFleet();
  const guest = world.resources.find(({ name, parent }) => name === "unbound" && parent.silentFor);
  const answer = await ask("get_attention", { resourceId: guest.id });
  expect([uncheckedIn(answer), answer.resource.staleFor, answer.coverage]).toEqual(["old-nuc", "3h", "partial"]);
  world.find("backup-box").silentFor = 20;
  expect(itemsOf(await ask("get_attention"), "backup-box").map(({ kind }) => kind)).toContain("source");
});

test("Patrol's findings come with a token that cannot list them", async () => {
  const { ask, pulse } = await startFleet({ scopes: ["monitoring:read"] });
  const answer = await ask("get_attention");
  expect(answer.items.flatMap(({ findingId }) => findingId ?? []).sort()).toEqual([
    "finding-1",
    "finding-2",
    "finding-3",
  ]);
  expect([uncheckedIn(answer), pulse.sent(/patrol\/findings/)]).toEqual(["old-nuc", []]);
});

test.each([
  [/attention/, "alerts", "zigbee"],
  [/replication/, "replication", "media"],
  [/inventory-sources/, "collect", "old-nuc"],
  [/scheduler/, "polls", "old-nuc"],
  [/findings|fleet-context/, "findings", "media"],
  [/resources\?/, "resources", "jellyfin"],
])("when %s fails or is missing, that is said and the rest still comes", async (route, what, stillThere) => {
  const { ask, fail, pulse } = await startFleet();
  const breakages = [
    () => fail(route),
    () => fail(route, 404),
    () => pulse.on(route, (response) => json(response, { ok: true })),
  ];
  for (const breakIt of breakages) {
    breakIt();
    const answer = await ask("get_attention");
    expect([uncheckedIn(answer), answer.coverage]).toEqual([expect.stringContaining(what), "partial"]);
    expect(names(answer.items)).toContain(stillThere);
  }
});

test("when nothing can be read, there is no answer", async () => {
  const { ask, fail } = await startFleet();
  fail(/api/, 401);
  await expect(ask("get_attention")).rejects.toMatchObject({ info: { status: 401 } });
});

test("a disabled replication job is no fault, and a source that is read only in part is a warning", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/replication/, (response) =>
    json(response, { data: [{ guestName: "paused", enabled: false, failCount: 3 }] }),
  );
  const sources = [{ type: "vmware", name: "vcenter", state: "active", completeness: { state: "degraded" } }];
  pulse.on(/inventory-sources/, (response) => json(response, { sources }));
  const answer = await ask("get_attention");
  expect([itemsOf(answer, "paused"), itemsOf(answer, "vcenter")]).toMatchObject([
    [],
    [{ severity: "warning", kind: "source" }],
  ]);
});

test("a question about one resource is answered while the resources cannot be read", async () => {
  const { ask, fail } = await startFleet();
  fail(/resources\?/);
  const known = await ask("get_attention", { resourceId: "jellyfin" });
  expect([known.items, uncheckedIn(known)]).toMatchObject([
    [{ message: expect.stringContaining("health check"), findingId: "finding-1" }],
    "resources",
  ]);
  await expect(ask("find_resources")).rejects.toMatchObject({ info: { status: 500 } });
  fail(/api\/resources/);
  const doubtful = await ask("get_attention", { resourceId: "tax-office" });
  expect(doubtful.items).toMatchObject([{ severity: "critical", notice: expect.stringContaining("may be") }]);
  await expect(ask("get_attention", { resourceId: "made-up" })).rejects.toMatchObject({ code: "resource_not_found" });
});

test("an alert that Pulse's own readings refute is no item, but is counted and named", async () => {
  const raid = [{ device: "/dev/md2", state: "clean", totalDevices: 3, activeDevices: 2, spareDevices: 1 }];
  const alert = { severity: "critical", kind: "raid", message: "RAID array /dev/md2 is degraded" };
  const { ask } = await startHealthy(() => [
    demoResource("mirror", "agent", "linux", { alert, row: { agent: { raid } } }),
  ]);
  expect(await ask("get_attention")).toMatchObject({
    items: [],
    alerts: { total: 1, critical: 1 },
    notice: expect.stringContaining("no fault behind 1 of its alerts, on mirror. get_resource says why."),
  });
  expect((await ask("get_resource", { resourceId: "mirror" })).problems).toMatchObject([
    { severity: "info", next: expect.stringMatching(/^Nothing needs mending/) },
  ]);
});

test("a pool that Pulse failed to read makes the coverage partial, and has no bearing on backups", async () => {
  const { ask } = await startHealthy((node) => [
    demoResource("tank", "storage", "zfspool", { parentId: node.id, row: { storage: { type: "zfspool" } } }),
  ]);
  expect(await ask("get_attention")).toMatchObject({
    coverage: "partial",
    unchecked: [{ what: expect.stringContaining("ZFS health of tank") }],
  });
  expect((await ask("get_backup_status")).unchecked).toBeUndefined();
});
