import { expect, test } from "vitest";
import { startFleet } from "../../support/fleet.ts";

const ENDED_AT = Date.parse("2030-01-31T22:00:00Z");
const secondsLater = (seconds) => new Date(ENDED_AT + seconds * 1000).toISOString();
const readAfter = (seconds, row = {}) => ({ lastSeen: secondsLater(seconds), ...row });

test.each([
  ["a container that has exited", "postgres", "restart", "offline", readAfter(1), "down-or-unhealthy"],
  ["a reading from before the action", "postgres", "restart", "online", readAfter(-1), "not-known"],
  [
    "an early reading that missed the restart",
    "postgres",
    "restart",
    "online",
    readAfter(1, { uptime: 900 }),
    "not-known",
  ],
  [
    "a container that keeps running out of memory",
    "postgres",
    "restart",
    "warning",
    readAfter(1, { docker: { containerState: "restarting", oomKilled: true } }),
    "down-or-unhealthy",
  ],
  ["a container that was stopped", "postgres", "stop", "offline", readAfter(1), "as-intended"],
  ["a container that runs after a stop", "postgres", "stop", "online", readAfter(1), "still-up"],
  ["a guest that Proxmox does not list as started yet", "wiki", "start", "offline", readAfter(3), "not-known"],
  ["a guest that stays down", "wiki", "start", "offline", readAfter(13), "down-or-unhealthy"],
  ["an action that says nothing about being up", "wiki", "clean_package_cache", "offline", readAfter(1), "unjudged"],
])("%s", async (_name, name, verb, status, row, verdict) => {
  const { world, fleet } = await startFleet();
  const sourceStatus = { proxmox: { status: "online", lastSeen: row.lastSeen } };
  const { id } = Object.assign(world.find(name), { status, row: { ...row, sourceStatus } });
  const run = { actionId: "a", resourceId: id, verb, plannedAt: ENDED_AT - 5000, endedAt: ENDED_AT };
  expect((await fleet.afterAction(run, {})).verdict).toBe(verdict);
});

test("a report of a guest's own agent is no new reading of its state", async () => {
  const { world, fleet } = await startFleet();
  const sourceStatus = { proxmox: { status: "online", lastSeen: secondsLater(-5) } };
  const { id } = Object.assign(world.find("wiki"), { row: readAfter(20, { sourceStatus }) });
  const run = { actionId: "a", resourceId: id, verb: "start", endedAt: ENDED_AT };
  expect((await fleet.afterAction(run, {})).verdict).toBe("not-known");
});
