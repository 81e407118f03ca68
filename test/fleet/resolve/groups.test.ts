import { expect, test } from "vitest";
import { connect } from "../../support/adapter.ts";
import { names, told, uncheckedIn } from "../../support/fleet.ts";
import { startGroups, trouble } from "../../support/groups.ts";
import { json } from "../../support/pulse.ts";

/** For each resource in `scopes`, the resources whose alerts get_attention tells, if all of `unwell` have one. */
async function problemsBy(scopes, unwell, fleet = undefined) {
  const { ask, world } = fleet ?? (await startGroups());
  // Alerts of one kind would be told as one item.
  for (const name of unwell) world.find(name).alert = { ...trouble(`${name} is on fire`), kind: `fire-${name}` };
  const found = {};
  for (const resourceId of scopes) {
    const { items } = await ask("get_attention", { resourceId });
    found[resourceId] = names(items.filter(({ message }) => message.includes("on fire"))).sort();
  }
  return found;
}

test("a group's problems are those of its members", async () => {
  const expected = {
    "Production West": ["Big Ceph", "erp-db", "nfs", "pve1"],
    "west-link": ["Big Ceph", "erp-db", "nfs", "pve1"],
    "Lab vCenter": ["esx2", "portal"],
    Edge: ["portal"],
    shop: ["queue-0"],
    queue: ["queue-0"],
    press: ["blog-7d9f-a"],
    blog: ["blog-7d9f-a"],
  };
  expect(await problemsBy(Object.keys(expected), Object.values(expected).flat())).toEqual(expected);
});

test("a resource's problems include those of its stores and checks, and of no others", async () => {
  const fleet = await startGroups();
  fleet.add("ping", "network-endpoint", { availability: { linkedResourceId: fleet.pulse.idOf("wiki") } });
  fleet.add("https", "network-endpoint", { availability: { targetId: "check-2" } });
  fleet.world.find("portal").row.availabilityChecks = [{ targetId: "check-2" }];
  const expected = {
    wiki: ["nfs", "ping"],
    "erp-db": ["Big Ceph", "rbd"],
    pve1: ["Big Ceph", "nfs", "ping", "rbd"],
    pve2: ["Big Ceph", "rbd"],
    portal: ["https", "vsan"],
    esx2: [],
  };
  expect(await problemsBy(Object.keys(expected), Object.values(expected).flat(), fleet)).toEqual(expected);
  expect((await fleet.ask("get_resource", { resourceId: "portal" })).problems).toContainEqual(
    expect.objectContaining({ on: "vsan" }),
  );
});

test("a group's id, which a search gives, works for every read", async () => {
  const { ask, world } = await startGroups();
  world.find("erp-db").alert = trouble("On fire");
  const { groups } = await ask("find_resources", { query: "production west" });
  expect(groups).toMatchObject([{ name: "Production West", type: "proxmox-cluster" }]);
  const resourceId = groups[0].id;
  expect((await ask("get_resource", { resourceId })).children.total).toBe(9);
  expect(names((await ask("get_history", { resourceId })).items)).toContain("erp-db");
  expect(JSON.stringify(await ask("get_backup_status", { resourceId }))).not.toContain("portal");
  expect(names((await ask("forecast_storage", { resourceId })).stores)).toEqual(expect.arrayContaining(["nfs", "rbd"]));
  const { resources } = await ask("find_resources", { parent: resourceId, type: "vm", sortBy: "name" });
  expect(names(resources)).toEqual(["erp-db", "firewall", "old-erp"]);
});

test.each([
  ["Production West", "pve1"],
  ["shop", "queue-0"],
  ["blog", "blog-7d9f-a"],
])("get_metrics of %s, which has none of its own, offers its members", async (resourceId, first) => {
  const { ask, world } = await startGroups();
  world.find("shop").row.metricsTarget = null;
  const { code, info } = await ask("get_metrics", { resourceId }).catch((error) => error);
  expect([code, info.details.candidates[0].name]).toEqual(["ambiguous_resource", first]);
});

