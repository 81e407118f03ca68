import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { deferred } from "../../../src/base/deferred.ts";
import { approvedRestart, connect, start, startWithTime } from "../../support/adapter.ts";
import { onBothGenerations } from "../../support/pulse.ts";

const RESTART = { resourceId: "postgres", capabilityName: "restart", reason: "it hangs" };

/** The container is healthy before its restart, and has `changes` in the agent's next report. */
async function restartWith(changes) {
  const session = await startWithTime(["--insights"]);
  const { world, call, time } = session;
  Object.assign(world.find("postgres"), { row: { docker: { health: "healthy" } }, ...changes });
  world.nextReport = () => expect.poll(() => session.pulse.sent(/resources\/app/).length).toBeGreaterThan(0);
  return { ...session, ...(await time.during(call("run_action", RESTART), 500)) };
}

onBothGenerations(() => {
  test("a restart is verified by a reading that is newer than it", async () => {
    const { body } = await restartWith({});
    expect(body).toMatchObject({
      outcome: { verification: "verified" },
      after: { at: expect.any(String), status: "online", state: "running", health: "healthy" },
    });
  });

  test("a container that comes back unhealthy fails the verification, although Pulse confirmed it", async () => {
    const { body, text, call } = await restartWith({ healthAfterRestart: "unhealthy" });
    expect(body).toMatchObject({
      error: "verification_failed",
      message: expect.stringContaining("ran, and must not be repeated"),
      resource: { name: "postgres" },
      outcome: { execution: "succeeded", verification: "failed" },
      after: { health: "unhealthy" },
    });
    expect(text.length).toBeLessThanOrEqual(1024);
    expect((await call("get_action", { actionId: body.actionId })).body.outcome.verification).toBe("failed");
  });

  test("list_actions agrees with run_action on a restart that left the container unhealthy", async () => {
    const { body, call } = await restartWith({ healthAfterRestart: "unhealthy" });
    const { actions } = (await call("list_actions", { view: "settled", brief: true })).body;
    expect(actions).toMatchObject([{ resource: body.resource, outcome: body.outcome }]);
  });

  test("a later restart that works does not verify the one that failed, in any process", async () => {
    const { world, pulse, call, time } = await restartWith({ healthAfterRestart: "unhealthy" });
    world.find("postgres").healthAfterRestart = "healthy";
    world.nextReport = () => sleep(5);
    await time.during(call("run_action", RESTART), 500);
    const listedBy = async (ask) =>
      (await ask("list_actions", { view: "settled" })).body.actions.map(({ outcome }) => outcome.verification);
    expect(await listedBy(call)).toEqual(["verified", "failed"]);
    expect(await listedBy((await connect(pulse.url, ["--insights"])).call)).toEqual(["verified", "unverified"]);
  });

  test("a health of starting is not yet known", async () => {
    const { body, isError } = await restartWith({ healthAfterRestart: "starting" });
    expect([isError, body.outcome.verification, body.after.health]).toEqual([undefined, "unverified", "starting"]);
  });

  test("the health of a local-only container is judged, but withheld", async () => {
    const { body } = await restartWith({ healthAfterRestart: "unhealthy", localOnly: true });
    expect(body.error).toBe("verification_failed");
    expect(Object.keys(body.after).sort()).toEqual(["at", "notice", "status"]);
  });

  test("with no newer reading it says so within the call's time, and holds up no other write", async () => {
    const { world, pulse, call, time } = await startWithTime(["--insights"]);
    world.nextReport = () => new Promise(() => {});
    const restart = call("run_action", RESTART);
    await expect.poll(() => pulse.sent(/resources\/app/).length).toBeGreaterThan(0);
    expect((await call("acknowledge_finding", { finding_id: "finding-1" })).body.success).toBe(true);
    expect((await time.during(restart, 500)).body).toMatchObject({
      outcome: { execution: "succeeded", verification: "unverified" },
      after: { notice: expect.any(String) },
    });
    expect(pulse.sent(/resources\/app/).length).toBeLessThan(20);
  });

  test("a retry after a wait that was cancelled waits too, and runs nothing", async () => {
    const { world, pulse, call, time } = await startWithTime(["--insights"]);
    const report = deferred();
    world.nextReport = () => report.promise;
    const cancel = new AbortController();
    call("run_action", RESTART, { signal: cancel.signal }).catch(() => {});
    await expect.poll(() => pulse.sent(/resources\/app/).length).toBeGreaterThan(0);
    cancel.abort();
    const retry = call("run_action", RESTART);
    report.resolve(true);
    expect((await time.during(retry)).body).toMatchObject({ notice: expect.any(String), after: { status: "online" } });
    expect(pulse.sent(/execute$/)).toHaveLength(1);
  });

  test("reads say that they predate an action, until the agent has reported", async () => {
    const session = await start(["--insights"]);
    const report = deferred();
    session.world.nextReport = () => report.promise;
    session.call("execute_action", { actionId: await approvedRestart(session, "postgres") }).catch(() => {});
    await expect.poll(() => session.pulse.sent(/resources\/app/).length).toBeGreaterThan(0);
    const saysSo = async (name, args) => /predate an action/.test((await session.call(name, args)).text);
    expect(await saysSo("get_resource", { resourceId: "postgres" })).toBe(true);
    expect(await saysSo("get_attention", {})).toBe(true);
    expect(await saysSo("get_metrics", { resourceId: "postgres" })).toBe(true);
    expect(await saysSo("get_resource", { resourceId: "wiki" })).toBe(false);
    report.resolve(true);
    expect(await saysSo("get_resource", { resourceId: "postgres" })).toBe(false);
  });

  test("a resource's context says that it predates an action, even without --insights", async () => {
    const session = await start();
    session.world.nextReport = () => new Promise(() => {});
    await session.call("execute_action", { actionId: await approvedRestart(session, "postgres") });
    const noticeOf = async (resourceId) => (await session.call("get_resource_context", { resourceId })).body.notice;
    expect([await noticeOf("postgres"), await noticeOf("wiki")]).toEqual([
      expect.stringContaining("predate"),
      undefined,
    ]);
    session.world.find("postgres").row.lastSeen = new Date(Date.now() + 2000).toISOString();
    expect(await noticeOf("postgres")).toBeUndefined();
  });
});
