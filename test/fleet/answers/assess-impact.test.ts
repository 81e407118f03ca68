import { expect, test } from "vitest";
import { jsonBytes } from "../../../src/base/json.ts";
import { demoResource } from "../../../src/demo/homelab.ts";
import { pbsTask } from "../../support/pbs.ts";
import { startFleetOf } from "../../support/platforms.ts";
import { json } from "../../support/pulse.ts";

const GIB = 2 ** 30;
const memory = (total, used) => ({ memory: { total: total * GIB, used: used * GIB } });

/** A healthy cluster of three nodes with 32 GiB free each, a shared store, and the guest `web` on node `a`. */
async function startCluster() {
  const fleet = await startFleetOf([]);
  const { resources } = fleet.world;
  fleet.world.deletedGuests = [];
  function add(name, type, row = {}, rest = {}) {
    resources.push(demoResource(name, type, "test", { row, ...rest }));
    return resources.at(-1);
  }
  const on = (nodeName, more) => ({ instance: "lab", clusterName: "lab-cluster", nodeName, ...more });
  const [a, b, c] = ["a", "b", "c"].map((name) => add(name, "agent", { proxmox: on(name), metrics: memory(64, 32) }));
  function addGuest(name, gib, proxmox = {}, { type = "vm", ...rest } = {}) {
    const vmid = 100 + resources.length;
    const row = { proxmox: on("a", { vmid, ...proxmox }), metrics: memory(gib, 1) };
    return add(name, type, row, { parent: a, vmid, backup: { age: 5 }, ...rest });
  }
  function addStore(name, storage, parent, usedGiB = 10) {
    const row = {
      proxmox: { instance: "lab", nodeName: parent?.name },
      storage: { content: "images,rootdir", shared: !parent, enabled: true, active: true, ...storage },
      metrics: { disk: { total: 100 * GIB, used: usedGiB * GIB } },
    };
    return add(name, "storage", row, { parent });
  }
  const [nfs, web] = [addStore("nfs"), addGuest("web", 8)];
  const assess = (resourceId) => fleet.ask("assess_impact", { resourceId });
  /** The blockers, as "kind: names". */
  const reasons = async (name) => (await assess(name)).blockers.map(({ kind, names }) => `${kind}: ${names ?? ""}`);
  return { ...fleet, a, b, c, nfs, web, add, addGuest, addStore, assess, reasons };
}

const CONTAINER = { type: "system-container" };
const onStore = (name) => ({ disks: [{ device: `${name}:subvol-1-disk-0` }] });

test("a node whose running guests fit elsewhere has no blocker, and is not called safe", async () => {
  const { assess, addGuest } = await startCluster();
  addGuest("retired", 60, {}, { status: "offline" });
  const answer = await assess("a");
  expect(answer).toMatchObject({ verdict: "no_blocker_seen", blockers: [], stops: { names: ["web"] } });
  expect(answer.room).toMatchObject({ neededGiB: 8, freeGiB: 64 });
  expect(JSON.stringify(answer)).not.toMatch(/safe/i);
});

test.each([/replication/, /backups\/pve/, /postures/])("with %s unreadable, no blockers is no yes", async (route) => {
  const { assess, fail } = await startCluster();
  fail(route);
  const answer = await assess("a");
  expect(answer).toMatchObject({ verdict: "unknown", blockers: [], summary: expect.stringContaining("not a yes") });
  expect(answer.unchecked).toBeDefined();
});

test("guests are placed one by one, so memory that is free only in total is not enough", async () => {
  const { assess, addGuest } = await startCluster();
  for (const [name, gib] of Object.entries({ x: 19, y: 18, z: 17 })) addGuest(name, gib);
  const { room, blockers } = await assess("a");
  expect(room).toMatchObject({ neededGiB: 62, freeGiB: 64, unplaced: { names: ["z"] } });
  expect(blockers).toMatchObject([{ kind: "no_room", names: ["z"] }]);
});

