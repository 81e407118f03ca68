import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { startHealthy } from "../../support/healthy.ts";

const silentFor = (minutes) => {
  const lastSeen = new Date(Date.now() - minutes * 60_000 - 1000);
  return { sourceStatus: { proxmox: { status: "stale", lastSeen } } };
};

test("a Ceph that is silent while its node answers is named, and unchecked", async () => {
  const row = { ...silentFor(360), ceph: { healthStatus: "HEALTH_OK" } };
  const { ask } = await startHealthy(() => [demoResource("reef", "ceph", "ceph", { status: "warning", row })]);
  expect(await ask("get_attention")).toMatchObject({
    coverage: "partial",
    unchecked: [{ what: "reef", why: expect.stringContaining("6h") }],
  });
});

test("a disk between two of its polls is not unchecked", async () => {
  const row = { ...silentFor(9), physicalDisk: { health: "PASSED" } };
  const disk = (parent) => [demoResource("ssd", "physical_disk", "disk", { parent, status: "warning", row })];
  const { ask } = await startHealthy(disk);
  expect(await ask("get_attention")).toMatchObject({ coverage: "current", total: 0 });
});
