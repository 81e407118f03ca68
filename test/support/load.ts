// A node with guests whose load is any function of time, served in the tiers in which Pulse keeps its history.
import { DAY, HOUR, MINUTE, parseDuration } from "../../src/base/time.ts";
import { guestOn, startHealthy } from "./healthy.ts";
import { json } from "./pulse.ts";

const QUIET = { cpu: () => 5, memory: () => 30, netout: () => 1e6 };

/** A level that is `high` between some hours ago and fewer, and else `low`. */
export const spell =
  (from, to, high, low = 5) =>
  (hoursAgo) =>
    hoursAgo <= from && hoursAgo > to ? high : low;

function pointsOf(levelAt, length, maxPoints, now) {
  const [tick, lag] = length <= 2 * HOUR ? [MINUTE, 0] : length <= DAY ? [MINUTE, 12 * MINUTE] : [5 * MINUTE, 2 * HOUR];
  const step = length / maxPoints;
  return Array.from({ length: Math.floor((length - lag) / step) }, (_, index) => length - index * step).flatMap(
    (age) => {
      const values = Array.from({ length: step / tick }, (_, index) => levelAt((age - (index + 0.5) * tick) / HOUR));
      if (values.includes(undefined)) return [];
      const value = values.reduce((sum, each) => sum + each) / values.length;
      return [{ timestamp: now - age + step / 2, value, max: Math.max(...values) }];
    },
  );
}

/**
 * `loads` has, by name and metric, the level at any number of hours ago, or `undefined` for no reading. The node has 4
 * cores, and its guests web, one and two have 2 each. All have been up for a year.
 */
export async function startLoaded(loads = {}, add = (_node) => []) {
  const session = await startHealthy((node) => [guestOn(node, "one", 101), guestOn(node, "two", 102), ...add(node)]);
  const { pulse, world } = session;
  for (const resource of world.resources) resource.row = { uptime: 365 * 86_400, ...resource.row };
  world.find("node").row.proxmox = { cpuInfo: { cores: 4 } };
  pulse.on(/metrics-store/, (response, { line }) => {
    const { resourceId, range, maxPoints } = Object.fromEntries(new URLSearchParams(line.split("?")[1]));
    const { name } = world.resources.find(({ sourceId }) => sourceId === resourceId);
    const metrics = Object.entries({ ...QUIET, ...loads[name] }).map(([metric, levelAt]) => [
      metric,
      pointsOf(levelAt, parseDuration(range), Number(maxPoints), Date.now()),
    ]);
    json(response, { end: Date.now(), source: "store", metrics: Object.fromEntries(metrics) });
  });
  return { ...session, diagnose: (at = undefined, resourceId = "web") => session.ask("diagnose", { resourceId, at }) };
}
