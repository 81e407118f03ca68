import { expect, test } from "vitest";
import { startHealthy } from "../../support/healthy.ts";
import { json } from "../../support/pulse.ts";

test("an outage that is over reads as going offline, with its end", async () => {
  const { ask, pulse } = await startHealthy();
  const [down, up] = [40, 25].map(
    (minutes) => `${new Date(Date.now() - minutes * 60_000).toISOString().slice(0, 19)}Z`,
  );
  const row = (from, to, observedAt) => ({
    kind: "state_transition",
    resourceId: pulse.idOf("web"),
    from,
    to,
    observedAt,
  });
  const recentChanges = [row("offline", "online", up), row("online", "offline", down)];
  pulse.on(/timeline/, (response) => json(response, { recentChanges }));
  expect((await ask("get_history")).items).toMatchObject([{ from: "online", to: "offline", at: down, ended: up }]);
});
