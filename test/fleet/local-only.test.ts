import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { ALERT_READS } from "../../src/fleet/read/outdated.ts";
import { names, startFleet } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

const alert = { severity: "critical", kind: "cpu", message: "private words" };

/** A local-only VM with an alert and a failed backup, on a node of a cluster. */
async function startWithVault() {
  const fleet = await startFleet();
  const host = fleet.world.find("pve1");
  host.row = { ...host.row, proxmox: { clusterName: "west" } };
  const backup = { age: 200, error: "private words" };
  const vault = demoResource("ledger", "vm", "qemu", { parent: host, vmid: 777, localOnly: true, alert, backup });
  fleet.world.resources.push(vault);
  const told = (tool, args) =>
    fleet.ask(tool, args).then(JSON.stringify, ({ message, info }) => JSON.stringify([message, info?.details]));
  return { ...fleet, vault, told };
}

test.each(["ledger", "wiki"])(
  "an alert on a local-only VM called %s that is newer than the inventory is withheld",
  async (name) => {
    const { call, fleet, world } = await startFleet();
    await call("get_attention");
    const vm = demoResource(name, "vm", "qemu", { parent: world.find("pve1"), vmid: 777, localOnly: true, alert });
    world.resources.push({ ...vm, id: "vm-0123456789abcdef", sourceId: "pve1:pve1:777" });
    fleet.reads.forget(...ALERT_READS);
    for (const tool of ["get_attention", "get_history"]) {
      const answer = await call(tool);
      expect(JSON.stringify(answer)).not.toContain("private");
      expect(answer.items).toContainEqual(
        expect.objectContaining({
          severity: "critical",
          resource: expect.objectContaining({ name }),
          notice: expect.stringContaining("may be"),
        }),
      );
    }
  },
);

test.each([
  ["a deleted container", "docker:gone-host/0a1b2c", undefined, true],
  ["a connection", "pve:site-b", undefined, true],
  ["a removed store", "site-b-local", "Storage", true],
  ["a guest that has moved to another node", "pve1:other:101", "vm", true],
  ["a deleted guest", "pve1:pve1:999", "vm", false],
  ["a host's filesystem", "agent:new/disk:data", "agent", false],
  ["a mail gateway", "pmg:new", undefined, false],
])("of %s (%s, %s), the message is shown: %s", async (_, subjectResourceId, subjectResourceType, isShown) => {
  const { ask, pulse } = await startFleet();
  const row = {
    id: "a",
    severity: "critical",
    subjectResourceId,
    subjectResourceType,
    subjectResourceName: "x",
    title: "it broke",
  };
  pulse.on(/attention/, (response) => json(response, { data: [row] }));
  expect(JSON.stringify(await ask("get_attention")).includes("it broke")).toBe(isShown);
});

test("a search says the same of a local-only VM's host and VMID as of wrong ones", async () => {
  const { told, vault } = await startWithVault();
  const guesses = [
    ["777", "778"],
    ["ledger (777)", "ledger (778)"],
    ["ledger on pve1", "ledger on old-nuc"],
    ["west/ledger", "east/ledger"],
    [vault.sourceId, "pve1:pve1:778"],
  ];
  const ways = [
    ["find_resources", "query"],
    ["get_resource", "resourceId"],
    ["get_metrics", "resourceId"],
  ];
  for (const [tool, field] of ways)
    for (const pair of guesses)
      for (const text of pair)
        expect(await told(tool, { [field]: text }), `${tool} ${text}`).not.toMatch(
          new RegExp(`"resources?":\\[?{"id":"${vault.id}`),
        );
});

test("the filter by parent leaves out what is local-only, and says so whatever the parent", async () => {
  const { ask } = await startWithVault();
  for (const parent of ["pve1", "old-nuc"]) {
    const { resources, notCovered } = await ask("find_resources", { query: "ledger", parent });
    expect([names(resources), notCovered]).toEqual([
      [],
      expect.arrayContaining([expect.stringContaining("local-only")]),
    ]);
  }
});

const SCOPED = [
  "get_attention",
  "get_resource",
  "get_history",
  "get_backup_status",
  "forecast_storage",
  "get_metrics",
  "diagnose",
  "assess_impact",
];

test.each(SCOPED)(
  "%s about a host or its cluster does not name its local-only guest, nor the other way round",
  async (tool) => {
    const { told, vault, pulse } = await startWithVault();
    for (const resourceId of ["pve1", "west"])
      expect(await told(tool, { resourceId })).not.toMatch(new RegExp(`ledger|${vault.id}|777\\b`));
    expect(await told(tool, { resourceId: "ledger" })).not.toMatch(
      new RegExp(`pve1|Garage|west|${pulse.idOf("pve1")}|\\b777\\b`),
    );
  },
);

test("what could not be checked on a host does not name its local-only guest", async () => {
  const { told, vault, pulse } = await startWithVault();
  vault.usage = { cpu: 5, memory: 50, disk: 70 };
  pulse.on(/metrics-store|charts/, (response) => response.writeHead(500).end());
  const answer = await told("get_attention", { resourceId: "pve1" });
  expect(answer).toContain("the history of what is local-only");
  expect(answer).not.toContain("ledger");
});

test("a host's answer still counts the problem of its local-only guest", async () => {
  const { ask } = await startWithVault();
  expect((await ask("get_attention", { resourceId: "pve1" })).items).toContainEqual({
    severity: "critical",
    resource: { type: "vm", status: "online" },
    state: "open",
    check: "withheld",
    notice: expect.stringContaining("not named here"),
  });
});

test("a write takes no VMID while a local-only guest may have it too", async () => {
  const { fleet, world } = await startWithVault();
  await expect(fleet.resolve(String(world.find("wiki").vmid), { exact: true })).rejects.toMatchObject({
    code: "ambiguous_resource",
  });
});
