import { expect, test } from "vitest";
import { guestOn, startHealthy } from "../../support/healthy.ts";

async function startAcknowledged(ackUser) {
  const alert = { severity: "critical", message: "Broken", state: "acknowledged", ackUser };
  const fleet = await startHealthy((node) => [guestOn(node, "db", 101, { alert })]);
  const item = async () => (await fleet.ask("get_attention")).items[0];
  const changes = () => fleet.pulse.writes().map(({ line }) => line.split("/").at(-1));
  return { ...fleet, item, changes };
}

test.each([
  ["system-auto", "open"],
  ["admin", "acknowledged"],
])("an alert that %s has acknowledged is %s", async (user, state) => {
  expect((await (await startAcknowledged(user)).item()).state).toBe(state);
});

test("it is unchecked if Pulse does not say who acknowledged it", async () => {
  const { ask, fail } = await startAcknowledged("system-auto");
  fail(/alerts\/active/);
  expect((await ask("get_attention")).unchecked).toMatchObject([{ what: expect.stringContaining("Pulse itself") }]);
});

test("acknowledging what Pulse has acknowledged by itself makes the acknowledgement the user's", async () => {
  const { ask, item, changes } = await startAcknowledged("system-auto");
  const result = await ask("update_alert", { alert: (await item()).alert, change: "acknowledge" });
  expect(result).toMatchObject({ success: true, states: { acknowledged: 1 } });
  expect([changes(), (await item()).state]).toEqual([["unacknowledge", "acknowledge"], "acknowledged"]);
});

test("undoing Pulse's own acknowledgement says that it will not last", async () => {
  const { ask, item, changes } = await startAcknowledged("system-auto");
  const result = await ask("update_alert", { alert: (await item()).alert, change: "unacknowledge" });
  expect([result.success, result.message, changes()]).toEqual([
    true,
    expect.stringContaining("again"),
    ["unacknowledge"],
  ]);
});
