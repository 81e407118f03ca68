import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { itemsOf, startFleet } from "../../support/fleet.ts";
import { startHealthy } from "../../support/healthy.ts";

test.each([{ monitoringMode: "expected_offline" }, { monitoringMode: "muted" }, { lifecycleState: "retired" }])(
  "a PBS that is away and marked %j is listed as muted, and is neither critical nor unchecked",
  async (operatorState) => {
    const server = demoResource("offsite", "pbs", "pbs", { silentFor: 600 });
    const { ask, world } = await startHealthy(() => [
      server,
      demoResource("vault", "storage", "pbs", { parent: server }),
    ]);
    world.operatorStates.set(server.id, operatorState);
    expect(await ask("get_attention")).toMatchObject({
      coverage: "current",
      items: [{ resource: { name: "offsite" }, severity: "warning", state: "muted" }],
      notCovered: expect.arrayContaining([expect.stringContaining("offsite")]),
    });
  },
);

test("an alert that Pulse leaves open on a muted resource stays critical", async () => {
  const { ask, world } = await startFleet();
  world.operatorStates.set(world.find("media").id, { monitoringMode: "muted" });
  expect(itemsOf(await ask("get_attention"), "media")[0]).toMatchObject({ severity: "critical", state: "open" });
});

test("an item has the maintenance window of its resource", async () => {
  const { ask, world } = await startFleet();
  const maintenance = { start: "2020-01-01T00:00:00Z", end: "2099-01-01T00:00:00Z" };
  world.operatorStates.set(world.find("zigbee").id, {
    maintenanceStartAt: maintenance.start,
    maintenanceEndAt: maintenance.end,
  });
  expect(itemsOf(await ask("get_attention"), "zigbee")).toMatchObject([{ state: "muted", maintenance }]);
});