test.each([true, false])("with insights %s, a write to a cluster is refused with its members", async (insights) => {
  const { fleet, pulse } = await startGroups({ insights });
  const ceph = { canonicalId: pulse.idOf("Big Ceph"), resourceName: "Big Ceph" };
  pulse.on(/resource-context\/(Production|west-link)/, (response) => json(response, ceph));
  for (const [given, members] of [
    ["Production West", ["pve1", "pve2"]],
    ["west-link", ["pve1", "pve2"]],
    ["Lab vCenter", ["esx1", "esx2"]],
  ]) {
    const { code, info } = await fleet.resolve(given, { exact: true }).catch((error) => error);
    expect([code, names(info.details.candidates).slice(0, 2)], given).toEqual(["ambiguous_resource", members]);
  }
  expect((await fleet.resolve("Big Ceph", { exact: true })).id).toBe(ceph.canonicalId);
});

test("a cluster's name never leads to its Ceph row, even if the nodes cannot be listed", async () => {
  const { fleet, pulse, fail } = await startGroups();
  const ceph = { canonicalId: pulse.idOf("Big Ceph"), resourceName: "Big Ceph" };
  pulse.on(/resource-context\/west-link/, (response) => json(response, ceph));
  fail(/api\/resources\?/);
  await expect(fleet.resolve("west-link", { exact: true })).rejects.toMatchObject({ code: "ambiguous_resource" });
});

test("get_resource_context does not answer about a cluster with its Ceph row", async () => {
  const { pulse } = await startGroups();
  const ceph = { canonicalId: pulse.idOf("Big Ceph"), resourceName: "Big Ceph" };
  pulse.on(/resource-context\/west-link/, (response) => json(response, ceph));
  const { call } = await connect(pulse.url, ["--insights"]);
  expect((await call("get_resource_context", { resourceId: "west-link" })).body.error).toBe("ambiguous_resource");
});

test("the connection of a lone node means that node for a read, and never its Ceph row", async () => {
  const { fleet, pulse, add } = await startGroups();
  add("solo", "agent", { proxmox: { instance: "shed-link", nodeName: "solo" } });
  const ceph = { canonicalId: pulse.idOf("Big Ceph"), resourceName: "Big Ceph" };
  pulse.on(/resource-context\/shed-link/, (response) => json(response, ceph));
  expect((await fleet.resolve("shed-link")).name).toBe("solo");
  await expect(fleet.resolve("shed-link", { exact: true })).rejects.toMatchObject({
    code: "ambiguous_resource",
    info: { details: { candidates: [{ name: "solo" }] } },
  });
});

test("a resource with a group's name keeps that name, and the answer gives the group's id", async () => {
  const { ask, add } = await startGroups();
  add("Edge", "app-container");
  const { resource, notCovered } = await ask("get_resource", { resourceId: "Edge" });
  expect(resource.type).toBe("app-container");
  const [id] = /vmware-cluster:\w+/.exec(notCovered.join());
  expect((await ask("get_resource", { resourceId: id })).children.names).toEqual(["esx1", "portal"]);
});

test("a node and its cluster say what is promised to guests beside what is installed", async () => {
  const { ask } = await startGroups();
  const sizes = { memoryGiB: 128, promisedGiB: 152, stoppedGiB: 8, cores: 16, promisedCores: 10, stoppedCores: 4 };
  const pve2 = { name: "pve2", ...sizes };
  const pve1 = { name: "pve1", memoryGiB: 64, promisedGiB: 4, cores: 16, promisedCores: 2 };
  expect((await ask("get_resource", { resourceId: "pve2" })).promised).toEqual([pve2]);
  expect((await ask("get_resource", { resourceId: "Production West" })).promised).toEqual([pve2, pve1]);
});

