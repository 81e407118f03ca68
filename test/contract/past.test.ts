// What get_history and get_metrics say of the week that was recorded from a real Pulse.
import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/base/time.ts";
import { connectFleet, names } from "../support/fleet.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

const office = async () => connectFleet((await startReplay("office")).url);

describe.skipIf(!hasRecordings)("the office's week", () => {
  test("question 46: search's alert is noise, and those of pve1, build-runner and invoice-ocr are real", async () => {
    const answer = await (await office()).ask("get_history", { since: "7d" });
    const alerts = answer.items.filter(({ what }) => what === "alert");
    expect(alerts.at(-1)).toMatchObject({
      resource: { name: "search" },
      episodes: 7,
      usualLength: "6m",
      timeOfDay: expect.stringMatching(/^\d\d:\d\d UTC$/),
      value: 95.3,
      threshold: 80,
      graceMinutes: 7,
      noise: true,
    });
    expect(new Set(names(alerts.filter(({ noise }) => !noise)))).toEqual(
      new Set(["pve1", "build-runner", "invoice-ocr"]),
    );
    expect(alerts.find(({ resource }) => resource.name === "pve1").lasted).toBe("50m");
    expect(JSON.stringify(answer).length).toBeLessThan(6000);
  });

  test("question 41: crm's metrics at the time of its node's alert show the node saturated", async () => {
    const { ask } = await office();
    const { began, ended } = (await ask("get_history")).items.find(({ resource }) => resource.name === "pve1");
    const at = new Date(Date.parse(began) + 25 * MINUTE).toISOString();
    const answer = await ask("get_metrics", { resourceId: "crm", at });
    const { peak, peakAt } = answer.parent.metrics.cpu;
    expect([peak > 95, peakAt > began, peakAt < ended]).toEqual([true, true, true]);
    expect(Date.parse(answer.period.to) - Date.parse(answer.period.from)).toBe(2 * HOUR);
    expect(JSON.stringify(answer).length).toBeLessThan(6000);
  });

  test.each([
    ["wiki", "memory", "24h", "rising"],
    ["wiki", "memory", "7d", "rising"],
    ["crm", "cpu", "7d", "daily_cycle"],
    ["cctv", "cpu", "7d", "flat"],
  ])("%s's %s over %s is %s", async (resourceId, metric, range, trend) => {
    const { metrics } = await (await office()).ask("get_metrics", { resourceId, range });
    expect(metrics[metric].trend).toBe(trend);
  });
});
