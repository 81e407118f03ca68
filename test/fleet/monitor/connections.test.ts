import { expect, test } from "vitest";
import { uncheckedIn } from "../../support/fleet.ts";
import { startHealthy } from "../../support/healthy.ts";
import { json } from "../../support/pulse.ts";

test("a TrueNAS that refuses its key is a problem and unchecked, and a paused one is neither", async () => {
  const { ask, pulse } = await startHealthy();
  const connections = [
    { type: "truenas", name: "tank", state: "unauthorized", enabled: true, lastError: { message: "401" } },
    { type: "truenas", name: "spare", state: "paused", enabled: false },
  ];
  pulse.on(/connections/, (response) => json(response, { connections }));
  const answer = await ask("get_attention");
  expect([answer.items, uncheckedIn(answer)]).toMatchObject([
    [{ severity: "critical", kind: "source", message: expect.stringContaining("tank (unauthorized)") }],
    "tank",
  ]);
});

test("a token without settings:read does not ask for the connections", async () => {
  const { ask, pulse } = await startHealthy(undefined, { scopes: ["monitoring:read"] });
  expect([(await ask("get_attention")).coverage, pulse.sent(/connections/)]).toEqual(["current", []]);
});