test("what is promised counts a guest whose size only its hypervisor gives", async () => {
  const { ask, add } = await startGroups();
  const parent = add("kvm", "agent");
  add("a", "vm", { virtualMachine: { vcpus: 2 }, metrics: { memory: { total: 2 ** 30 } } }, { parent });
  add("b", "vm", { truenas: { vm: { vcpus: 4, memoryBytes: 2 ** 31 } } }, { parent });
  const { promised } = await ask("get_resource", { resourceId: "kvm" });
  expect(promised).toEqual([{ name: "kvm", promisedGiB: 3, promisedCores: 6 }]);
});

test("a Kubernetes cluster includes a node whose parent is its hypervisor", async () => {
  const fleet = await startGroups();
  fleet.add("k8s", "k8s-cluster", { kubernetes: { clusterId: "c2" } });
  const kubernetes = { clusterId: "c2", nodeUid: "2", ready: true };
  fleet.add("virtual", "agent", { kubernetes }, { parent: fleet.world.find("esx2") });
  expect(await problemsBy(["k8s", "k3s"], ["virtual"], fleet)).toEqual({ k8s: ["virtual"], k3s: [] });
});

test("a share and a dataset have the problems of their pool", async () => {
  const fleet = await startGroups();
  const tank = fleet.add("tank", "storage");
  const photos = fleet.add("tank/photos", "storage", {}, { parent: tank });
  fleet.add("album", "network-share", {}, { parent: photos });
  const expected = { "tank/photos": ["tank"], album: ["tank"] };
  expect(await problemsBy(Object.keys(expected), ["tank"], fleet)).toEqual(expected);
});

test("a pod that was last seen running has the problem of its node, if that is NotReady", async () => {
  const { ask, world } = await startGroups();
  world.find("worker").row.kubernetes.ready = undefined;
  const { problems } = await ask("get_resource", { resourceId: "queue-0" });
  expect(problems).toMatchObject([{ on: "worker", message: expect.stringContaining("NotReady") }]);
});

test("a guest is not all clear while the Ceph that it depends on is silent", async () => {
  const { ask, world } = await startGroups();
  const lastSeen = new Date(Date.now() - 6 * 3_600_000).toISOString();
  world.find("Big Ceph").row.sourceStatus = { proxmox: { status: "stale", lastSeen } };
  expect(uncheckedIn(await ask("get_attention", { resourceId: "erp-db" }))).toContain("Big Ceph");
});

test("a local-only guest is left out of what is promised, and counted", async () => {
  const { ask, world } = await startGroups();
  world.find("firewall").localOnly = true;
  const { promised } = await ask("get_resource", { resourceId: "pve2" });
  expect(promised).toMatchObject([{ promisedGiB: 120, guestsNotCounted: 1 }]);
});

test("a cluster of many nodes fits in 2 KB, with the most overcommitted first", async () => {
  const { ask, add, world } = await startGroups();
  for (let index = 0; index < 40; index++) add(`node-${index}`, "agent", world.find("pve1").row);
  const answer = await ask("get_resource", { resourceId: "Production West" });
  expect(Buffer.byteLength(JSON.stringify(answer))).toBeLessThanOrEqual(2000);
  expect([answer.promised[0].name, answer.promised.at(-1)]).toEqual(["pve2", expect.stringMatching(/^and \d+ more/)]);
});

test("a pod's host is its node, even one that Pulse does not list", async () => {
  const { ask, world } = await startGroups();
  expect((await ask("get_metrics", { resourceId: "queue-0" })).parent.name).toBe("worker");
  world.find("queue-0").row.kubernetes.nodeName = "gone";
  const { resource, hostId } = await ask("get_resource", { resourceId: "queue-0" });
  expect([resource.host, hostId]).toEqual(["gone", undefined]);
});