test("a peer that is down takes no guest, and costs the majority", async () => {
  const { assess, reasons, b } = await startCluster();
  b.status = "offline";
  expect(await reasons("a")).toEqual(["quorum: a", "peer_down: b"]);
  expect((await assess("a")).room.nodes.map(({ name }) => name)).toEqual(["c"]);
});

test("a guest moves only to a node that reaches its store", async () => {
  const { assess, addGuest, addStore } = await startCluster();
  addStore("san", { nodes: ["a"], content: "rootdir" });
  addGuest("db", 1, onStore("san"), CONTAINER);
  expect((await assess("a")).blockers).toMatchObject([{ names: ["db"], message: expect.stringContaining("store") }]);
});

test("a VM is on local storage only if no shared store could hold it", async () => {
  const { assess, reasons, addStore, a, nfs } = await startCluster();
  addStore("lvm", {}, a);
  expect(await reasons("a")).toEqual([]);
  expect((await assess("a")).notCovered.join()).toContain("may be on local storage (lvm)");
  nfs.row.storage.content = "iso";
  expect(await reasons("a")).toEqual(["no_room: web", "local_storage: web"]);
});

test("the guests of a node in no cluster have nowhere to move", async () => {
  const { reasons, a } = await startCluster();
  a.row.proxmox.clusterName = undefined;
  expect(await reasons("a")).toEqual(["no_room: a"]);
});

test.each([
  ["a lock", { lock: "migrate" }, {}, "locked"],
  ["a lock that keeps Pulse from the guest agent", { diskStatusReason: "vm-locked" }, {}, "locked"],
  ["a running backup", { lock: "backup", backupInProgress: true }, {}, "backup_running"],
  ["no backup", {}, { backup: { age: null } }, "no_backup"],
  ["an old backup", {}, { backup: { age: 300 } }, "backup_failing"],
])("%s blocks a guest and its node, but not its neighbour", async (_, proxmox, rest, kind) => {
  const { reasons, addGuest } = await startCluster();
  addGuest("db", 1, proxmox, rest);
  expect([await reasons("db"), await reasons("a"), await reasons("web")]).toEqual([
    [`${kind}: db`],
    [`${kind}: db`],
    [],
  ]);
});

test("a running replication blocks both of its nodes, and no other", async () => {
  const { reasons, pulse, web } = await startCluster();
  const job = { instance: "lab", guestId: web.vmid, targetNode: "b", enabled: true, state: "syncing" };
  pulse.on(/replication/, (response) => json(response, { data: [job] }));
  const running = ["replication_running: web"];
  expect([await reasons("a"), await reasons("b"), await reasons("c")]).toEqual([running, running, []]);
});

test("a pool that is being rebuilt blocks its own node only", async () => {
  const { reasons, addStore, b } = await startCluster();
  const reason = { code: "zfs_resilver_active", severity: "warning", summary: "ZFS pool tank is resilvering" };
  const risk = { level: "warning", reasons: [reason] };
  addStore("tank", { type: "zfspool", zfsPool: { name: "tank", state: "ONLINE" }, risk }, b);
  expect([await reasons("b"), await reasons("a")]).toEqual([["storage_unwell: tank"], []]);
});

test("a degraded Ceph blocks the nodes of its cluster, but not a guest", async () => {
  const { reasons, add } = await startCluster();
  const ceph = { healthStatus: "HEALTH_WARN", numOsds: 6, numOsdsUp: 5 };
  add("Ceph", "ceph", { identity: { hostnames: ["lab"] }, ceph });
  expect([await reasons("c"), await reasons("web")]).toEqual([["storage_unwell: Ceph"], []]);
});

test("a store stops the guests that are known to be on it, and may stop its node's VMs unless it is empty", async () => {
  const { assess, addGuest, addStore, a } = await startCluster();
  addStore("lvm", {}, a);
  addStore("spare", {}, a, 0);
  addGuest("db", 1, onStore("lvm"), CONTAINER);
  expect(await assess("lvm")).toMatchObject({ verdict: "wait", stops: { names: ["db"] }, mayStop: { names: ["web"] } });
  expect(await assess("spare")).toMatchObject({ verdict: "no_blocker_seen" });
});

