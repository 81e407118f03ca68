import { expect, test } from "vitest";
import { startHealthy } from "../../support/healthy.ts";
import { json } from "../../support/pulse.ts";

test("an alert of Pulse's about itself is an item", async () => {
  const { ask, pulse } = await startHealthy();
  const own = {
    id: "pulse-system-notification-delivery",
    level: "warning",
    resourceId: "",
    message: "Mail is not sent",
  };
  pulse.on(/state\/summary/, (response) => json(response, { activeAlerts: 1 }));
  pulse.on(/alerts\/active/, (response) => json(response, [own]));
  expect((await ask("get_attention")).items).toMatchObject([
    {
      check: "pulse.itself",
      severity: "warning",
      resource: { name: "Pulse" },
      kind: "monitor",
      message: "Mail is not sent",
      state: "open",
    },
  ]);
});

test("the large list of active alerts is not read while Pulse's count is accounted for", async () => {
  const { ask, pulse } = await startHealthy();
  await ask("get_attention");
  expect([pulse.sent(/state\/summary/).length, pulse.sent(/alerts\/active/)]).toEqual([1, []]);
});
