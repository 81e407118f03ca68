import fc from "fast-check";
import { expect, test } from "vitest";
import { outcomeOf } from "../../src/pulse/actions/outcome.ts";

test("an outcome is verified only if something says so, and nothing says otherwise", () => {
  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const evidence = fc.tuple(
    maybe("completed", "completed", "failed", "executing", "new"),
    maybe(true, true, false),
    maybe("succeeded", "succeeded", "failed", "inconclusive"),
    maybe("verified", "verified", "failed", "unverified", "unknown"),
    maybe("confirmed", "confirmed", "contradicted", "inconclusive", "new"),
  );
  fc.assert(
    fc.property(evidence, ([state, success, run, verdict, check]) => {
      const actionResultV2 = { execution: { status: run }, verification: { status: check } };
      const { verification } = outcomeOf({
        state,
        result: { success, actionResultV2 },
        verificationOutcome: { status: verdict },
      });
      const ran = state === "completed" && success !== false && (run ? run === "succeeded" : success === true);
      const checks = [verdict, check].filter(Boolean);
      expect(verification === "verified").toBe(
        ran && checks.length > 0 && checks.every((each) => each === "verified" || each === "confirmed"),
      );
      expect(verification === "failed").toBe(verdict === "failed" || check === "contradicted");
    }),
    { numRuns: 2000 },
  );
});

test.each([[null], [""], [7], [{}]])("an execution whose status is %j is not taken for a success", (status) => {
  const result = { success: true, actionResultV2: { execution: { status } } };
  expect(outcomeOf({ state: "completed", result }).execution).toBe("unknown");
});

test.each([
  ["in its result", { result: { success: true, verification: { ran: false, success: true } } }],
  [
    "at its top",
    { verification: { ran: false }, result: { success: true, verification: { ran: true, success: true } } },
  ],
  ["as an event", { success: true, verification: { ran: false } }],
])("a record that says verified, but %s that no check ran, is unverified", (_where, evidence) => {
  expect(outcomeOf({ state: "completed", verificationOutcome: { status: "verified" }, ...evidence })).toMatchObject({
    execution: "succeeded",
    verification: "unverified",
    summary: expect.stringContaining("nothing confirms"),
  });
});

test.each([
  ["succeeded", "was rolled back"],
  ["failed", "so did its rollback"],
])("an update whose rollback has %s is a failure, and says so", (status, words) => {
  const actionResultV2 = { execution: { status: "inconclusive" }, compensation: { status } };
  expect(outcomeOf({ state: "failed", result: { actionResultV2 } })).toMatchObject({
    execution: "failed",
    summary: expect.stringContaining(words),
  });
});
