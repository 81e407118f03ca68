import { expect, test } from "vitest";
import { startFleet } from "../../support/fleet.ts";

// These are the handles that release 291802e gave for the demo's alerts.
test.each([
  ["jellyfin", "alert-227c77fdd1ba", 1],
  ["media", "alert-f0c17cb740ef", 6],
  ["shelf", "alert-e874d7a1baf0", 1],
  ["tax-office", "alert-3e4a7edca432", 1],
  ["shelf", "alert-9b425e6f05fb", 1],
  ["nextcloud", "alert-df86b448c402", 1],
  ["paperless", "alert-1f4e58090765", 1],
  ["backup-store", "alert-c2cb83c6341b", 1],
])("the released handle for %s, %s, still changes its %i alerts", async (name, alert, count) => {
  const { ask } = await startFleet();
  expect(await ask("update_alert", { alert, change: "acknowledge" })).toMatchObject({
    resource: { name },
    states: { acknowledged: count },
  });
});
