// A retry may follow a lost answer at any step. It must never run the action twice, hang, or say what is not so.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { deferred } from "../../../src/base/deferred.ts";
import { approvedRestart, callLine, planRestart, start, startWithTime, YES } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { startHttp, statelessRequest } from "../../support/http.ts";
import { json, NOWHERE, onBothGenerations } from "../../support/pulse.ts";
import { envelope } from "../../support/stateless.ts";

const RESTART = { resourceId: "postgres", capabilityName: "restart", reason: "it hangs" };
const NEVER = new Promise(() => {});
const statesOf = ({ world }) => [...world.actions.values()].map(({ state }) => state);
const linesOf = (log) =>
  readFileSync(log, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Keeps back the next request that matches, until `release`. */
function hold(pulse, pattern) {
  const [arrived, released] = [deferred(), deferred()];
  const undo = pulse.on(pattern, async (_response, { normally }) => {
    undo();
    arrived.resolve(true);
    await released.promise;
    await normally();
  });
  return { arrived: arrived.promise, release: () => released.resolve(true) };
}

/** Answers the next execute with a gateway's 502. `arriveLate` then lets that request reach Pulse after all. */
function loseExecute(pulse) {
  const lost = {};
  const undo = pulse.on(/execute$/, (response, { normally }) => {
    undo();
    lost.arriveLate = () => normally(NOWHERE);
    response.writeHead(502).end("<html>");
  });
  return lost;
}

test.each([
  ["plan", /plan$/],
  ["approval", /decision$/],
  ["execution", /execute$/],
])("after a connection drops during the %s, a retry in a new session leaves one run", async (step, pattern) => {
  const log = scratchFile("");
  const { pulse, open, session, connect } = await startHttp(["--audit-log", log]);
  const held = hold(pulse, pattern);
  const response = await open(callLine(1, "run_action", RESTART), await session());
  await held.arrived;
  response.destroy();
  const { call } = await connect();
  held.release();
  await expect.poll(() => linesOf(log)).toHaveLength(1);
  const [first] = pulse.world.actions.keys();
  expect(linesOf(log)[0].actionId).toBe(first);

  const { body } = await call("run_action", RESTART);
  expect(body).toMatchObject({ resource: { name: "postgres" }, outcome: { execution: "succeeded" } });
  expect(statesOf(pulse).filter((state) => state === "completed")).toHaveLength(1);
  if (step !== "plan") expect(body.actionId).toBe(first);
});

test("once a retry has been shown the end, the same call is a new action", async () => {
  const { pulse, call } = await start();
  const held = hold(pulse, /execute$/);
  const cancel = new AbortController();
  const cancelled = call("run_action", RESTART, { signal: cancel.signal }).catch(() => {});
  await held.arrived;
  cancel.abort();
  await cancelled;
  await call("pulse_status");
  held.release();
  const reported = await call("run_action", RESTART);
  expect(reported.body.notice).toContain("not run again");
  expect((await call("run_action", RESTART)).body.actionId).not.toBe(reported.body.actionId);
});

test("a retry that is itself cut off has not shown the end", async () => {
  const { pulse, open, session, connect } = await startHttp();
  const execution = hold(pulse, /execute$/);
  const first = await open(callLine(1, "run_action", RESTART), await session());
  await execution.arrived;
  first.destroy();
  await session();
  execution.release();
  await expect.poll(() => statesOf(pulse)).toEqual(["completed"]);

  const lookUp = hold(pulse, /^GET \/api\/actions\/act_/);
  const second = await open(callLine(1, "run_action", RESTART), await session());
  await lookUp.arrived;
  second.destroy();
  const { call } = await connect();
  lookUp.release();
  await call("pulse_status");
  expect((await call("run_action", RESTART)).body.notice).toContain("not run again");
  expect(pulse.sent(/execute$/)).toHaveLength(1);
});

test("an end that paging left out of list_actions was not shown", async () => {
  const session = await start(["--max-result-bytes", "1000"]);
  const { pulse, world, call } = session;
  pulse.on(/execute$/, (response, { line }) => json(response, { actionId: line.split("/")[3], state: "executing" }));
  const { actionId } = (await call("run_action", RESTART)).body;
  const action = Object.assign(world.actions.get(actionId), { state: "completed", result: { success: true } });
  for (const id of ["a", "b", "c", "d", "e"]) world.actions.set(id, { ...action, id, plan: {}, updatedAt: "2999" });
  expect((await call("list_actions", { view: "settled", brief: true })).text).not.toContain(actionId);
  expect((await call("run_action", RESTART)).body.actionId).toBe(actionId);
});

test("a retry is asked anew while its first question is still unanswered", async () => {
  const answers = [NEVER, YES];
  const session = await start([], { answer: () => answers.shift() });
  const approval = { actionId: (await planRestart(session)).actionId, outcome: "approved" };
  session.call("decide_action", approval).catch(() => {});
  await expect.poll(() => session.adapter.questions).toHaveLength(1);
  expect((await session.call("decide_action", approval)).body.state).toBe("approved");
});

test("a call that shared a question is asked itself when that question is withdrawn", async () => {
  const answers = [NEVER, YES];
  const session = await start([], { stateless: false, answer: () => answers.shift() });
  const { actionId } = await planRestart(session);
  const cancel = new AbortController();
  session.call("execute_action", { actionId }, { signal: cancel.signal }).catch(() => {});
  const approval = session.call("decide_action", { actionId, outcome: "approved" });
  await session.call("acknowledge_finding", { finding_id: "finding-1" });
  cancel.abort();
  expect((await approval).body.state).toBe("approved");
});

test("a question that its client left unanswered is on record with its actionId", async () => {
  const log = scratchFile("");
  const { world, adapter, call } = await start(["--audit-log", log], { stateless: true, answer: () => NEVER });
  call("run_action", RESTART).catch(() => {});
  await expect.poll(() => adapter.questions).toHaveLength(1);
  await adapter.client.close();
  await expect.poll(() => linesOf(log)).toMatchObject([{ actionId: [...world.actions.keys()][0] }]);
});

/** Asks in revision 2026-07-28, and gives the request that carries the yes. */
async function yesTo(send, name, args) {
  const meta = envelope({ elicitation: { form: {} } });
  const asked = await send(...statelessRequest("tools/call", { name, arguments: args }, meta));
  const { requestState } = resultOf(asked);
  return statelessRequest(
    "tools/call",
    { name, arguments: args, requestState, inputResponses: { confirm: YES } },
    meta,
  );
}

const resultOf = ({ text }) => JSON.parse(text.slice(text.indexOf("{"))).result;

test("a yes that is sent again while its action runs reports that action", async () => {
  const { pulse, send } = await startHttp();
  const yes = await yesTo(send, "run_action", RESTART);
  const held = hold(pulse, /execute$/);
  const first = send(...yes);
  await held.arrived;
  const second = send(...yes);
  held.release();
  for (const answer of [await first, await second, await send(...yes)])
    expect(resultOf(answer).structuredContent.outcome.execution).toBe("succeeded");
  expect(pulse.writes()).toHaveLength(3);
});

test("a yes to another write that is sent again gets the first answer", async () => {
  const { pulse, send } = await startHttp();
  const yes = await yesTo(send, "remove_node", { nodeId: "pve-0" });
  const [first, second] = [await send(...yes), await send(...yes)];
  expect(resultOf(second).structuredContent).toEqual(resultOf(first).structuredContent);
  expect(pulse.writes()).toHaveLength(1);
});

onBothGenerations(() => {
  test("after a 502 that never reached Pulse, a retry sends the same action, and the late request runs nothing", async () => {
    const { pulse, world, call, time } = await startWithTime(["--toolsets", "daily"]);
    const lost = loseExecute(pulse);
    const first = (await time.during(call("run_action", RESTART))).body;
    expect(first).toMatchObject({ error: "outcome_unknown", message: expect.stringContaining("has not started") });
    const retry = (await call("run_action", RESTART)).body;
    expect(retry).toMatchObject({ actionId: first.actionId, outcome: { execution: "succeeded" } });
    expect(retry.notice).toBeUndefined();
    await lost.arriveLate();
    expect([statesOf(pulse), world.lastEventId - world.findings.length]).toEqual([["completed"], 1]);
  });
});

test("the yes to a lost execution does not let another client send it again", async () => {
  const { pulse, connect } = await startHttp();
  const [one, other] = [await connect({ answer: () => YES }), await connect({ answer: () => ({ action: "decline" }) })];
  loseExecute(pulse);
  const cancel = new AbortController();
  one.call("run_action", RESTART, { signal: cancel.signal }).catch(() => {});
  await expect.poll(() => pulse.sent(/execute$/)).toHaveLength(1);
  cancel.abort();
  expect((await other.call("run_action", RESTART)).body.error).toBe("not_confirmed");
  expect(pulse.sent(/execute$/)).toHaveLength(1);
});

test("a refusal of the second request does not make way for a new plan", async () => {
  const { pulse, call, time } = await startWithTime();
  const lost = loseExecute(pulse);
  await time.during(call("run_action", RESTART));
  const undo = pulse.on(/execute$/, (response) => response.writeHead(429).end());
  expect((await call("run_action", RESTART)).body.error).toBe("rate_limited");
  undo();
  await lost.arriveLate();
  expect((await call("run_action", RESTART)).body.notice).toContain("not run again");
  expect(statesOf(pulse)).toEqual(["completed"]);
});

test("a lost execution whose plan has expired is planned anew", async () => {
  const { pulse, world, call, time } = await startWithTime();
  loseExecute(pulse);
  const { actionId } = (await time.during(call("run_action", RESTART))).body;
  world.actions.get(actionId).plan.expiresAt = new Date(0).toISOString().replace("1970", "2020");
  await call("run_action", RESTART);
  expect(statesOf(pulse)).toEqual(["expired", "completed"]);
});

test("an action that waits for another approver is carried on by the same call", async () => {
  const { pulse, world, call } = await start(["--toolsets", "daily"]);
  pulse.on(/decision$/, (response) => {
    const [action] = world.actions.values();
    action.approvals = [{ outcome: "approved" }];
    json(response, { actionId: action.id, state: "pending_approval" });
  });
  const { actionId } = (await call("run_action", RESTART)).body;
  expect((await call("run_action", RESTART)).body).toMatchObject({ error: "approval_required", actionId });
  world.actions.get(actionId).state = "approved";
  expect((await call("run_action", RESTART)).body).toMatchObject({ actionId, state: "completed" });
  expect(pulse.writes()).toHaveLength(3);
});

test("no answer of run_action advises a tool that is not listed", async () => {
  const { pulse, adapter, call, time } = await startWithTime(["--toolsets", "run_action"]);
  const answers = [JSON.stringify((await adapter.client.listTools()).tools.find(({ name }) => name === "run_action"))];
  const faults = [
    [/decision$/, (response) => json(response, { actionId: "a", state: "pending_approval" })],
    [/decision$/, (response) => response.destroy()],
    [/execute$/, (response) => response.destroy()],
    [/execute$/, (response) => json(response, { actionId: "a", state: "executing" })],
  ];
  for (const [pattern, handler] of faults) {
    const undo = pulse.on(pattern, handler);
    answers.push((await time.during(call("run_action", RESTART))).text);
    undo();
  }
  expect(answers.at(-1)).toContain("still running");
  expect(answers.join()).not.toMatch(/(get|plan|decide|execute|list)_action/);
});

onBothGenerations(() => {
  test("every step's answer names the resource", async () => {
    const session = await start();
    const resource = { id: session.pulse.idOf("jellyfin"), name: "jellyfin" };
    const plan = await planRestart(session);
    const { actionId } = plan;
    const later = [
      await session.call("decide_action", { actionId, outcome: "approved" }),
      await session.call("execute_action", { actionId }),
      await session.call("get_action", { actionId }),
    ];
    expect([plan, ...later.map(({ body }) => body)]).toMatchObject(Array(4).fill({ resource }));
  });
});

test("a retry of execute_action in a new session is not asked about an action that has run", async () => {
  const { pulse, open, session, connect } = await startHttp();
  const actionId = await approvedRestart({ pulse, call: (await connect()).call });
  const held = hold(pulse, /execute$/);
  const response = await open(callLine(1, "execute_action", { actionId }), await session());
  await held.arrived;
  response.destroy();
  const { call } = await connect({ answer: () => ({ action: "decline" }) });
  held.release();
  await expect.poll(() => statesOf(pulse)).toEqual(["completed"]);
  expect((await call("execute_action", { actionId })).body.outcome.execution).toBe("succeeded");
});
