import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { recurrences } from "../../../src/fleet/diagnosis/cause.ts";
import { told } from "../../support/fleet.ts";
import { spell, startLoaded } from "../../support/load.ts";

const eachDay = (from, to, high) => (hoursAgo) => spell(from, to, high)(hoursAgo % 24);
const highestOf =
  (...levels) =>
  (hoursAgo) =>
    Math.max(...levels.map((levelAt) => levelAt(hoursAgo)));
/** The guests one and two, on a node that runs out whenever either does. */
const startCrowded = (one, two) =>
  startLoaded({ one: { cpu: one }, two: { cpu: two }, node: { cpu: highestOf(one, two) } });

test("a guest that is busy for most of the week still runs out of its own cores", async () => {
  const { diagnose } = await startLoaded({ web: { cpu: highestOf(spell(168, 60, 100), spell(13, 2, 100)) } });
  expect(told(await diagnose())).toEqual(["own_limit web"]);
});

test("a guest that was pinned for 15 minutes is told so", async () => {
  const { diagnose } = await startLoaded({ web: { cpu: spell(5.27, 5.02, 96) } });
  expect(told(await diagnose())).toEqual(["own_limit web"]);
});

test("a short load that is unusual comes before long ones that come every day", async () => {
  const often = highestOf(...[4, 9, 14, 19].map((end) => eachDay(end + 2, end, 100)));
  const { diagnose } = await startCrowded(often, spell(2.4, 2, 100));
  expect(told(await diagnose()).slice(0, 2)).toEqual(["neighbour two", "neighbour one"]);
});

test("what happened today comes before a habit that did not", async () => {
  const habit = (hoursAgo) => (hoursAgo > 24 ? eachDay(12, 9, 100)(hoursAgo) : 5);
  const { diagnose } = await startLoaded({ web: { cpu: habit }, node: { cpu: spell(3.4, 3, 99) } });
  const { causes } = await diagnose();
  expect(causes).toMatchObject([{ kind: "host_load" }, { kind: "own_limit", recurs: expect.stringContaining("6 of") }]);
});

test("one guest's repeats do not crowd out another cause", async () => {
  const bursts = (hoursAgo) => (hoursAgo < 24 && hoursAgo % 3 > 2.5 ? 100 : 5);
  const { diagnose, world } = await startLoaded({ web: { cpu: bursts } });
  world.find("node").row.uptime = 23 * 3600;
  expect(told(await diagnose()).slice(0, 2)).toEqual(["own_limit web", "restart node"]);
});

const startingAt = (times) => times.map((from) => ({ from, to: from + HOUR }));

test.each([
  ["on four days", [0, DAY, 2 * DAY, 4 * DAY], 4],
  ["on three days", [0, DAY, 2 * DAY], undefined],
  ["at all hours", Array.from({ length: 28 }, (_, index) => index * 6 * HOUR), undefined],
])("whether something is daily if it happens %s", (_title, times, days) => {
  const all = startingAt(times);
  expect(recurrences(all[0], all)?.length).toBe(days);
});
