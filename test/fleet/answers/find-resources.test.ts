import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { names, startFleet, uncheckedIn } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

test("people's words work, and a word that means nothing is refused", async () => {
  const { ask, world, fail } = await startFleet();
  const found = async (args) => names((await ask("find_resources", args)).resources);
  world.operatorStates.set(world.find("wiki").id, { intentionallyOffline: true });
  for (const [args, expected] of [
    [{ type: "LXCs" }, ["wiki", "pihole"]],
    [{ type: "container", status: "stopped" }, ["paperless"]],
    [{ type: "docker containers", status: "unhealthy" }, ["jellyfin", "paperless", "zigbee", "postgres"]],
    [{ type: "node", query: "k3s" }, ["k3s-b", "k3s-a"]],
    [{ type: "virtual machines", status: "down or stale" }, ["scratch", "unbound"]],
    [{ type: "deployment, pod" }, ["blog", "blog-7d9f-x2k"]],
    [{ type: "physical_disk", status: "healthy" }, ["Example HDD 8TB"]],
    [{ query: "120" }, ["unbound", "unbound", "invoices-1200"]],
    [{ query: "PVE2" }, ["Garage Server"]],
    [{ query: world.find("wiki").id }, ["wiki"]],
    [{ parent: "k3s-b" }, ["blog-7d9f-x2k"]],
    [{ tag: "Web" }, ["nextcloud", "photos"]],
    [{ has: "updates" }, ["Garage Server", "zigbee"]],
    [{ has: "restarts" }, ["paperless"]],
    [{ has: "muted" }, ["wiki"]],
    [{ sortBy: "temperature", limit: 3 }, ["shelf", "Garage Server", "Example NVMe 1TB"]],
    [{ sortBy: "uptime", limit: 1 }, ["Garage Server"]],
    [{ sortBy: "idle", limit: 2 }, ["old-accounts", "firewall"]],
    [{ sortBy: "memory", period: "2d", limit: 1 }, ["jellyfin"]],
  ])
    expect(await found(args), JSON.stringify(args)).toEqual(expected);
  for (const args of [
    { type: "vm, contaner" },
    { status: "offline sleepy" },
    { period: "soon" },
    { period: "1d", sortBy: "name" },
  ])
    await expect(found(args)).rejects.toMatchObject({ code: "invalid_arguments" });
  fail(/charts/);
  expect(await ask("find_resources", { sortBy: "idle", limit: 1 })).toMatchObject({
    resources: [{ name: "old-accounts" }],
    unchecked: expect.arrayContaining([expect.objectContaining({ what: expect.stringContaining("load now") })]),
  });
  expect((await ask("find_resources", { type: "ceph" })).fleet.types["system-container"]).toBe(2);
});

test("the unwell come first with a why, unknown is no number, and an old reading has its age", async () => {
  const { ask, world } = await startFleet();
  Object.assign(world.find("docker01"), {
    status: "offline",
    row: { lastSeen: new Date(Date.now() - 5.5 * 60_000).toISOString() },
  });
  const { resources, unchecked } = await ask("find_resources");
  const row = (name) => resources.findLast((each) => each.name === name);
  expect(resources.findLastIndex(({ why }) => why)).toBe(resources.findIndex(({ why }) => !why) - 1);
  expect(row("zigbee")).toMatchObject({ status: "online", why: "The container is unhealthy" });
  expect(row("iso")).toMatchObject({ diskPercent: 0.9, why: expect.stringMatching(/^Its host's ZFS pool/) });
  expect(row("shelf").diskPercent).toBe(97);
  expect([row("docker01").staleFor, row("docker01").cpuPercent, row("docker01").why]).toEqual([
    "5m",
    undefined,
    "It is offline; down with it: jellyfin, postgres",
  ]);
  expect([row("firewall").diskPercent, row("scratch").cpuPercent, row("old-nuc").cpuPercent]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(resources.find(({ name }) => name === "unbound")).toMatchObject({
    parent: "old-nuc",
    cpuPercent: 3,
    staleFor: "3h",
  });
  expect(Object.keys(row("mail-gateway"))).toEqual(["id", "name", "type", "status"]);
  expect(row("tax-office").why).toMatch(/critical.*withheld/);
  expect(unchecked).toMatchObject([{ what: "old-nuc" }, { what: "docker01, jellyfin, postgres, paperless" }]);
  expect((await ask("find_resources", { sortBy: "disk" })).unchecked.at(-1).what).toBe("2 local-only resources");
});

test("a container with an open finding of Patrol's is not healthy", async () => {
  const { ask } = await startFleet();
  expect((await ask("find_resources", { query: "postgres", status: "healthy" })).total).toBe(0);
  expect((await ask("find_resources", { query: "postgres" })).resources).toMatchObject([
    { severity: "warning", why: "postgres uses more memory every day" },
  ]);
});

test("a PBS whose polls fail is the same by name as by type", async () => {
  const { ask, pulse } = await startFleet();
  const instances = [{ type: "pbs", instance: "backup-box", pollStatus: { consecutiveFailures: 9 } }];
  pulse.on(/scheduler/, (response) => json(response, { instances }));
  const { asOf: _, ...byName } = await ask("find_resources", { query: "backup-box" });
  expect(await ask("find_resources", { type: "pbs" })).toMatchObject(byName);
  expect([uncheckedIn(byName), byName.resources[0].why]).toEqual([
    expect.stringContaining("backup-box"),
    expect.stringContaining("cannot collect"),
  ]);
});

test("a name beyond a cut inventory is still found", async () => {
  const { ask, world, fail } = await startFleet();
  world.resources.push(...Array.from({ length: 100 }, (_, index) => demoResource(`extra-${index}`, "vm", "qemu")));
  fail(/resources\?limit=100&page=2/);
  expect(names((await ask("find_resources", { query: "extra-99" })).resources)).toEqual(["extra-99"]);
});