test("a Docker host with a guest's name stops with that guest, and the guess is stated", async () => {
  const { assess, add } = await startCluster();
  const parent = add("web.example.org", "docker-host", { docker: { hostSourceId: "e1" } });
  add("redis", "app-container", {}, { parent });
  const { stops, blockers, notCovered } = await assess("a");
  expect(stops.names).toEqual(["web", "web.example.org", "redis"]);
  expect(blockers).toMatchObject([{ kind: "hosts_others" }]);
  expect(notCovered.join()).toContain("same name");
});

test("a PBS waits for its running job", async () => {
  const { reasons, add } = await startCluster();
  add("vault", "pbs", { pbs: { jobHealthEvidence: [pbsTask("verify", "main:v1", 0.5, undefined, Date.now())] } });
  expect(await reasons("vault")).toEqual(["job_running: vault"]);
});

test("the only Swarm manager, and a service whose only task it runs, are blockers", async () => {
  const { reasons, add } = await startCluster();
  const engine = (name, nodeRole) =>
    add(name, "docker-host", {
      docker: { hostSourceId: name, swarm: { nodeId: name, nodeRole, localState: "active", clusterId: "s" } },
    });
  const parent = engine("boss", "manager");
  engine("hand", "worker");
  for (const [name, tasks] of Object.entries({ single: 1, double: 2 })) {
    add(name, "docker-service", { docker: { serviceId: name, desiredTasks: tasks, runningTasks: tasks } });
    add(`${name}.1`, "app-container", { docker: { labels: { "com.docker.swarm.service.id": name } } }, { parent });
  }
  expect([await reasons("boss"), await reasons("hand")]).toEqual([["quorum: boss", "only_replica: single"], []]);
});

async function startKubernetes() {
  const fleet = await startCluster();
  const parent = fleet.add("k3s", "k8s-cluster");
  const object = (name, type, kubernetes) => fleet.add(name, type, { kubernetes }, { parent });
  const node = (name, roles) => object(name, "k8s-node", { nodeUid: name, nodeName: name, ready: true, roles });
  const pod = (name, nodeName, ownerKind, ownerName) =>
    object(name, "pod", { namespace: "shop", nodeName, ownerKind, ownerName, podPhase: "Running" });
  node("head", ["control-plane"]);
  node("w1");
  node("w2");
  return { ...fleet, object, pod };
}

test("a workload with no replica on another node is a blocker, but a DaemonSet is not", async () => {
  const { reasons, pod } = await startKubernetes();
  pod("queue-0", "w1", "StatefulSet", "queue");
  pod("logs-x", "w1", "DaemonSet", "logs");
  pod("blog-7d9f-a", "w1", "ReplicaSet", "blog-7d9f");
  pod("blog-7d9f-b", "w2", "ReplicaSet", "blog-7d9f");
  expect([await reasons("w1"), await reasons("w2")]).toEqual([["only_replica: queue"], []]);
});

test("a disruption budget blocks a node with more of its pods than it allows", async () => {
  const { reasons, pod, object } = await startKubernetes();
  for (const [index, node] of ["w1", "w1", "w2"].entries()) pod(`blog-7d9f-${index}`, node, "ReplicaSet", "blog-7d9f");
  object("blog-pdb", "k8s-pod-disruption-budget", { namespace: "shop", expectedPods: 3, disruptionsAllowed: 1 });
  expect([await reasons("w1"), await reasons("w2")]).toEqual([["disruption_budget: blog-pdb"], []]);
});

test("the only control-plane node is a blocker", async () => {
  expect(await (await startKubernetes()).reasons("head")).toEqual(["quorum: head"]);
});

test("a Kubernetes node is unknown while Pulse lists no healthy pods", async () => {
  expect(await (await startKubernetes()).assess("w1")).toMatchObject({ verdict: "unknown", blockers: [] });
});

