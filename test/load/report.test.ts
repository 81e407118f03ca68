import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { makeReport } from "../../src/report/report.ts";
import { reportText } from "../../src/views/report/text.ts";
import { guestOn, startHealthy } from "../support/healthy.ts";

test("on 15,000 resources and 4,900 alerts, the report examines every store and makes no request twice", async () => {
  const alert = { severity: "warning", message: "It is busy" };
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const { fleet, pulse } = await startHealthy((parent) => [
    ...many(4900, (index) => guestOn(parent, `busy-${index}`, 1000 + index, { alert })),
    ...many(9400, (index) => demoResource(`app-${index}`, "app-container", "docker", { parent })),
    ...many(700, (index) =>
      demoResource(`store-${index}`, "storage", "dir", { parent, usage: { disk: 40 }, growth: 0 }),
    ),
  ]);
  const now = Date.now();
  const waits = [];
  const request = { now, from: now - 86_400_000, showLocalOnly: false, onWait: (seconds) => waits.push(seconds) };
  const { json, toRead } = await makeReport(fleet, request);

  expect([json.problems.total, json.storage.counts]).toEqual([4900, { not_growing: 701 }]);
  expect(waits.length).toBeGreaterThan(0);
  expect(reportText(toRead, false)).toContain("4800 more are not shown");
  const lines = pulse.requests.map(({ line }) => line);
  expect(new Set(lines).size).toBe(lines.length);
}, 360_000);
