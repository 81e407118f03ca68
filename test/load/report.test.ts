import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { fillWorld } from "../../scripts/bench/fleet.mjs";
import { makeReport } from "../../src/report/report.ts";
import { startFleet, uncheckedIn } from "../support/fleet.ts";

test("on 15,000 resources, the report waits for its requests, examines all that can fill, and asks nothing twice", async () => {
  const { fleet, pulse, world, clock } = await startFleet();
  fillWorld(world, 15_000);
  // A wait for the next minute's requests ends as soon as those that are under way have been answered.
  clock.sleep = async (ms) => {
    const end = clock.monotonic() + ms;
    await sleep(1000);
    clock.skipped += Math.max(0, end - clock.monotonic());
  };
  const now = Date.now();
  const waits = [];
  const request = { now, from: now - 86_400_000, showLocalOnly: false, onWait: (seconds) => waits.push(seconds) };
  const { json } = await makeReport(fleet, request);

  expect([json.storage.counts.not_examined, uncheckedIn(json)]).toEqual([
    undefined,
    expect.not.stringMatching(/growth/),
  ]);
  expect(waits.length).toBeGreaterThan(0);
  const lines = pulse.requests.map(({ line }) => line);
  expect(lines.filter((line, index) => lines.indexOf(line) < index)).toEqual([]);
}, 360_000);
