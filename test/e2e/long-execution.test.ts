import { expect, test } from "vitest";
import { approvedRestart, start } from "../support/adapter.ts";

// In a file of its own, so that the other tests run during its 50 seconds.
test("a long execution sends progress, blocks no write, outlasts --timeout, and returns running", async () => {
  const session = await start(["--timeout", "5"]);
  const { pulse, call } = session;
  const actionId = await approvedRestart(session);
  const held = [];
  pulse.on(/execute$/, (_response, { normally }) => held.push(normally));
  const progress = [];
  const execution = call(
    "execute_action",
    { actionId },
    { onprogress: (step) => progress.push(step), timeout: 80_000 },
  );
  expect((await call("acknowledge_finding", { finding_id: "finding-1" })).body.success).toBe(true);

  const { structuredContent } = await execution;
  expect(structuredContent).toMatchObject({
    actionId,
    outcome: { execution: "running", summary: expect.stringContaining("get_action") },
  });
  expect(progress.length).toBeGreaterThan(2);
  const repeat = call("execute_action", { actionId });
  await call("acknowledge_finding", { finding_id: "finding-2" });
  await held[0]();
  expect((await repeat).body.outcome.verification).toBe("verified");
  expect(held).toHaveLength(1);
});
