import { expect, test } from "vitest";
import { approvedRestart, start } from "../support/adapter.ts";
import { NOWHERE } from "../support/pulse.ts";

const loseAnswer = (response, { normally }) => normally(NOWHERE).then(() => response.destroy());

test("a restart that left the container down is an error, with the record", async () => {
  const session = await start();
  const actionId = await approvedRestart(session, "paperless");
  const outcome = { execution: "succeeded", verification: "failed" };
  expect(await session.call("execute_action", { actionId })).toMatchObject({
    isError: true,
    body: { error: "verification_failed", outcome, result: { success: true } },
  });
  expect((await session.call("get_action", { actionId })).structuredContent.outcome).toMatchObject(outcome);
  expect((await session.call("list_actions", { view: "settled" })).structuredContent.actions).toMatchObject([
    { id: actionId, outcome },
  ]);
});

test("a lost answer is looked up, and never sent again", async () => {
  const session = await start();
  const actionId = await approvedRestart(session);
  session.pulse.on(/execute$/, loseAnswer);
  for (const _ of [1, 2]) {
    expect((await session.call("execute_action", { actionId })).structuredContent.outcome.verification).toBe(
      "verified",
    );
  }
  expect(session.pulse.sent(/execute$/)).toHaveLength(1);
});

test("a lost answer that cannot be looked up is outcome_unknown", async () => {
  const session = await start();
  const actionId = await approvedRestart(session);
  session.world.tokens.forEach((_, token, tokens) => void tokens.set(token, ["actions:execute"]));
  session.pulse.on(/execute$/, loseAnswer);
  for (const _ of [1, 2])
    expect((await session.call("execute_action", { actionId })).body).toMatchObject({
      error: "outcome_unknown",
      actionId,
    });
  expect(session.pulse.sent(/execute$/)).toHaveLength(1);
});

test("an execution that starts just after its connection broke is not reported as unstarted", async () => {
  const session = await start();
  const actionId = await approvedRestart(session);
  session.pulse.on(/execute$/, (response, { normally }) => response.destroy() && setTimeout(normally, 200, NOWHERE));
  expect((await session.call("execute_action", { actionId })).body.outcome.execution).toBe("succeeded");
});

test("an id that is the name of another route gives no outcome", async () => {
  const { call } = await start();
  expect((await call("get_action", { actionId: "pending" })).body.error).toBe("unexpected_response");
});
