import { expect, test } from "vitest";
import { itemsOf, startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

async function startWithFinding(options = {}) {
  const session = await startFleet(options);
  const [item] = itemsOf(await session.ask("get_attention"), "postgres");
  return { ...session, item, update: (args) => session.ask("update_alert", { alert: item.alert, ...args }) };
}

test.each([[["*"]], [["monitoring:read"]]])(
  "with the scopes %j, a finding has Patrol's recommendation",
  async (scopes) => {
    const { item } = await startWithFinding({ scopes });
    expect(item.recommendation).toBe("Look for connections that are never closed.");
  },
);

test("a finding is acknowledged by its handle, and read back", async () => {
  const { update, ask } = await startWithFinding();
  expect(await update({ change: "acknowledge" })).toMatchObject({ success: true, states: { acknowledged: 1 } });
  expect(itemsOf(await ask("get_attention"), "postgres")).toMatchObject([{ state: "acknowledged" }]);
});

test.each(["snooze", "suppress"])("%s snoozes a finding, which its id names too", async (change) => {
  const { update, item, pulse } = await startWithFinding();
  const answer = await update({ alert: item.findingId, change, for: "2d" });
  expect(answer).toMatchObject({ success: true, states: { suppressed: 1 }, until: expect.any(String) });
  expect(pulse.writes().map(({ body }) => body)).toEqual([{ finding_id: item.findingId, duration_hours: 48 }]);
});

test.each([
  { change: "snooze", for: "90m" },
  { change: "snooze", for: "8d" },
  { change: "snooze" },
  { change: "unacknowledge" },
])("%j is refused for a finding, and nothing is sent", async (args) => {
  const { update, pulse } = await startWithFinding();
  await expect(update(args)).rejects.toMatchObject({ code: "invalid_arguments" });
  expect(pulse.writes()).toEqual([]);
});

test("a change to a finding that Pulse takes but does not show is no success", async () => {
  const { update, pulse } = await startWithFinding();
  pulse.on(/^POST/, (response) => json(response, { success: true }));
  expect(await update({ change: "acknowledge" })).toMatchObject({ success: false, error: "not_applied" });
});

test("a token without ai:execute is told which scope a finding needs", async () => {
  const { update } = await startWithFinding({ scopes: ["monitoring:read", "monitoring:write"] });
  await expect(update({ change: "acknowledge" })).rejects.toMatchObject({ code: "missing_scope" });
});
