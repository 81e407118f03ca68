import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { uncheckedIn } from "../../support/fleet.ts";
import { startHealthy } from "../../support/healthy.ts";

test("a healthy fleet on a new install is current, with its standing limits in notCovered", async () => {
  const container = demoResource("app", "app-container", "docker");
  const { ask } = await startHealthy(() => [container], { scopes: ["monitoring:read"] });
  expect(await ask("get_attention")).toMatchObject({
    coverage: "current",
    total: 0,
    notCovered: expect.arrayContaining([
      expect.stringContaining("off by default"),
      expect.stringContaining("settings:read"),
    ]),
  });
});

test.each([
  [{ enabled: false }, "all alerts"],
  [{ disableAllGuests: true }, "alerts of Proxmox guests"],
  [{ disableAllNodes: true }, "alerts of Proxmox nodes"],
  [{ disableAllNodesOffline: true }, "offline alerts of Proxmox nodes"],
  [{ disableAllKubernetes: true, disableAllPMG: true }, ""],
])("with the settings %j, what is unchecked is %j", async (settings, what) => {
  const { ask, world } = await startHealthy();
  world.alertSettings = settings;
  const answer = await ask("get_attention");
  expect([uncheckedIn(answer), answer.coverage]).toEqual([what, what ? "partial" : "current"]);
});

test("settings that cannot be read are unchecked", async () => {
  const { ask, fail } = await startHealthy();
  fail(/alerts\/config/);
  expect(uncheckedIn(await ask("get_attention"))).toContain("whether alerts are switched on");
});