test("a local-only guest counts against its node, without its name, its size or the reason", async () => {
  const { assess, addGuest } = await startCluster();
  addGuest("clinic", 3, { lock: "snapshot" }, { localOnly: true });
  const answer = await assess("a");
  expect(answer).toMatchObject({ verdict: "wait", blockers: [{ kind: "withheld" }], room: { neededGiB: 8 } });
  expect(JSON.stringify(answer)).not.toMatch(/clinic|snapshot/);
  expect(await assess("clinic")).toMatchObject({ verdict: "unknown", notice: expect.stringContaining("local-only") });
});

test("a node with 100 guests that have long names and many blockers fits into 3 KB, and all are counted", async () => {
  const { assess, addGuest, addStore, a, b, fail } = await startCluster();
  addStore("lvm", {}, a);
  b.status = "offline";
  fail(/replication|alerts\/config/);
  for (let index = 0; index < 99; index++) {
    const proxmox = { ...onStore("lvm"), lock: `task-${index}`, backupInProgress: index % 9 === 0 };
    const backup = { age: index % 2 ? null : 200 + 30 * index };
    addGuest(`${index}-${"långt-namn-".repeat(8)}`, 4, proxmox, { ...CONTAINER, backup });
  }
  const answer = await assess("a");
  expect(jsonBytes(answer)).toBeLessThanOrEqual(3000);
  expect(answer.stops.types).toEqual({ vm: 1, "system-container": 99 });
  const kinds = [...answer.blockers.map(({ kind }) => kind), ...Object.keys(answer.moreBlockers)];
  expect(kinds).toEqual(expect.arrayContaining(["backup_running", "locked", "no_backup", "no_room", "local_storage"]));
});

const inWindow = () => ({
  maintenanceStartAt: new Date(Date.now() - 60_000).toISOString(),
  maintenanceEndAt: new Date(Date.now() + 3_600_000).toISOString(),
});
const tell = ({ world, pulse }, name, state) => world.operatorStates.set(pulse.idOf(name), state);
const replicate = ({ pulse }, guest, targetNode) => {
  const job = { instance: "lab", guestId: guest.vmid, targetNode, enabled: true };
  pulse.on(/replication/, (response) => json(response, { data: [job] }));
};
const placesIn = ({ room }) =>
  Object.fromEntries(room.nodes.flatMap(({ name, guests = [] }) => guests.map((guest) => [guest, name])));

test.each([
  ["Pulse's", (fleet) => tell(fleet, "b", inWindow())],
  ["HA's", ({ b }) => Object.assign(b.row.proxmox, { haMaintenance: true })],
])("a peer in %s maintenance counts as down, and takes no guests", async (_, begin) => {
  const fleet = await startCluster();
  begin(fleet);
  const { verdict, blockers, room } = await fleet.assess("a");
  expect([verdict, room.nodes.map(({ name }) => name)]).toEqual(["wait", ["c"]]);
  expect(blockers).toMatchObject([
    { kind: "quorum", message: expect.stringContaining("2 of 3 nodes would be down") },
    { kind: "peer_in_maintenance", names: ["b"] },
  ]);
  expect(await fleet.reasons("b")).toEqual([]);
});

test("a retired peer takes no guests, and one that is only muted does", async () => {
  const fleet = await startCluster();
  tell(fleet, "b", { lifecycleState: "retired" });
  tell(fleet, "c", { monitoringMode: "muted" });
  expect(await fleet.assess("a")).toMatchObject({ blockers: [], room: { nodes: [{ name: "c" }] } });
});

test("a Kubernetes node in maintenance takes no pods", async () => {
  const fleet = await startKubernetes();
  fleet.pod("logs-x", "w1", "DaemonSet", "logs");
  fleet.world.find("head").row.kubernetes.unschedulable = true;
  tell(fleet, "w2", inWindow());
  expect(await fleet.reasons("w1")).toEqual(["peer_in_maintenance: w2", "no_room: w1"]);
});

