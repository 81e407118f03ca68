import { expect, test } from "vitest";
import { names } from "../../support/fleet.ts";
import { startGroups } from "../../support/groups.ts";

const TYPED = {
  "erp-db": [
    ...["erp db", "ERP_DB", "erpdb", "db erp", "“erp-db”", "erp–db?", "the erp db", "VM erp-db", "erp-db (201)"],
    ...["erp-db on pve2", "pve2/erp-db", "erp db virtual machine", "erp-db.example.com", "qemu/201", "#201"],
  ],
  "Production West": ["production-west", "the cluster Production West", "Production West cluster", "proxmox cluster"],
  "Lab vCenter": ["the vCenter"],
  blog: ["deployment/blog", "press/blog"],
  shop: ["namespace shop"],
  pve2: ["node PVE 2"],
};

test("a read finds a name as people type it", async () => {
  const { ask } = await startGroups();
  for (const [name, forms] of Object.entries(TYPED))
    for (const resourceId of forms)
      expect((await ask("get_attention", { resourceId })).resource.name, resourceId).toBe(name);
});

test("a search finds a name as people type it", async () => {
  const { ask } = await startGroups();
  for (const query of TYPED["erp-db"])
    expect(names((await ask("find_resources", { query })).resources), query).toEqual(["erp-db"]);
});

test("a type and a whole name come before a name that has both words in it", async () => {
  const { ask, add } = await startGroups();
  add("Check of the shop namespace", "network-endpoint");
  expect((await ask("get_resource", { resourceId: "namespace shop" })).resource.name).toBe("shop");
});

test("what is said around a name must be true", async () => {
  const { ask, add } = await startGroups();
  add("build-box", "vm");
  for (const resourceId of ["erp-db on pve1", "pod erp-db", "erp-db (104)", "fire.example.com", "db ox"])
    await expect(ask("get_attention", { resourceId }), resourceId).rejects.toMatchObject({
      code: "resource_not_found",
    });
});

test.each([true, false])("with insights %s, only a read may be typed loosely", async (insights) => {
  const { fleet } = await startGroups({ insights });
  expect((await fleet.resolve("erp db")).name).toBe("erp-db");
  await expect(fleet.resolve("erp db", { exact: true })).rejects.toMatchObject({
    code: "resource_not_found",
    info: { details: { candidates: [{ name: "erp-db" }] } },
  });
});

test.each([true, false])("with insights %s, a miss gives the nearest name, and all is no name", async (insights) => {
  const { fleet } = await startGroups({ insights });
  await expect(fleet.resolve("fierwall")).rejects.toThrow('The nearest names are "firewall"');
  await expect(fleet.resolve("all")).rejects.toMatchObject({ code: "resource_not_found" });
});

test("a search that misses by name gives the nearest names, and one that misses by type the census", async () => {
  const { ask } = await startGroups();
  const byName = await ask("find_resources", { query: "fierwall" });
  expect([names(byName.nearest), byName.fleet]).toEqual([["firewall"], undefined]);
  expect((await ask("find_resources", { query: "firewall", type: "pod" })).fleet.types.pod).toBe(3);
});

test.each(["all", "*", "ALL", "everything", "the whole fleet"])("%s means the whole fleet", async (word) => {
  const { ask, world } = await startGroups();
  expect((await ask("get_attention", { resourceId: word })).resource).toBeUndefined();
  const { total } = await ask("find_resources", { query: word, parent: word, type: word, status: word });
  expect(total).toBe(world.resources.length);
  await expect(ask("get_resource", { resourceId: word })).rejects.toThrow("This needs one resource");
});

test("a resource that is called all answers to its name", async () => {
  const { ask, add } = await startGroups();
  add("all", "vm");
  expect((await ask("get_attention", { resourceId: "all" })).resource.name).toBe("all");
  expect(names((await ask("find_resources", { query: "all" })).resources)).toEqual(["all"]);
});

test("uptime can be sorted either way, and what has none comes last", async () => {
  const { ask, world } = await startGroups();
  world.find("pve1").row.uptime = 9000;
  world.find("pve2").row.uptime = 60;
  const top = async (sortBy) => names((await ask("find_resources", { sortBy, limit: 2 })).resources);
  expect([await top("uptime"), await top("shortestUptime")]).toEqual([
    ["pve1", "pve2"],
    ["pve2", "pve1"],
  ]);
});
