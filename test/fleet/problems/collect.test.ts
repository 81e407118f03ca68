import { expect, test } from "vitest";
import { expectToolsToAgree } from "../../support/agreement.ts";
import { startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

test("all the tools agree about each resource of the demo", async () => {
  await expectToolsToAgree(await startFleet());
});

test.each([
  "get_attention",
  "find_resources",
  "get_resource",
  "get_metrics",
  "get_history",
  "get_backup_status",
  "forecast_storage",
])("alerts that Pulse last evaluated a day ago are unchecked in %s", async (tool) => {
  const { ask, pulse } = await startFleet();
  const summary = { coverageState: "current", evaluatedAt: new Date(Date.now() - 86_500_000) };
  pulse.on(/attention/, (response) => json(response, { data: [], summary }));
  expect((await ask(tool, { resourceId: "pihole" })).unchecked).toContainEqual({
    what: "alerts",
    why: "Pulse last evaluated them 24h ago.",
  });
});
