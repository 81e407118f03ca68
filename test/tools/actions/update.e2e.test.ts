import { expect, test } from "vitest";
import { demoResource, digest } from "../../../src/demo/homelab.ts";
import { hoursAgo } from "../../../src/demo/rows.ts";
import { connect, startWithTime } from "../../support/adapter.ts";
import { json } from "../../support/pulse.ts";

const UPDATE = { resourceId: "postgres", capabilityName: "update", reason: "a fix is out" };
const OLD_CONTAINER = digest("the old postgres");
/** As Pulse makes the id of a container on the host dock1. */
const idOf = (containerId) => `app-container-${digest(`docker:dock1/container/${containerId}`).slice(0, 16)}`;

/** postgres is healthy and has an update. The agent reports once the adapter has looked at the old row. */
async function beforeUpdate(changes = {}) {
  const session = await startWithTime(["--insights"]);
  const { world, pulse } = session;
  const docker = { hostSourceId: "dock1", containerId: OLD_CONTAINER, health: "healthy" };
  const row = { docker: { ...docker, updateStatus: { updateAvailable: true } } };
  const old = Object.assign(world.find("postgres"), { id: idOf(OLD_CONTAINER), sourceId: OLD_CONTAINER, row }, changes);
  world.nextReport = () => expect.poll(() => pulse.sent(/type=app-container/).length).toBeGreaterThan(0);
  const during = (name, args) => session.time.during(session.call(name, args), 500);
  const update = () => during("run_action", { ...UPDATE, resourceId: old.id });
  return { ...session, old, during, update, inNewProcess: () => connect(pulse.url, ["--insights"]) };
}

const verificationIn = ({ body }) => body.outcome.verification;

test("a good update is verified by the new container's reading, and the answer has its id", async () => {
  const { update, world, old } = await beforeUpdate();
  const { body } = await update();
  expect(world.find("postgres").id).not.toBe(old.id);
  expect(body).toMatchObject({
    resource: { id: old.id, name: "postgres" },
    outcome: { verification: "verified" },
    after: { resourceId: world.find("postgres").id, health: "healthy" },
  });
});

test("a broken update fails in run_action, and in get_action and list_actions of any process", async () => {
  const { update, call, inNewProcess, old } = await beforeUpdate({ healthAfterRestart: "unhealthy" });
  const { body, text } = await update();
  expect(body).toMatchObject({ error: "verification_failed", after: { health: "unhealthy" } });
  expect(text.length).toBeLessThanOrEqual(1024);
  const expected = { resource: { id: old.id, name: "postgres" }, outcome: { verification: "failed" } };
  for (const ask of [call, (await inNewProcess()).call]) {
    expect((await ask("get_action", { actionId: body.actionId })).body).toMatchObject(expected);
    for (const brief of [true, false])
      expect((await ask("list_actions", { view: "settled", brief })).body.actions).toMatchObject([expected]);
  }
});

test.each([
  ["healthy", undefined, "verified"],
  ["unhealthy", "verification_failed", "failed"],
])("execute_action follows an update that comes up %s", async (health, error, verification) => {
  const { call, during, old } = await beforeUpdate({ healthAfterRestart: health });
  const request = { ...UPDATE, resourceId: old.id, requestId: "r1", requestedBy: "agent:test" };
  const { actionId } = (await call("plan_action", request)).body;
  await call("decide_action", { actionId, outcome: "approved" });
  const { body } = await during("execute_action", { actionId });
  expect([body.error, body.outcome.verification, body.after.health]).toEqual([error, verification, health]);
});

test("the old container's row verifies nothing, however new its stamp", async () => {
  const { update, world, old } = await beforeUpdate();
  world.nextReport = () => {
    old.row.lastSeen = hoursAgo(-1);
    return new Promise(() => {});
  };
  expect(verificationIn(await update())).toBe("unverified");
});

test("a stopped backup under the old id, and a broken namesake on another host, do not fail an update", async () => {
  const { update, world, old } = await beforeUpdate();
  const row = { docker: { health: "unhealthy" }, lastSeen: hoursAgo(-1) };
  const reported = world.nextReport;
  world.nextReport = () => {
    world.resources.push({ ...old, name: "postgres_pulse_backup_1", status: "offline", row });
    world.resources.unshift(demoResource("postgres", "app-container", "docker", { parent: world.find("pve1"), row }));
    return reported();
  };
  expect(verificationIn(await update())).toBe("verified");
});

test("a container that was stopped before its update is not expected to run", async () => {
  const { body, isError } = await (await beforeUpdate({ status: "offline" })).update();
  expect([isError, body.after.status]).toEqual([undefined, "offline"]);
});