test.each([
  ["pve", "west-link", ["Production West", "Big Ceph", "wiki", "rbd"]],
  ["vmware", "Lab vCenter", ["Edge", "portal", "vsan"]],
  ["kubernetes", "k3s", ["k3s", "shop", "blog", "queue-0"]],
  ["pbs", "backup-box", ["backup-box", "vault"]],
])("a failing %s source is unchecked for all that it feeds", async (type, name, fed) => {
  const { ask, add, pulse } = await startGroups();
  add("vault", "storage", {}, { parent: add("backup-box", "pbs") });
  add("bystander", "agent");
  pulse.on(/inventory-sources/, (response) => json(response, { sources: [{ type, name, state: "unreachable" }] }));
  for (const resourceId of fed)
    expect(uncheckedIn(await ask("get_attention", { resourceId })), resourceId).toContain(name);
  expect(uncheckedIn(await ask("get_attention", { resourceId: "bystander" }))).not.toContain(name);
});

test("the diagnosis of a cluster that Pulse does not list has its hosts' faults, and no others", async () => {
  const { ask, world } = await startGroups();
  for (const name of ["pve2", "esx1"]) world.find(name).status = "offline";
  expect(told(await ask("diagnose", { resourceId: "Production West" }))).toEqual(["restart pve2", "host_problem pve2"]);
});

test("a guest's fault is not blamed for its cluster", async () => {
  const { ask, world } = await startGroups();
  world.find("old-erp").alert = { severity: "warning", kind: "powered-off", message: "It is powered off" };
  expect(told(await ask("diagnose", { resourceId: "Production West" }))).toEqual([]);
});

test("the diagnosis of such a cluster has the restarts of its hosts", async () => {
  const { ask, pulse } = await startGroups();
  const recentChanges = [
    { kind: "restart", resourceId: pulse.idOf("pve1"), observedAt: new Date(Date.now() - 60_000) },
  ];
  pulse.on(/timeline/, (response) => json(response, { recentChanges }));
  expect(told(await ask("diagnose", { resourceId: "Production West" }))).toEqual(["restart pve1"]);
});

test("the diagnosis of a healthy cluster claims only what was examined", async () => {
  const { ask, world } = await startGroups();
  for (const name of ["esx1", "esx2"]) world.find(name).row.uptime = 1_000_000;
  for (const { row } of world.resources) if (row?.vmware) row.vmware.overallStatus = "green";
  const answer = await ask("diagnose", { resourceId: "Lab vCenter" });
  expect(answer).not.toHaveProperty("unchecked");
  expect(answer.ruledOut).toEqual([
    "None of its hosts restarted or went offline.",
    expect.stringContaining("no fault"),
  ]);
  expect(answer.notCovered.join()).toContain("Ask about a member");
});

/** erp-db and wiki are tagged prod, and the Compose project "store" runs on two hosts. */
async function startTagged(options = {}) {
  const fleet = await startGroups(options);
  fleet.world.find("erp-db").row.tags = ["Prod", "192.0.2.7"];
  fleet.world.find("wiki").row.tags = ["prod"];
  const [dock1, dock2] = ["dock1", "dock2"].map((name) => fleet.add(name, "docker-host"));
  const container = (name, parent, docker) => fleet.add(name, "app-container", { docker }, { parent });
  container("front", dock1, { labels: { "com.docker.compose.project": "store" } });
  container("postgres", dock1, { composeProject: "store" });
  container("standby", dock2, { podman: { composeProject: "store" } });
  container("jellyfin", dock2, { composeProject: "jellyfin" });
  return fleet;
}

test("a tag and a Compose project have their members' problems, however they are typed", async () => {
  const prod = ["erp-db", "wiki"];
  const expected = {
    "tag:prod": prod,
    'Tag: "PROD"': prod,
    "tag=prod": prod,
    "everything tagged prod": prod,
    "store on dock1": ["front", "postgres"],
    "dock2/store": ["standby"],
    "compose:jellyfin": ["jellyfin"],
  };
  const unwell = ["firewall", ...Object.values(expected).flat()];
  expect(await problemsBy(Object.keys(expected), unwell, await startTagged())).toEqual(expected);
});

