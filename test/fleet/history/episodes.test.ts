import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/time.ts";
import { startFleet } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

const midnight = Math.floor(Date.now() / DAY) * DAY;
const nightly = (minutes, rest = {}) =>
  minutes.map((length, night) => ({ start: midnight - (night + 1) * DAY + 3 * HOUR, minutes: length, ...rest }));

/** The items of a week in which these alerts fired. One with no `minutes` is still open. */
async function weekWith(firings) {
  const { ask, pulse, world } = await startFleet();
  const rows = firings.map(({ name = "wiki", type = "cpu", start, minutes, ...rest }) => ({
    id: `${world.find(name).sourceId}::${type}`,
    resourceId: world.find(name).sourceId,
    type,
    level: "warning",
    value: 95,
    threshold: 80,
    startTime: new Date(start),
    operationalRecord: minutes
      ? { state: "resolved", resolvedAt: new Date(start + minutes * MINUTE) }
      : { state: "open" },
    ...rest,
  }));
  pulse.on(/alerts\/history/, (response) => json(response, rows));
  return (await ask("get_history", { since: "7d" })).items.filter(({ what }) => what === "alert");
}

test("a brief nightly alert is noise, with the grace period that would have stopped it", async () => {
  expect(await weekWith(nightly([6, 5, 6, 8, 6]))).toMatchObject([
    { episodes: 5, usualLength: "6m", timeOfDay: "03:00 UTC", value: 95, threshold: 80, graceMinutes: 9, noise: true },
  ]);
});

test("one long episode among brief ones is no noise, and the grace period lets it through", async () => {
  const [item] = await weekWith(nightly([6, 6, 130, 6]));
  expect(item).toMatchObject({ lasted: "2h10m", graceMinutes: 7, advice: expect.stringContaining("3 of 4") });
  expect(item.noise).toBeUndefined();
});

test.each([
  ["an outage", { type: "powered-off", value: 0, threshold: 0 }],
  ["memory that runs full", { type: "memory", value: 99.5 }],
])("%s is never noise, however brief", async (_, rest) => {
  const [item] = await weekWith(nightly([3, 3, 3, 3], rest));
  expect([item.episodes, item.noise]).toEqual([4, undefined]);
});

test("an alert that is open now is not called noise", async () => {
  const rest = { name: "nextcloud" };
  const [item] = await weekWith([...nightly([6, 6, 6], rest), { ...rest, start: Date.now() - 40 * MINUTE }]);
  expect([item.episodes, item.lasted, item.usualLength, item.noise]).toEqual([4, "40m", "6m", undefined]);
});

test("a time of day holds across midnight", async () => {
  const firings = [-4, 6, -2].map((offset, day) => ({
    start: midnight - (day + 1) * DAY + offset * MINUTE,
    minutes: 5,
  }));
  expect((await weekWith(firings))[0].timeOfDay).toBe("23:58 UTC");
});

test("episodes at all hours have no time of day", async () => {
  const firings = [1, 2, 3, 4].map((day) => ({ start: midnight - day * (DAY + 5 * HOUR), minutes: 5 }));
  const [item] = await weekWith(firings);
  expect([item.episodes, item.timeOfDay]).toEqual([4, undefined]);
});

test("a warning that lasted comes before critical noise", async () => {
  const real = { name: "pihole", start: midnight - 5 * DAY, minutes: 50 };
  const items = await weekWith([...nightly([6, 6, 6], { level: "critical" }), real]);
  expect(items.map(({ resource, lasted }) => `${resource.name} ${lasted}`)).toEqual(["pihole 50m", "wiki 6m"]);
});

test("the episodes of a local-only resource are withheld", async () => {
  const [item] = await weekWith(nightly([6, 6, 6], { name: "mail-gateway" }));
  expect(Object.keys(item).sort().join()).toBe("began,ended,flaps,notice,resource,severity,state,what");
});
