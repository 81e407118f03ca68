// After 6.9, Pulse's manifest has list_actions, get_action and refresh_action.
import { expect, test } from "vitest";
import { planRestart, start, YES } from "../../support/adapter.ts";

const generation = "6.9";

test("a token that may only plan reads its own actions, and is told that there may be others", async () => {
  const session = await start([], { generation, scopes: ["monitoring:read", "actions:plan"] });
  const { actionId } = await planRestart(session);
  expect((await session.call("get_action", { actionId })).body.outcome.execution).toBe("not_started");
  expect((await session.call("list_actions", { brief: true })).body).toMatchObject({
    actions: [{ id: actionId, outcome: { execution: "not_started" } }],
    notice: expect.stringContaining("planned itself"),
  });
});

test("a token that may only approve still reads actions", async () => {
  const { call } = await start([], { generation, scopes: ["actions:approve"] });
  expect((await call("list_actions")).body).toEqual({ view: "pending", actions: [], count: 0, readOnly: false });
});

test.each([
  ["6.3", "invalid_arguments", []],
  ["6.9", undefined, ["GET /api/actions?view=all&limit=20"]],
])("on Pulse %s, the view all ends in the error %s", async (generation, error, sent) => {
  const { pulse, call } = await start([], { generation });
  expect((await call("list_actions", { view: "all" })).body.error).toBe(error);
  expect(pulse.sent(/actions/).map(({ line }) => line)).toEqual(sent);
});

test("an argument that Pulse adds to list_actions reaches it", async () => {
  const prepare = ({ world }) => {
    const { inputSchema } = world.manifest.capabilities.find(({ name }) => name === "list_actions");
    inputSchema.properties.resourceId = { type: "string" };
  };
  const { pulse, call } = await start([], { generation, prepare });
  await call("list_actions", { resourceId: "vm-1", brief: true });
  expect(pulse.sent(/actions/)[0].line).toBe("GET /api/actions?view=pending&limit=20&resourceId=vm-1");
});

test("refresh_action only plans, so the user is first asked when the new plan is approved", async () => {
  const session = await start([], { generation, answer: () => YES });
  const { actionId, planHash } = await planRestart(session);
  session.world.actions.get(actionId).state = "expired";
  const { body } = await session.call("refresh_action", { actionId, planHash });
  expect([body.resource.name, session.adapter.questions]).toEqual(["jellyfin", []]);
  expect((await session.call("decide_action", { actionId: body.actionId, outcome: "approved" })).body.state).toBe(
    "approved",
  );
  expect(session.adapter.questions).toEqual([expect.stringContaining("restart jellyfin?")]);
});
