import { expect, test } from "vitest";
import type { Told } from "../../../src/fleet/kept/memory-file.ts";
import { newsSince } from "../../../src/report/news.ts";

/** What each run after the first says of its sight. A run is the names of what it could not check. */
function sightOver(...runs) {
  let told: Told | undefined;
  return runs
    .map((names, look) => {
      const judged = {
        judgement: { problems: [], accepted: {} },
        changes: { changeOf() {}, gone: [], removed: [], look },
      };
      const gaps = names.map((what) => ({ source: "readings", code: "missing", what }));
      const news = newsSince(told, { judged, gaps, failures: [], now: 0 });
      told = news.told;
      return news.hasLostSight ? "lost" : news.hasRegainedSight ? "regained" : "same";
    })
    .slice(1);
}

test("a standing gap that an outage hid is no news when the outage ends", () => {
  expect(sightOver(["zfs"], ["node"], ["node"], ["zfs"], ["zfs"])).toEqual(["lost", "same", "regained", "same"]);
});

test("a gap that returns while the outage lasts, or after it, is news", () => {
  expect(sightOver(["zfs"], ["node"], ["node", "zfs"])).toEqual(["lost", "lost"]);
  expect(sightOver(["zfs"], ["node"], [], ["disk"], ["zfs"])).toEqual(["lost", "regained", "lost", "lost"]);
});
