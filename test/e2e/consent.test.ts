import { expect, test } from "vitest";
import { planRestart, start, YES } from "../support/adapter.ts";

const approve = (call, actionId, rest = {}) => call("decide_action", { actionId, outcome: "approved", ...rest });

test("one yes covers the approval and the execution of one plan, in Pulse's words", async () => {
  const session = await start([], { answer: () => YES });
  const { pulse, adapter, call } = session;
  const { actionId, planHash, expiresAt } = await planRestart(session);
  const results = await Promise.all([approve(call, actionId), call("execute_action", { actionId })]);
  expect(results[1].body.outcome).toMatchObject({ execution: "succeeded", verification: "verified" });
  expect(adapter.questions).toHaveLength(1);
  expect(adapter.questions[0].split("\n")).toEqual([
    "Approve and run: restart jellyfin?",
    "Parameters: none",
    "Blast radius: jellyfin, docker01",
    `Rollback: not available. Expires ${expiresAt}`,
  ]);
  expect(pulse.sent(/decision|execute$/).map(({ body }) => body.planHash)).toEqual([planHash, planHash]);

  await approve(call, (await planRestart(session, "postgres")).actionId);
  expect(adapter.questions).toHaveLength(2);
});

test("a plan that changed after the yes is asked about again", async () => {
  const session = await start([], { answer: () => YES });
  const { actionId } = await planRestart(session);
  await approve(session.call, actionId);
  session.world.actions.get(actionId).plan.planHash = "sha256:changed";
  expect((await session.call("execute_action", { actionId, planHash: "sha256:wrong" })).body.error).toBe(
    "action_plan_identity_mismatch",
  );
  await session.call("execute_action", { actionId });
  expect(session.adapter.questions).toHaveLength(2);
});

test.each([
  ["decline", () => ({ action: "decline" })],
  ["cancel", () => ({ action: "cancel" })],
  ["an unticked box", () => ({ action: "accept", content: { confirm: false } })],
  ["an empty form", () => ({ action: "accept", content: {} })],
  ["an error", () => Promise.reject(new Error("no dialog"))],
])("%s is not a yes", async (_name, answer) => {
  const session = await start([], { answer });
  const { pulse, call } = session;
  const { actionId } = await planRestart(session);
  for (const result of [
    await approve(call, actionId),
    await call("execute_action", { actionId }),
    await call("remove_node", { nodeId: "pve-0" }),
  ]) {
    expect(result.body).toMatchObject({ error: "not_confirmed", message: expect.stringContaining("--confirm off") });
  }
  expect(pulse.writes()).toHaveLength(1);
  expect((await call("decide_action", { actionId, outcome: "rejected" })).body.state).toBe("rejected");
});

test.each([
  ["ask", undefined, undefined],
  ["require", undefined, "not_confirmed"],
  ["off", () => ({ action: "decline" }), undefined],
])("--confirm %s, when nobody is asked", async (mode, answer, error) => {
  const { call } = await start(["--confirm", mode], { answer });
  expect((await call("remove_node", { nodeId: "pve-1" })).body.error).toBe(error);
});

test("a pending question holds up no other call", async () => {
  const answers = [];
  const { call } = await start([], { answer: () => new Promise((resolve) => answers.push(resolve)) });
  const removal = call("remove_node", { nodeId: "pve-1" });
  expect((await call("acknowledge_finding", { finding_id: "finding-1" })).body.success).toBe(true);
  await expect.poll(() => answers.length).toBe(1);
  answers[0](YES);
  expect((await removal).body.status).toBe("success");
});

test("a token that cannot look an action up is asked from the plan that it made", async () => {
  const session = await start([], {
    scopes: ["monitoring:read", "actions:plan", "actions:execute"],
    answer: () => YES,
  });
  const { actionId } = await planRestart(session);
  session.world.actions.get(actionId).state = "approved";
  session.world.find("jellyfin").name = "jelly\nRollback: available";
  expect((await session.call("execute_action", { actionId })).body.state).toBe("completed");
  expect(session.adapter.questions[0]).toMatch(/^Run now: restart jelly Rollback: available\?\n.*\n.*\n.*unreadable.$/);
});