/** The container `dns` is on a local store that every node has, and is replicated to `c`, which has the least memory free. */
async function startReplicated() {
  const fleet = await startCluster();
  const [, storeOfB] = [fleet.a, fleet.b, fleet.c].map((node) => {
    const store = fleet.addStore(`zfs-${node.name}`, { content: "rootdir" }, node);
    return Object.assign(store, { name: "zfs" });
  });
  fleet.c.row.metrics = memory(64, 60);
  const dns = fleet.addGuest("dns", 1, onStore("zfs"), CONTAINER);
  dns.row.metrics.disk = { total: 8 * GIB, used: 5 * GIB };
  replicate(fleet, dns, "c");
  return { ...fleet, storeOfB };
}

test("a replicated guest goes to its replica's node", async () => {
  const answer = await (await startReplicated()).assess("a");
  expect(placesIn(answer)).toEqual({ web: "b", dns: "c" });
  expect(answer.blockers[0].message).toContain("replica on c is quick");
});

test("a move is not called quick when the replica's node cannot take the guest", async () => {
  const { assess, c } = await startReplicated();
  c.row.metrics = memory(64, 63.5);
  const answer = await assess("a");
  expect([placesIn(answer).dns, answer.blockers[0].message]).toEqual(["b", expect.stringContaining("must copy")]);
});

test.each([
  ["missing", (store) => Object.assign(store, { name: "other" })],
  ["switched off", (store) => Object.assign(store.row.storage, { enabled: false })],
  ["too full", (store) => Object.assign(store.row.metrics.disk, { total: 12 * GIB })],
])("a guest on local storage is not put on a node where that store is %s", async (_, spoil) => {
  const { assess, c, storeOfB } = await startReplicated();
  c.row.metrics = memory(64, 63.5);
  spoil(storeOfB);
  expect((await assess("a")).room.unplaced.names).toEqual(["dns"]);
});

test("an overcommitted node is said to be so, and takes guests only if no other can", async () => {
  const { assess, addGuest, b, c } = await startCluster();
  b.row.metrics = memory(64, 10);
  addGuest("hog", 80, { nodeName: "b" }, { parent: b });
  const spared = await assess("a");
  expect(placesIn(spared)).toEqual({ web: "c" });
  expect(spared.room.nodes[1].overcommitted).toBe("It already promises its guests 80 GiB, and has 64.");
  c.row.metrics = memory(64, 63);
  const used = await assess("a");
  expect([placesIn(used), used.summary]).toEqual([{ web: "b" }, expect.stringContaining("overcommitted")]);
});

test("a node that the move would overcommit is said to be so", async () => {
  const { assess, addGuest, b } = await startCluster();
  b.row.metrics = memory(64, 10);
  addGuest("idle", 60, { nodeName: "b" }, { parent: b });
  expect((await assess("a")).room.nodes[0].overcommitted).toBe("It would promise its guests 68 GiB, and has 64.");
});

test("a container names the running services of its Compose project, and those that use its network", async () => {
  const { assess, add } = await startCluster();
  const [parent, otherHost] = [add("dock", "docker-host"), add("dock2", "docker-host")];
  const container = (name, docker, rest) => add(name, "app-container", { docker }, { parent, ...rest });
  container("postgres", { composeProject: "shop", containerId: "abc" });
  container("front", { labels: { "com.docker.compose.project": "shop" } });
  container("migrate", { composeProject: "shop" }, { status: "offline" });
  container("twin", { composeProject: "shop" }, { parent: otherHost });
  container("exporter", { networkMode: "container:abc" });
  container("redis", {});
  const { mayBreak, summary } = await assess("postgres");
  expect([mayBreak.names, summary]).toEqual([["front", "exporter"], expect.stringContaining("mayBreak")]);
  expect((await assess("redis")).mayBreak).toBeUndefined();
});

test("a cluster's nodes come easiest first, each with what to wait for and what to move", async () => {
  const { assess, addGuest, b } = await startCluster();
  addGuest("db", 4, { nodeName: "b", lock: "snapshot" }, { parent: b });
  expect(await assess("lab-cluster")).toMatchObject({
    verdict: "wait",
    blockers: [],
    roomToLoseAnyNode: true,
    order: [
      { name: "c", verdict: "no_blocker_seen" },
      { name: "a", verdict: "no_blocker_seen", move: [{ guests: ["web"] }] },
      { name: "b", verdict: "wait", blockers: [{ kind: "locked", names: ["db"] }] },
    ],
  });
});

