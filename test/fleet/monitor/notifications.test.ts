import { expect, test } from "vitest";
import { guestOn, startHealthy } from "../../support/healthy.ts";
import { json } from "../../support/pulse.ts";

const alert = { severity: "warning", message: "Busy" };
const withAlert = (node) => [guestOn(node, "busy", 101, { alert })];
const MAIL = { email: { enabled: true } };

test.each([
  ["are not activated", "pending_review", MAIL, "are off"],
  ["have no destination", "active", { email: { enabled: false } }, "no destination"],
  ["work", "active", MAIL, undefined],
])("when notifications %s, the notice says so once or not at all", async (_title, activationState, health, words) => {
  const { ask, world, pulse } = await startHealthy(withAlert);
  world.alertSettings = { activationState };
  pulse.on(/notifications\/health/, (response) => json(response, health));
  expect((await ask("get_attention")).notice).toEqual(words && expect.stringContaining(words));
});

test.each([
  ["a logged delivery", ["*"], [{ success: true }], /^yes, last at /],
  [
    "a failed delivery",
    ["*"],
    [{ success: false, failureClass: "authentication" }],
    /^no: delivery failed \(authentication/,
  ],
  [
    "a delivery from an earlier firing",
    ["*"],
    [{ success: true, timestamp: new Date(0 + 1e12) }],
    /^no: .*no destination/,
  ],
  ["no destination", ["*"], [], /^no: .*no destination/],
  ["a token that cannot read the log", ["monitoring:read"], [{ success: true }], /^unknown: /],
])("an alert that Pulse has stamped as notified, with %s", async (_title, scopes, attempts, notified) => {
  const { ask, world, pulse } = await startHealthy(withAlert, { scopes });
  const alertIds = [`${world.find("busy").sourceId}::alert`];
  const entries = attempts.map((attempt) => ({ alertIds, timestamp: new Date(), ...attempt }));
  pulse.on(/delivery-diagnosis/, (response) => json(response, { status: "suppressed", lastNotified: new Date() }));
  pulse.on(/delivery-log/, (response) => json(response, { entries }));
  expect((await ask("get_resource", { resourceId: "busy" })).problems[0].notified).toMatch(notified);
});
