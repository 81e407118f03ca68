import { expect, test } from "vitest";
import { start } from "../../support/adapter.ts";
import { json, onBothGenerations, streamOpened } from "../../support/pulse.ts";

const UNKNOWN = "vm-0000000000000000";
const LICENCE = /runtime-capabilities/;
const licensed = (pulse) => pulse.world.licensedFor.push("multi_tenant");

/** Sends an event of each kind about a resource that the token cannot see, and gives the kinds that a client hears. */
async function heardOfUnknown({ world, adapter }) {
  await streamOpened(world);
  world.publish("finding.created", { findingId: "f", resourceId: UNKNOWN });
  world.publish("approval.pending", { approvalId: "p", command: "reboot" });
  world.publish("action.completed", { actionId: "a", resourceId: UNKNOWN });
  world.publish("alert.resolved", { resourceId: UNKNOWN });
  world.publish("mark");
  await expect.poll(() => adapter.events("mark")).toHaveLength(1);
  return adapter.notifications.slice(0, -1).map(({ params }) => params.kind);
}

onBothGenerations(() => {
  test("with no --org, a licence for several organisations keeps the others' events out", async () => {
    const session = await start(["--emit-notifications"], { prepare: licensed, scopes: ["monitoring:read"] });
    // Pulse itself sends an alert only to its own organisation.
    expect(await heardOfUnknown(session)).toEqual(["alert.resolved"]);
    session.world.raiseFinding("wiki", "warning", "ours");
    await expect.poll(() => session.adapter.events("finding.created")).toHaveLength(1);
    expect((await session.call("pulse_status")).body.events.otherOrganisations).toBe(3);
  });

  test("a Pulse with one organisation loses no event, and is asked about none", async () => {
    const session = await start(["--emit-notifications"]);
    expect(await heardOfUnknown(session)).toHaveLength(4);
    expect([session.pulse.sent(LICENCE).length, session.pulse.sent(/resource-context/)]).toEqual([1, []]);
  });

  test("--org goes on every request, and drops other organisations' events", async () => {
    const { pulse, world, adapter } = await start(["--emit-notifications", "--org", "acme"]);
    await streamOpened(world);
    world.publish("finding.created", { resourceId: "vm-0000000000000000", title: "theirs" });
    world.raiseFinding("wiki", "warning", "ours");
    world.publish("finding.created", { resourceId: "ai-service", title: "Patrol's" });
    await expect
      .poll(() => adapter.events("finding.created"))
      .toMatchObject([{ payload: { title: "ours" } }, { payload: { title: "Patrol's" } }]);
    expect(new Set(pulse.requests.map(({ headers }) => headers["x-pulse-org-id"]))).toEqual(new Set(["acme"]));

    const undo = pulse.on(/patrol\/findings/, (response) => {
      undo();
      response.writeHead(500).end();
    });
    world.raiseFinding("pihole", "warning", "unchecked");
    await expect
      .poll(() => adapter.events("finding.created")[2])
      .toMatchObject({ recovered: true, payload: { title: "unchecked" } });
  });
});

test("a hosted Pulse has other organisations, whatever its licence says", async () => {
  const prepare = (pulse) => pulse.on(LICENCE, (response) => json(response, { capabilities: [], hosted_mode: true }));
  expect(await heardOfUnknown(await start(["--emit-notifications"], { prepare }))).toEqual(["alert.resolved"]);
});

test("a Pulse that is licensed for organisations, and has them switched off, loses no event", async () => {
  const session = await start(["--emit-notifications"], { prepare: licensed });
  session.pulse.on(/api\/orgs/, (response) => json(response, { error: "feature_disabled" }, 501));
  expect(await heardOfUnknown(session)).toHaveLength(4);
});

test("an event about a deleted resource is passed on if the organisation has its record", async () => {
  const session = await start(["--emit-notifications"], { prepare: licensed });
  session.world.findings.push({ id: "f", severity: "warning" });
  session.pulse.on(/actions\/a$/, (response) => json(response, { audit: { id: "a" } }));
  session.pulse.on(/approvals\/p/, (response) => json(response, { id: "p" }));
  expect(await heardOfUnknown(session)).toHaveLength(4);
});

test("another organisation's event is dropped, although its resource has the id of one of ours", async () => {
  const { pulse, world, adapter } = await start(["--emit-notifications"], { prepare: licensed });
  pulse.on(/approvals\/p/, (response) => json(response, { error: "not_found" }, 404));
  await streamOpened(world);
  const resourceId = pulse.idOf("wiki");
  world.publish("finding.created", { findingId: "theirs", resourceId, severity: "critical" });
  world.publish("approval.pending", { approvalId: "p", targetId: resourceId });
  world.publish("action.completed", { actionId: "a", resourceId });
  // Pulse lists no finding of this severity, so its resource has to decide.
  world.publish("finding.created", { findingId: "ours", resourceId, severity: "watch" });
  await expect.poll(() => adapter.notifications).toMatchObject([{ params: { payload: { findingId: "ours" } } }]);
});

test("with a read token, an event about a deleted resource is passed on if the timeline has that resource", async () => {
  const session = await start(["--emit-notifications"], { prepare: licensed, scopes: ["monitoring:read"] });
  const recentChanges = [{ resourceId: UNKNOWN, to: "absent" }];
  session.pulse.on(new RegExp(`${UNKNOWN}/timeline`), (response) => json(response, { recentChanges }));
  expect(await heardOfUnknown(session)).toEqual(["finding.created", "action.completed", "alert.resolved"]);
});

test("of Patrol's findings about itself, only the organisation's own are heard", async () => {
  const { world, adapter } = await start(["--emit-notifications"], { prepare: licensed });
  await streamOpened(world);
  world.findings.push({ id: "ours", severity: "warning" });
  for (const findingId of ["theirs", "ours"])
    world.publish("finding.created", { findingId, resourceId: "ai-service", severity: "warning" });
  await expect.poll(() => adapter.events("finding.created")).toMatchObject([{ payload: { findingId: "ours" } }]);
});

test("if the licence cannot be read, an event that may be another's is withheld, with a gap", async () => {
  const { pulse, world, adapter } = await start(["--emit-notifications"]);
  pulse.on(LICENCE, (response) => response.writeHead(500).end());
  await streamOpened(world);
  world.raiseFinding("wiki", "warning", "ours");
  world.publish("finding.created", { resourceId: UNKNOWN });
  await expect
    .poll(() => adapter.notifications.map(({ params }) => params.kind))
    .toEqual(["finding.created", "stream.gap"]);
});
