import { expect, test } from "vitest";
import { hasEffect } from "../../../src/fleet/checks/symptom.ts";
import { backedUp, copy, job, nightly, pbsCopy, task } from "../../support/backup-records.ts";
import { alertOn, problemsIn, symptomsIn } from "../../support/checks.ts";

test("Pulse's alert about an old backup joins the job that died, along with its guest", () => {
  const given = backedUp([nightly(8, 6, (age) => job(age, "storage 'nas' is not online")), nightly(7, 198)]);
  const alert = alertOn("web", "backup-age");
  expect(problemsIn({ ...given, alerts: [alert] })).toMatchObject([
    { topic: { check: "backup.job" }, alerts: [alert] },
  ]);
});

test("a store that goes without joins the failure of its job", () => {
  const given = backedUp([nightly(20, 6, (age) => task(age, "timed out")), nightly(30, 5), nightly(7, 486, pbsCopy)]);
  expect(problemsIn(given)).toMatchObject([
    { topic: { check: "backup.failed" }, symptoms: [{}, { rule: "oneStore" }] },
  ]);
});

test.each([
  ["a backup that only warned", [task(5, "WARNINGS: 1"), copy(5)], false],
  ["one store of two that goes without", [nightly(30, 5), nightly(7, 78, pbsCopy)], false],
  ["a missed night", nightly(7, 30), true],
  ["a failure", [task(5, "timed out")], true],
])("whether %s leaves its guest with no good copy", (_title, points, expected) => {
  expect(symptomsIn(backedUp(points)).map((symptom) => hasEffect(symptom, "no good copy"))).toContain(expected);
  expect(symptomsIn(backedUp(points)).some((symptom) => hasEffect(symptom, "no good copy"))).toBe(expected);
});
