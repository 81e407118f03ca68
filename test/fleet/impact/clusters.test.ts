import { describe, expect, test } from "vitest";
import { clustersOf } from "../../../src/fleet/impact/clusters.ts";
import { readsOf, row, STALE } from "../../support/checks.ts";
import { engine, MANAGER, object, pod } from "../../support/container-rows.ts";
import { impactOf, namesIn, node, vm } from "../../support/downtime.ts";

const OFFLINE = { status: "offline" };
const kubeNode = (name, roles, fields = {}) =>
  object("node", name, { nodeUid: name, nodeName: name, ready: true, roles, ...fields });
const esxi = (name, vmware) => row("agent", name, { vmware: { connectionName: "vc", ...vmware } });
const manager = (name, swarm = {}) => engine(name, { swarm: { ...MANAGER, nodeId: `id-${name}`, ...swarm } });
const listedNode = (name, docker = {}) =>
  row("docker-swarm-node", `node ${name}`, {
    docker: { nodeId: `id-${name}`, nodeRole: "manager", swarm: MANAGER, ...docker },
  });

describe("the majority", () => {
  test.each([
    [2, 0, "1 of 2"],
    [3, 0, undefined],
    [3, 1, "2 of 3"],
    [4, 0, undefined],
    [4, 1, "2 of 4"],
    [5, 1, undefined],
    [1, 0, undefined],
  ])("of %i nodes, with %i down already, needs more than half to stay", async (size, down, lost) => {
    const peers = Array.from({ length: size - 1 }, (_, index) => node(`p${index}`, index < down ? OFFLINE : {}));
    const { told } = await impactOf("a", [node("a"), peers]);
    const rest = "which leaves no majority. Without a QDevice, which Pulse cannot see, the cluster loses quorum.";
    expect(told("quorum")).toEqual(lost ? [`quorum a: ${lost} nodes would be down, ${rest}`] : []);
  });

  test.each(["control-plane", "master", "etcd"])("of Kubernetes counts the role %s, and no worker", async (role) => {
    const workers = [kubeNode("b", ["not-master"]), kubeNode("c", ["etcd-client"]), kubeNode("d", [])];
    const rows = [kubeNode("a", ["worker", role]), workers];
    expect((await impactOf("node/a", rows)).told("quorum")).toEqual([
      "quorum a: 1 of 1 control-plane nodes would be down, which leaves no majority. The API stops, unless etcd and another API server run elsewhere.",
    ]);
    expect((await impactOf("node/b", rows)).told("quorum")).toEqual([]);
  });

  test("of a swarm counts each manager once, and goes by what the swarm says of it", async () => {
    const rows = (managerReachability) => [
      [listedNode("b", { managerReachability }), listedNode("a"), listedNode("c")],
      [manager("a"), manager("b"), manager("w", { nodeRole: "worker" }), listedNode("x", { nodeRole: "worker" })],
    ];
    expect((await impactOf("a", rows("reachable"))).blockers).toEqual([]);
    expect((await impactOf("a", rows("unreachable"))).told("quorum", "peer_down")).toEqual([
      "quorum a: 2 of 3 Swarm managers would be down, which leaves no majority. The swarm cannot reschedule tasks or be managed.",
      "peer_down node b: Already down or not reporting, in the same Swarm cluster.",
    ]);
  });

  test("is not needed by VMware", async () => {
    const rows = [esxi("a", { clusterId: "c" }), { ...esxi("b", { clusterId: "c" }), ...OFFLINE }];
    expect((await impactOf("a", rows)).told("quorum", "peer_down")).toEqual([
      "peer_down b: Already down or not reporting, in the same VMware cluster.",
    ]);
  });
});

const ofSwarm = (type) => row(type, type, { docker: { swarm: { ...MANAGER, nodeId: type } } });

test.each([
  [
    "Proxmox",
    [node("a"), node("b"), node("other", { proxmox: { instance: "far" } })],
    [node("alone", { proxmox: { clusterName: undefined } }), vm("101", { proxmox: { clusterName: "lab" } })],
  ],
  [
    "VMware",
    [esxi("a", { clusterName: "c" }), esxi("b", { clusterName: "c" }), esxi("other", { clusterName: "d" })],
    [esxi("alone", {}), { ...esxi("guest", { clusterName: "c" }), type: "vm" }],
  ],
  [
    "Kubernetes",
    [kubeNode("a", []), kubeNode("b", []), kubeNode("other", [], { clusterId: "c2" })],
    [pod("web", "Running", { nodeUid: "a" }), object("deployment", "web")],
  ],
  [
    "Swarm",
    [manager("a"), { ...manager("b"), type: "agent" }, manager("other", { clusterId: "c2" })],
    [manager("left", { localState: "inactive" }), engine("plain"), ofSwarm("app-container"), ofSwarm("docker-task")],
  ],
])("the peers in %s are the other nodes of the same cluster", (platform, nodes, others) => {
  const { inventory } = readsOf({ rows: [...nodes, ...others] });
  const clustersWith = ({ id }) =>
    clustersOf([inventory.get(id)], inventory).map((each) => [each.platform.name, namesIn(each.peers)]);
  expect(clustersWith(nodes[0])).toEqual([[platform, ["b"]]]);
  expect(others.flatMap(clustersWith)).toEqual([]);
});

test("a Kubernetes node that is not ready is down", async () => {
  const { blocking } = await impactOf("node/a", [kubeNode("a", []), kubeNode("b", [], { ready: false })]);
  expect(blocking("peer_down")).toEqual(["b"]);
});

test("a peer is not down because a check of one of its services fails", async () => {
  const availability = { targetId: "t", protocol: "tcp", enabled: true, available: false, consecutiveFailures: 9 };
  const rows = [node("a"), node("b", { availability, status: "warning" }), node("c")];
  expect((await impactOf("a", rows)).blocking("peer_down")).toEqual([]);
});

test("a peer in maintenance counts as gone", async () => {
  const { told, blocking } = await impactOf("a", [
    node("a"),
    node("b", { proxmox: { haMaintenance: true } }),
    node("c"),
  ]);
  expect(told("peer_in_maintenance")).toEqual([
    "peer_in_maintenance b: In maintenance, in the same Proxmox cluster. It counts as down and takes no guests until that ends.",
  ]);
  expect(blocking("quorum")).toEqual(["a"]);
});

test.each([
  ["has stopped reporting", node("b", STALE), {}, ["b"]],
  ["is retired", node("b"), { operator: { b: { lifecycleState: "retired" } } }, []],
  ["is offline, and has a check", node("b", { ...OFFLINE, availability: { targetId: "t" } }), {}, ["b"]],
])("a peer that %s takes no guest", async (_title, peer, given, down) => {
  const { blocking } = await impactOf("a", [node("a"), vm("101"), peer], given);
  expect([blocking("peer_down"), blocking("no_room")]).toEqual([down, ["101"]]);
});
