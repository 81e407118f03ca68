import { expect } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { makeReport } from "../../src/report/report.ts";
import { startFleet } from "./fleet.ts";

export const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

/** Makes resources of one type from their status and their row. A case's title becomes the name. */
export function makerOf(type, rowOf = (row) => row, technology = "test") {
  return (status, fields, rest = {}) =>
    (name) =>
      demoResource(name, type, technology, { status, row: rowOf(fields), ...rest });
}

/** A simulated Pulse that lists only these resources. */
export async function startFleetOf(resources, options = {}) {
  const fleet = await startFleet(options);
  fleet.world.resources.splice(0, Infinity, ...resources);
  fleet.world.deletedGuests.length = 0;
  fleet.world.findings.length = 0;
  return fleet;
}

/** The problems of a fleet, apart from those of its backups. */
export async function itemsIn({ ask }) {
  const { items } = await ask("get_attention");
  return items.filter(({ kind }) => kind !== "backup");
}

/** On a new install, with the least token that can monitor. A report that is `ok` has the exit code 0. */
export async function expectAllClear(resources) {
  const { ask, fleet } = await startFleetOf(resources, { scopes: ["monitoring:read"] });
  expect(await ask("get_attention")).toMatchObject({ coverage: "current", items: [] });
  const now = Date.now();
  const { json } = await makeReport(fleet, { now, from: now - 86_400_000, showLocalOnly: false, onWait() {} });
  expect(json).toMatchObject({ status: "ok", unchecked: [] });
}
