import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { itemsOf, names, startFleet } from "../../support/fleet.ts";

test("a provider's incident and the state that it is about are one item", async () => {
  const { ask, world } = await startFleet();
  const row = {
    ceph: { healthStatus: "HEALTH_WARN", numOsds: 6, numOsdsUp: 5 },
    incidents: [{ summary: "1 PG degraded" }],
  };
  const alert = { severity: "warning", kind: "resource-incident", message: "1 PG degraded" };
  world.resources.push(
    demoResource("reef", "ceph", "ceph", { row, alert }),
    demoResource("atoll", "ceph", "ceph", { row }),
  );
  expect((await ask("get_attention", { resourceId: "reef" })).items).toMatchObject([
    { message: "1 PG degraded", state: "open" },
  ]);
  expect((await ask("get_attention", { resourceId: "atoll" })).items).toMatchObject([
    { message: expect.stringContaining("5 of 6 OSDs") },
  ]);
});

test("faults that Pulse's status hides are items, and an empty Pulse is no all-clear", async () => {
  const { ask, world } = await startFleet();
  const stale = { sourceStatus: { agent: { status: "stale" } } };
  const watch = { reasons: [{ severity: "monitor", summary: "Warm" }] };
  const zfsPool = { name: "p", state: "ONLINE", devices: [{ name: "cache0", state: "FAULTED" }] };
  const faulty = [
    demoResource("secret", "agent", "x", { status: "warning", localOnly: true, row: stale }),
    demoResource("cluster", "k8s-cluster", "x", { status: "offline" }),
    demoResource("dataset", "storage", "x", { status: "offline", row: { storage: {}, proxmox: null } }),
    demoResource("new", "agent", "x", { status: "unknown" }),
    demoResource("disk", "physical_disk", "x", { row: { physicalDisk: { health: "FAILED", risk: watch } } }),
    demoResource("pool", "storage", "x", { row: { storage: { zfsPool } } }),
    demoResource("array", "agent", "x", { row: { agent: { raid: [{ device: "md0", failedDevices: 1 }] } } }),
  ];
  world.resources.push(...faulty);
  expect(names((await ask("get_attention")).items)).toEqual(expect.arrayContaining(names(faulty)));
  world.resources.length = 0;
  expect((await ask("get_attention")).unchecked).toMatchObject([{ why: expect.stringContaining("lists none") }]);
});

test("an offline disk that also has a minor risk is told with both", async () => {
  const { ask, world } = await startFleet();
  const risk = { reasons: [{ severity: "monitor", summary: "It is warm" }] };
  world.resources.push(
    demoResource("gone", "physical_disk", "x", { status: "offline", row: { physicalDisk: { risk } } }),
  );
  expect(itemsOf(await ask("get_attention"), "gone")).toMatchObject([{ message: "It is offline; It is warm" }]);
});