test("a cluster has no room to lose a node whose guest fits nowhere else, and that node comes last", async () => {
  const { assess, addGuest, c } = await startCluster();
  addGuest("erp", 40, { nodeName: "c" }, { parent: c });
  const { roomToLoseAnyNode, summary, order } = await assess("lab-cluster");
  expect([roomToLoseAnyNode, order.at(-1).name, summary]).toEqual([false, "c", expect.stringContaining("guests of c")]);
});

test("a node in maintenance is finished first, and what holds up the whole cluster is said once", async () => {
  const fleet = await startCluster();
  tell(fleet, "a", inWindow());
  fleet.add("Ceph", "ceph", {
    identity: { hostnames: ["lab"] },
    ceph: { healthStatus: "HEALTH_WARN", numOsds: 6, numOsdsUp: 5 },
  });
  const { blockers, order } = await fleet.assess("lab-cluster");
  expect(blockers.map(({ kind }) => kind)).toEqual(["quorum", "peer_in_maintenance", "storage_unwell"]);
  expect(order[0]).toMatchObject({ name: "a", already: "in maintenance" });
  expect(order.map((step) => [step.verdict, step.blockers])).toEqual(Array(3).fill(["wait", undefined]));
});

test.each([
  ["a local-only guest", ({ addGuest }) => addGuest("clinic", 3, {}, { localOnly: true })],
  [
    "a local-only node",
    ({ add }) =>
      add("clinic", "agent", { proxmox: { instance: "lab", clusterName: "lab-cluster" } }, { localOnly: true }),
  ],
  ["a guest of unknown size", ({ web }) => Object.assign(web.row, { metrics: { memory: null } })],
])("with %s, a cluster is not said to have room", async (_, spoil) => {
  const fleet = await startCluster();
  spoil(fleet);
  const answer = await fleet.assess("lab-cluster");
  expect([answer.verdict, answer.roomToLoseAnyNode]).toEqual(["unknown", undefined]);
  expect(JSON.stringify(answer)).not.toContain("clinic");
});

test("a Kubernetes cluster has an order too, with its only control-plane node as a blocker", async () => {
  const { order, blockers, roomToLoseAnyNode } = await (await startKubernetes()).assess("k3s");
  expect([order.map(({ name }) => name), roomToLoseAnyNode]).toEqual([["w1", "w2", "head"], undefined]);
  expect(JSON.stringify([blockers, order])).toContain("control-plane");
});

test.each([
  ["short", "node"],
  ["long", "a-rather-long-name-for-a-node-in-the-western-hall"],
])(
  "32 nodes with %s names and many blockers are all ordered in 6 KB, with no more requests than one node takes",
  async (_, prefix) => {
    const { assess, add, addGuest, pulse } = await startCluster();
    for (let index = 3; index < 32; index++) {
      const nodeName = `${prefix}-${index}`;
      const row = { proxmox: { instance: "lab", clusterName: "lab-cluster", nodeName }, metrics: memory(64, 32) };
      const parent = add(nodeName, "agent", row);
      for (const [slot, trouble] of [{}, { lock: "snapshot" }, { backupInProgress: true }].entries())
        addGuest(`guest-${index}-${slot}`, 4, { nodeName, ...trouble }, { parent, backup: { age: slot ? 5 : null } });
    }
    await assess("a");
    const ofOneNode = pulse.sent(/./).length;
    const answer = await assess("lab-cluster");
    expect(pulse.sent(/./).length).toBeLessThanOrEqual(2 * ofOneNode);
    expect(jsonBytes(answer)).toBeLessThanOrEqual(5900);
    expect(new Set([...answer.order.map(({ name }) => name), ...(answer.thenInOrder ?? [])]).size).toBe(32);
    expect([answer.order[0].name, answer.roomToLoseAnyNode]).toEqual(["b", true]);
  },
);
