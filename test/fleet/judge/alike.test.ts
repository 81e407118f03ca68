import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { groupAlike } from "../../../src/fleet/judge/alike.ts";
import { describe } from "../../../src/fleet/judge/describe.ts";
import { handleOf } from "../../../src/fleet/judge/problem.ts";
import { alertOn, LOCAL_ONLY, problemsIn, row } from "../../support/checks.ts";
import { names, startFleet } from "../../support/fleet.ts";

const sick = (name, rest = {}) =>
  row("app-container", name, { docker: { containerState: "running", health: "unhealthy" }, ...rest });
const itemsIn = (given) => groupAlike(problemsIn(given));
const told = (given) => itemsIn(given).map((item) => `${item.resource?.name ?? item.subject.name}: ${describe(item)}`);

test("three like problems are one item that names them, and two are not", () => {
  expect(told({ rows: [..."abc"].map((name) => sick(name)) })).toEqual([
    "3 containers: The container is unhealthy; on each of: a, b, c",
  ]);
  expect(told({ rows: [sick("a"), sick("b")] })).toHaveLength(2);
});

test("a group whose messages differ gives one as an example", () => {
  const rows = [..."abc"].map((name) => row("vm", name));
  const alerts = rows.map(({ id }, index) => alertOn(id, "cpu", { message: `CPU at 9${index}%` }));
  expect(told({ rows, alerts })).toEqual(["3 guests: a: CPU at 90%; likewise: b, c"]);
});

test.each([
  ["is local-only", { rows: [sick("a"), sick("b"), sick("c", LOCAL_ONLY)] }],
  [
    "is in another state",
    { rows: [sick("a"), sick("b"), sick("c")], alerts: [alertOn("c", "docker-container-health")] },
  ],
  [
    "has a finding",
    {
      rows: [sick("a"), sick("b"), sick("c")],
      findings: [{ id: "f", subject: { id: "c" }, severity: "warning", title: "t", category: "reliability" }],
    },
  ],
])("a problem that %s joins no group", (_title, given) => {
  expect(itemsIn(given)).toHaveLength(3);
});

test("failures for different reasons are different groups", () => {
  const rows = [..."abcdef"].map((name) => row("vm", name));
  const replication = rows.map(({ id }, index) => ({
    guestKey: id,
    target: "b",
    error: index % 2 ? "no space" : "timed out",
  }));
  expect(itemsIn({ rows, replication }).map(({ members }) => members.length)).toEqual([3, 3]);
});

test("a group keeps its handle when it gains a member", () => {
  const handleWith = (letters) => handleOf(itemsIn({ rows: [...letters].map((name) => sick(name)) })[0]);
  expect(handleWith("abcd")).toBe(handleWith("abc"));
});

async function startWithBusyGuests() {
  const fleet = await startFleet();
  const alert = { severity: "warning", kind: "diskRead", message: "Reads a lot" };
  for (const host of ["pve1", "Garage Server"])
    for (const number of [1, 2, 3])
      fleet.world.resources.push(
        demoResource(`${host}-${number}`, "vm", "qemu", { parent: fleet.world.find(host), alert }),
      );
  return fleet;
}

test("get_attention counts every check, and lists the members of one when it is asked", async () => {
  const { ask } = await startWithBusyGuests();
  const { items, byCheck } = await ask("get_attention");
  expect([byCheck["io.high"], items.filter(({ check }) => check === "io.high")]).toMatchObject([
    6,
    [{ members: 6, count: 6 }],
  ]);
  expect(names((await ask("get_attention", { check: " IO.high" })).items)).toHaveLength(6);
});

test("asking for a check does not show which one a local-only problem has", async () => {
  const { ask } = await startFleet();
  const { byCheck } = await ask("get_attention");
  const checksThatList = [];
  for (const check of Object.keys(byCheck))
    if (names((await ask("get_attention", { check })).items).includes("tax-office")) checksThatList.push(check);
  expect(checksThatList).toEqual(["withheld"]);
});

test("a mistyped check is an error, and no all-clear", async () => {
  await expect((await startFleet()).ask("get_attention", { check: "zfs.pools" })).rejects.toThrow("no such check");
});

test("the handle of a group in an answer about one host changes only that host's alerts", async () => {
  const { ask, pulse } = await startWithBusyGuests();
  const { alert } = (await ask("get_attention", { resourceId: "Garage Server" })).items.find(
    ({ check }) => check === "io.high",
  );
  expect(await ask("update_alert", { alert, change: "acknowledge" })).toMatchObject({ states: { acknowledged: 3 } });
  expect(pulse.writes()).toHaveLength(3);
});

test("members that have the same name are told apart by their hosts", () => {
  const hosts = ["one", "two"].map((name) => row("agent", name));
  const namesakes = hosts.map(({ id, name }) => sick("db", { id: `db-${name}`, parentId: id, parentName: name }));
  expect(told({ rows: [...hosts, ...namesakes, sick("web")] })).toEqual([
    "3 containers: The container is unhealthy; on each of: db on one, db on two, web",
  ]);
});
