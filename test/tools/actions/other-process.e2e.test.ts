// A retry may come to a process that knows nothing of the first call.
import { expect, test } from "vitest";
import { deferred } from "../../../src/base/deferred.ts";
import { callLine, connect, INITIALIZE, planRestart, start, startRaw, YES } from "../../support/adapter.ts";
import { useRealProcesses } from "../../support/processes.ts";
import { onBothGenerations, startPulse } from "../../support/pulse.ts";

useRealProcesses();

const RESTART = { resourceId: "postgres", capabilityName: "restart", reason: "it hangs" };
const ENDED = { state: "completed", result: { success: true } };
const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

/** Kills a process once its request to execute is at Pulse, and leaves its action in `state`. */
async function killedWhile(state) {
  const pulse = await startPulse();
  const arrived = deferred();
  const undo = pulse.on(/execute$/, () => arrived.resolve(true));
  const first = startRaw(["--base-url", pulse.url]);
  first.send(INITIALIZE, callLine(1, "run_action", RESTART));
  await arrived.promise;
  first.child.kill("SIGKILL");
  await first.done;
  undo();
  pulse.requests.length = 0;
  const [action] = pulse.world.actions.values();
  action.state = state;
  return { pulse, action, adapter: await connect(pulse.url, [], { answer: () => YES }) };
}

/** An action that another process has planned, with `changes`. */
async function onRecord(session, changes) {
  const { actionId } = await planRestart(session, "postgres", `r${session.world.actions.size}`);
  return Object.assign(session.world.actions.get(actionId), changes);
}

onBothGenerations(() => {
  test("after a kill, a retry only reports the action that is still running, until it has told its end", async () => {
    const { pulse, action, adapter } = await killedWhile("executing");
    const retry = async () => (await adapter.call("run_action", { ...RESTART, reason: "other words" })).body;
    const notice = expect.stringContaining("not run again");
    expect(await retry()).toMatchObject({ actionId: action.id, notice, outcome: { execution: "running" } });
    Object.assign(action, ENDED);
    expect(await retry()).toMatchObject({ actionId: action.id, notice, outcome: { execution: "succeeded" } });
    expect([pulse.writes(), adapter.questions]).toEqual([[], []]);
  });
});

test("after a kill, a retry goes on with the action that was approved, whose request may yet arrive", async () => {
  const { pulse, action, adapter } = await killedWhile("approved");
  expect((await adapter.call("run_action", RESTART)).body).toMatchObject({ actionId: action.id, state: "completed" });
  expect([pulse.world.actions.size, adapter.questions.length]).toEqual([1, 1]);
});

test("the same action that has just ended is named in the question and in the answer", async () => {
  const session = await start([], { answer: () => YES });
  const { id } = await onRecord(session, { ...ENDED, updatedAt: minutesAgo(2) });
  const { body } = await session.call("run_action", RESTART);
  const earlier = `The same action already ran 2 min ago: ${id}.`;
  expect(body).toMatchObject({ earlier, actionId: expect.not.stringContaining(id), state: "completed" });
  expect(session.adapter.questions[0].split("\n")[0]).toBe(`Approve and run: restart postgres? ${earlier}`);
});

test("an action that is old, was rejected or has other parameters is neither named nor waited for", async () => {
  const session = await start();
  await onRecord(session, { ...ENDED, updatedAt: minutesAgo(25) });
  await onRecord(session, { state: "rejected" });
  (await onRecord(session, { state: "executing" })).request.params = { timeout: 5 };
  const { body } = await session.call("run_action", RESTART);
  expect([body.state, body.earlier, body.notice]).toEqual(["completed", undefined, undefined]);
});

test("an action that Pulse has left running for longer than any can run is named, and blocks nothing", async () => {
  const session = await start();
  await onRecord(session, { state: "executing", updatedAt: minutesAgo(60) });
  expect((await session.call("run_action", RESTART)).body).toMatchObject({
    state: "completed",
    earlier: expect.stringContaining("may have run 60 min ago"),
  });
});

test("an action that another process starts while the question is open is only reported", async () => {
  const session = await start([], { answer: () => Object.assign(other, { state: "executing" }) && YES });
  const other = await onRecord(session, {});
  expect((await session.call("run_action", RESTART)).body.actionId).toBe(other.id);
  expect(session.pulse.sent(/execute$/)).toEqual([]);
});

test("if Pulse's record cannot be read, the action runs, and the question and the answer say so", async () => {
  const { pulse, adapter, call } = await start([], { answer: () => YES });
  pulse.on(/^GET \/api\/actions\?/, (response) => response.writeHead(500).end());
  const { body } = await call("run_action", RESTART);
  expect(body).toMatchObject({ state: "completed", earlier: expect.stringContaining("could not be checked") });
  expect(adapter.questions).toEqual([expect.stringContaining(body.earlier)]);
});
