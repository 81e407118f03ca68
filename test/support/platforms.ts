import { expect } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { makeReport } from "../../src/report/report.ts";
import { startFleet } from "./fleet.ts";

export const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

export function risk(code, severity, summary) {
  return { level: severity, reasons: [{ code, severity, summary }] };
}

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

/** Each case is a title, the maker of a resource, and the severity and a part of the message of its one item. */
export async function expectItems(cases) {
  const items = await itemsIn(await startFleetOf(cases.map(([title, make]) => make(title))));
  for (const [title, , severity, words] of cases) {
    const own = items.filter(({ resource }) => resource.name === title);
    expect.soft(own, title).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
  }
}

/** Each case is a title, the maker of a resource, and a part of the reason that a search gives although it is no item. */
export async function expectOnlyReasons(cases) {
  const fleet = await startFleetOf(cases.map(([title, make]) => make(title)));
  expect.soft(await itemsIn(fleet)).toEqual([]);
  const { resources } = await fleet.ask("find_resources");
  for (const [title, , words] of cases)
    expect.soft(resources.find(({ name }) => name === title)?.why, title).toContain(words);
}

/** On a new install, with the least token that can monitor. A report that is `ok` has the exit code 0. */
export async function expectAllClear(resources) {
  const { ask, fleet } = await startFleetOf(resources, { scopes: ["monitoring:read"] });
  expect(await ask("get_attention")).toMatchObject({ coverage: "current", items: [] });
  const now = Date.now();
  const { json } = await makeReport(fleet, { now, from: now - 86_400_000, showLocalOnly: false, onWait() {} });
  expect(json).toMatchObject({ status: "ok", unchecked: [] });
}

export async function factsOf(resource) {
  const { ask } = await startFleetOf([resource]);
  return (await ask("get_resource", { resourceId: resource.id })).facts;
}
