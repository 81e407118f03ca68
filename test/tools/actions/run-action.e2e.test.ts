import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { approvedRestart, start, startWithTime, YES } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { json, NOWHERE, onBothGenerations } from "../../support/pulse.ts";

const restart = (call, resourceId = "jellyfin", rest = {}) =>
  call("run_action", { resourceId, capabilityName: "restart", reason: "it hangs", ...rest });
const stages = (pulse) => pulse.writes().map(({ line }) => line.split("/").at(-1));

onBothGenerations(() => {
  test("one call and one yes plan, approve and execute one plan, in under 1 KB and one audit line", async () => {
    const path = scratchFile("");
    const { pulse, world, adapter, call } = await start(["--audit-log", path], { answer: () => YES });
    const { body, text } = await restart(call, "Jellyfin", { params: {} });
    const [action] = world.actions.values();
    expect(body).toMatchObject({ actionId: action.id, outcome: { execution: "succeeded", verification: "verified" } });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1024);
    expect(adapter.questions).toEqual([expect.stringMatching(/^Approve and run: restart jellyfin\?\n/)]);
    expect(stages(pulse)).toEqual(["plan", "decision", "execute"]);
    expect(pulse.writes().map(({ body }) => body.planHash)).toEqual([
      undefined,
      action.plan.planHash,
      action.plan.planHash,
    ]);
    expect(JSON.parse(readFileSync(path, "utf8"))).toMatchObject({
      tool: "run_action",
      consent: "confirmed",
      result: "ok",
      actionId: action.id,
      outcome: body.outcome,
    });

    expect(await restart(call, "paperless")).toMatchObject({
      isError: true,
      body: { error: "verification_failed", actionId: expect.any(String) },
    });
    expect((await restart(call)).body.actionId).not.toBe(action.id);
    const brief = await call("list_actions", { view: "settled", brief: true });
    expect(brief.body.actions[2]).toMatchObject({
      id: action.id,
      capabilityName: "restart",
      resource: { name: "jellyfin" },
      outcome: body.outcome,
    });
    expect(brief.text.length).toBeLessThan(1800);
  });
});

test.each([
  ["a no", [], () => ({ action: "decline" })],
  ["--confirm require with nobody to ask", ["--confirm", "require"], undefined],
])("%s leaves a rejected plan behind", async (_name, flags, answer) => {
  const { pulse, world, call } = await start(flags, { answer });
  const { body } = await restart(call);
  expect(body).toMatchObject({ error: "not_confirmed", state: "rejected" });
  expect([world.actions.get(body.actionId).state, stages(pulse)]).toEqual(["rejected", ["plan", "decision"]]);
});

test("it stops at the stage that fails, and says what can be done", async () => {
  const { pulse, call } = await start();
  expect((await restart(call, "jellyfin", { capabilityName: "explode" })).body).toEqual({
    error: "capability_not_found",
    message: expect.stringContaining("It has restart."),
    stage: "plan",
    resource: { id: pulse.idOf("jellyfin"), name: "jellyfin" },
  });
  pulse.requests.length = 0;
  expect((await restart(call, "jelly")).body).toMatchObject({
    error: "resource_not_found",
    candidates: [{ name: "jellyfin" }],
  });
  expect(stages(pulse)).toEqual([]);

  const undo = pulse.on(/plan$/, (response) =>
    json(response, { actionId: "act_1", allowed: false, message: "Dry run only." }),
  );
  expect((await restart(call)).body).toMatchObject({ error: "action_not_run", stage: "plan", actionId: "act_1" });
  undo();

  const refusals = [
    [(response) => json(response, { actionId: "a", state: "pending_approval" }), "approval_required"],
    [
      (response) => json(response, { error: "action_separation_required", message: "Not you." }, 403),
      "action_separation_required",
    ],
    [(response) => response.destroy(), "outcome_unknown"],
  ];
  for (const [handler, error] of refusals) {
    pulse.on(/decision/, handler);
    expect((await restart(call)).body).toMatchObject({
      error,
      stage: "approve",
      actionId: expect.stringMatching(/^act_/),
    });
  }
  expect(stages(pulse)).not.toContain("execute");
});

test("a plan that needs no approval still needs the user's yes", async () => {
  const { pulse, world, adapter, call } = await start([], { answer: () => YES });
  pulse.on(/plan$/, async (response, { normally }) => {
    await normally(NOWHERE);
    const [action] = world.actions.values();
    action.state = "approved";
    json(response, { ...action.plan, requiresApproval: false });
  });
  expect((await restart(call)).body.outcome.verification).toBe("verified");
  expect([adapter.questions.length, stages(pulse)]).toEqual([1, ["plan", "execute"]]);
});

test.each([
  ["a client that is asked", () => YES],
  ["one that is not", undefined],
])("calls made together by %s run the action once", async (_name, answer) => {
  const { pulse, world, call } = await start([], { answer });
  const results = await Promise.all([
    restart(call),
    restart(call, pulse.idOf("jellyfin"), { reason: "other words", capabilityName: "restart", params: {} }),
  ]);
  expect(results[1].body).toMatchObject({
    actionId: results[0].body.actionId,
    notice: expect.stringContaining("not run again"),
  });
  expect(pulse.sent(/execute$/)).toHaveLength(1);
  expect([...world.actions.values()].filter(({ state }) => state !== "rejected")).toHaveLength(1);
});

test("calling again while the outcome is unknown stays with one action, until Pulse shows it", async () => {
  const { pulse, call, time } = await startWithTime();
  const held = [];
  const undo = pulse.on(/execute$/, (response, { normally }) => held.push(normally) && response.writeHead(503).end());
  const results = [];
  for (const _ of [1, 2]) results.push((await time.during(restart(call))).body);
  expect(results).toMatchObject([0, 1].map(() => ({ error: "outcome_unknown", actionId: results[0].actionId })));
  await held[0](NOWHERE);
  undo();
  expect((await restart(call)).body).toMatchObject({
    actionId: results[0].actionId,
    outcome: { verification: "verified" },
  });
  expect(stages(pulse)).toEqual(["plan", "decision", "execute", "execute"]);
});

test("a running action is not run again under another name or by another tool, until its end has been seen", async () => {
  const session = await start();
  const { pulse, call } = session;
  const actionId = await approvedRestart(session);
  const undo = pulse.on(/execute$/, (response) => json(response, { actionId, state: "executing" }));
  session.world.actions.get(actionId).state = "executing";
  const results = [
    await call("execute_action", { actionId }),
    await call("execute_action", { actionId }),
    await restart(call, "jellyfin", { capabilityName: "Reboot" }),
  ];
  expect(results.map(({ body }) => [body.actionId, body.outcome.execution])).toEqual(
    Array(3).fill([actionId, "running"]),
  );
  expect(pulse.sent(/execute$/)).toHaveLength(1);

  undo();
  Object.assign(session.world.actions.get(actionId), { state: "completed", result: { success: true } });
  await call("get_action", { actionId });
  expect((await restart(call)).body).toMatchObject({
    actionId: expect.not.stringContaining(actionId),
    outcome: { verification: "verified" },
  });
});

test("it is listed only where all three stages are", async () => {
  const prepare = ({ world }) => world.manifest.surfaceToolContracts[0].toolNames.pop();
  const sessions = await Promise.all([
    start([], { prepare }),
    start([], { scopes: ["actions:plan", "actions:execute"] }),
  ]);
  for (const { adapter } of sessions) expect(await adapter.names()).not.toContain("run_action");
});