test("a tag works in every read", async () => {
  const { ask } = await startTagged();
  const resourceId = "tag:prod";
  expect((await ask("get_resource", { resourceId })).children.names).toEqual(["erp-db", "wiki"]);
  expect(names((await ask("find_resources", { parent: resourceId, sortBy: "name" })).resources)).toEqual([
    "erp-db",
    "wiki",
  ]);
  expect((await ask("assess_impact", { resourceId })).stops.names).toEqual(["erp-db", "wiki"]);
  for (const tool of ["get_history", "get_backup_status", "diagnose"]) {
    const answer = JSON.stringify(await ask(tool, { resourceId }));
    expect([answer.includes('"tag:prod"'), answer.includes("firewall")], tool).toEqual([true, false]);
  }
  expect(names((await ask("forecast_storage", { resourceId })).stores)).not.toContain("vsan");
  const { info } = await ask("get_metrics", { resourceId }).catch((error) => error);
  expect(names(info.details.candidates)).toEqual(["erp-db", "wiki"]);
});

test("a write to a tag is refused, even if only one resource has it", async () => {
  const { fleet, world } = await startTagged();
  world.find("wiki").row.tags = [];
  await expect(fleet.resolve("tag:prod", { exact: true })).rejects.toMatchObject({ code: "ambiguous_resource" });
});

test("a tag that nothing has is an error, which suggests a word and never an address", async () => {
  const { ask } = await startTagged();
  const refusal = (resourceId) => ask("get_attention", { resourceId }).catch(({ message }) => message);
  expect(await refusal("tag:prodd")).toBe('No resource has the tag "prodd". The nearest tag is "prod".');
  expect(await refusal("tag:192.0.2.8")).toBe('No resource has the tag "192.0.2.8".');
});

test("a local-only resource is in no tag's group, and the answer says so whatever its tags are", async () => {
  const { ask, world } = await startTagged();
  const { row } = world.find("firewall");
  row.policy = { routing: { scope: "local-only" } };
  for (const tags of [["pii", "prod"], ["pii"]]) {
    row.tags = tags;
    expect((await ask("get_resource", { resourceId: "tag:prod" })).children.total).toBe(2);
    for (const tool of ["get_attention", "get_backup_status"])
      expect(uncheckedIn(await ask(tool, { resourceId: "tag:prod" })), tool).toContain("1 local-only resource");
  }
  await expect(ask("get_resource", { resourceId: "tag:pii" })).rejects.toMatchObject({ code: "resource_not_found" });
});

test("a container that is named after its project keeps its name, in whole and in part", async () => {
  const { ask } = await startTagged();
  for (const resourceId of ["jellyfin", "jelly"]) {
    const { resource, notCovered = [] } = await ask("get_resource", { resourceId });
    expect([resource.type, notCovered.join().includes("same name")]).toEqual(["app-container", false]);
  }
});

test("a bare word is a tag if it is no name, and otherwise the answer says how to ask about the tag", async () => {
  const { ask, world } = await startTagged();
  world.find("wiki").row.tags.push("sales");
  expect((await ask("get_resource", { resourceId: "sales" })).resource.name).toBe("tag:sales");
  const { resource, notCovered } = await ask("get_resource", { resourceId: "prod" });
  expect([resource.name, notCovered[0]]).toEqual(["Production West", expect.stringContaining("give tag:prod")]);
});

test("diagnose of a tag or a Compose project finds the member that is failing", async () => {
  const { ask, world } = await startTagged();
  world.find("wiki").alert = { ...trouble("It is off"), kind: "powered-off" };
  world.find("wiki").status = "offline";
  world.find("postgres").row.docker.health = "unhealthy";
  expect(told(await ask("diagnose", { resourceId: "tag:prod" }))).toEqual(["host_problem wiki"]);
  expect(told(await ask("diagnose", { resourceId: "store on dock1" }))).toEqual(["host_problem postgres"]);
});

test("a forecast for a group with no disks says so, and is no empty good news", async () => {
  const { ask } = await startTagged();
  expect((await ask("forecast_storage", { resourceId: "store on dock1" })).notice).toContain("ask about");
});