test("an update that Pulse fails and leaves executing is an error that tells of a rollback", async () => {
  const { body, isError } = await (await beforeUpdate({ crashLoops: true })).update();
  expect([isError, body.outcome.summary]).toEqual([true, expect.stringContaining("after a rollback")]);
});

test("a local-only container's update is judged and listed, without its details", async () => {
  const { update, call } = await beforeUpdate({ healthAfterRestart: "unhealthy", localOnly: true });
  const { body } = await update();
  expect(body.error).toBe("verification_failed");
  expect(Object.keys(body.after).sort()).toEqual(["at", "notice", "resourceId", "status"]);
  const { items } = (await call("get_history", { resourceId: "postgres" })).body;
  expect(items.map(({ what, message, resource }) => [what, message, resource.host])).toEqual([
    ["updated", undefined, undefined],
  ]);
});

/** Two hours ago postgres used up its memory, had an alert for that, and restarted. Then it is updated. */
async function afterTroubleAndUpdate() {
  const session = await beforeUpdate();
  const { world, pulse, old } = session;
  world.timeline.push({ kind: "restart", resourceId: old.id, observedAt: hoursAgo(2) });
  const alert = { id: "a1", type: "memory", level: "warning", message: "Memory at 99%", startTime: hoursAgo(2.2) };
  const subject = { resourceId: `docker:dock1/${OLD_CONTAINER}`, resourceName: "postgres" };
  const ofNamesake = { ...alert, ...subject, id: "a2", resourceId: "docker:dock2/abc", message: "Elsewhere" };
  world.resources.push(demoResource("dock2", "agent", "docker", { row: { docker: { hostSourceId: "dock2" } } }));
  await session.update();
  return { ...session, pulse, alerts: [{ ...alert, ...subject }, ofNamesake] };
}

test("in a new process, the name, the new id and the old id all find the update and what came before it", async () => {
  const { inNewProcess, world, old, pulse, alerts } = await afterTroubleAndUpdate();
  pulse.on(/alerts\/history/, (response) => json(response, alerts));
  const { call } = await inNewProcess();
  const { id } = world.find("postgres");
  for (const resourceId of ["postgres", id, old.id]) {
    const history = (await call("get_history", { resourceId })).body;
    expect(history.items.map(({ what, resource }) => [what, resource.id])).toEqual([
      ["alert", id],
      ["updated", id],
      ["restart", id],
    ]);
    const { causes } = (await call("diagnose", { resourceId })).body;
    expect(causes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["update", "restart"]));
  }
  expect(pulse.sent(new RegExp(`history.*resourceId=${OLD_CONTAINER}`)).length).toBeGreaterThan(0);
});

test("a write by the old id is not passed on to the new container", async () => {
  const { call, old, pulse } = await afterTroubleAndUpdate();
  const { body } = await call("run_action", { ...UPDATE, resourceId: old.id, capabilityName: "restart" });
  expect([body.error, pulse.sent(/execute$/).length]).toEqual(["resource_not_found", 1]);
});

test("with no record of the action, the one container that left as this one came is presumed to be its past", async () => {
  const { world, inNewProcess } = await afterTroubleAndUpdate();
  world.actions.clear();
  const { items } = (await (await inNewProcess()).call("get_history", { resourceId: "postgres" })).body;
  expect(items).toMatchObject([
    { what: "replaced", message: expect.stringContaining("presumed") },
    { what: "restart" },
  ]);
});

test("if two containers left as it came, neither is taken for its past, and the answer says so", async () => {
  const { world, inNewProcess } = await afterTroubleAndUpdate();
  world.actions.clear();
  world.timeline.unshift({ ...world.timeline[0], resourceId: idOf("another") });
  const { body } = await (await inNewProcess()).call("get_history", { resourceId: "postgres" });
  expect(body.items).toEqual([]);
  expect(body.unchecked).toContainEqual(expect.objectContaining({ what: "its earlier changes" }));
});

test("the stop of the old container is an outage that has ended", async () => {
  const { world, inNewProcess, old } = await afterTroubleAndUpdate();
  world.timeline[0].from = "offline";
  const stop = { kind: "state_transition", resourceId: old.id, from: "online", to: "offline" };
  world.timeline.push({ ...stop, observedAt: hoursAgo(0.01) });
  const { items } = (await (await inNewProcess()).call("get_history", { resourceId: "postgres" })).body;
  expect(items[0]).toMatchObject({ what: "state", to: "offline", ended: expect.any(String) });
});

test("a name finds the new container although the fleet was read just before it was replaced", async () => {
  const { call, world, old } = await beforeUpdate();
  await call("get_attention");
  world.resources = world.resources.map((each) => (each === old ? { ...old, id: idOf("new") } : each));
  expect((await call("diagnose", { resourceId: "postgres" })).body.resource.id).toBe(idOf("new"));
});
