import { describe, expect, test } from "vitest";
import { LOCAL_ONLY, row } from "../../support/checks.ts";
import { container, engine, MANAGER, object, ownedBy, pod, service, task } from "../../support/container-rows.ts";
import { impactOf, namesIn, node, vm } from "../../support/downtime.ts";

const kubeNode = (name, fields = {}) => object("node", name, { nodeUid: name, nodeName: name, ready: true, ...fields });
const podOn = (nodeName, name, fields = {}) => pod(name, "Running", { nodeName, ...fields });
const drain = (...rows) => impactOf("node/a", [kubeNode("a"), kubeNode("b"), ...rows]);
const OF_WEB = ownedBy("ReplicaSet", "web-shop-7d9f");

test("a guest's lock blocks its node", async () => {
  const { told, limits } = await impactOf("a", [node("a"), vm("101", { proxmox: { lock: "migrate" } }), vm("102")]);
  expect(told("locked")).toEqual(["locked 101: Locked (migrate): a task is running, or has left its lock behind."]);
  expect(limits).toContain("Tasks such as migrations");
});

test.each([
  ["a running container", [engine("dock", {}, { parentId: "101" }), container("app", "running")], ["101"]],
  ["a pod", [{ ...kubeNode("k"), parentId: "101" }, podOn("k", "web")], ["101"]],
  ["only a stopped container", [engine("dock", {}, { parentId: "101" }), container("app", "exited")], []],
])("a guest with %s in it", async (_title, rows, names) => {
  const { told } = await impactOf("a", [node("a"), vm("101"), vm("102"), rows]);
  const message = "A guest that runs containers or pods of its own, which stop if it does.";
  expect(told("hosts_others")).toEqual(names.map((name) => `hosts_others ${name}: ${message}`));
});

describe("a Swarm service", () => {
  const here = (name, state = "running") => task(name, state, { nodeId: "n1" });
  const itsContainer = (name, state) => container(name, state, { labels: { "com.docker.swarm.service.id": "s1" } });

  test.each([
    ["both tasks here", [here("1"), here("2", "Running")], true],
    ["both containers here", [itsContainer("1", "running"), itsContainer("2", "running")], true],
    ["one task here, with its container", [here("1"), itsContainer("c", "running")], false],
    ["one task here, and one elsewhere", [here("1"), task("2", "running", { nodeId: "n2" })], false],
    ["tasks here that do not run", [here("1"), here("2", "not running"), here("3", "running-out")], false],
    ["a stopped container here", [itsContainer("1", "running"), itsContainer("2", "exited")], false],
  ])("with %s", async (_title, rows, isBlocker) => {
    const dock = engine("dock", { swarm: { ...MANAGER, nodeId: "n1" } });
    const { told } = await impactOf("dock", [dock, service({ runningTasks: 2, desiredTasks: 2 }), rows]);
    expect(told("only_replica")).toEqual(
      isBlocker ? ["only_replica api: Every running task of this Swarm service is here."] : [],
    );
  });
});

describe("a pod", () => {
  const ALONE = "only_replica web-shop: This workload has no ready replica anywhere else.";
  const CUT_SHORT = "job_running dump: A pod of this Job is running, and would be cut short.";
  const halfReady = { podContainers: [{ ready: true }, { ready: false }] };
  const deployment = (readyReplicas) =>
    object("deployment", "web-shop", { readyReplicas, desiredReplicas: readyReplicas });

  test.each([
    [
      "without an owner",
      [podOn("a", "p"), podOn("a", "q")],
      ...["p", "q"].map((name) => `only_replica ${name}: A pod that nothing would recreate.`),
    ],
    ["that has ended", [pod("p", "Succeeded", { nodeName: "a" })]],
    ["that is static", [podOn("a", "p", ownedBy("Node", "a"))]],
    ["of a DaemonSet", [podOn("a", "p", ownedBy("DaemonSet", "logs"))]],
    ["of a Job", [podOn("a", "p", ownedBy("Job", "dump"))], CUT_SHORT],
    ["of a CronJob", [podOn("a", "p", ownedBy("Job", "dump-28918234")), object("cronjob", "dump")], CUT_SHORT],
    ["that is the only replica", [podOn("a", "p", OF_WEB)], ALONE],
    [
      "of a listed ReplicaSet",
      [podOn("a", "p", ownedBy("ReplicaSet", "web-shop")), object("replicaset", "web-shop")],
      ALONE,
    ],
    ["with a replica elsewhere", [podOn("a", "p", OF_WEB), podOn("b", "q", ownedBy("ReplicaSet", "web-shop-1"))]],
    [
      "whose other replica is not ready",
      [podOn("a", "p", OF_WEB), podOn("b", "q", { ...OF_WEB, ...halfReady })],
      ALONE,
    ],
    [
      "that is not ready, with a ready replica elsewhere",
      [podOn("a", "p", { ...OF_WEB, ...halfReady }), podOn("b", "q", OF_WEB)],
    ],
    [
      "whose namesake is in another namespace",
      [podOn("a", "p", OF_WEB), podOn("b", "q", { ...OF_WEB, namespace: "x" })],
      ALONE,
    ],
    ["whose Deployment counts another", [podOn("a", "p", OF_WEB), deployment(2)]],
    ["whose Deployment counts no other", [podOn("a", "p", OF_WEB), deployment(1)], ALONE],
  ])("%s", async (_title, rows, ...expected) => {
    expect((await drain(rows)).told("only_replica", "job_running")).toEqual(expected);
  });
});

test.each([
  ["web-shop-pdb", 3, 1, "covers 2"],
  ["pdb-web-shop", 3, 1, "covers 2"],
  ["web-shop-budget", 3, 1, "covers 2"],
  ["web-shop-pdb", 3, 2, undefined],
  ["web-pdb-shop", 5, 1, "may cover 3"],
  ["other", 2, 1, "may cover 2"],
  ["web-shop-pdb", 0, 0, undefined],
])("the budget %s, of %i pods, which allows %i", async (name, expectedPods, disruptionsAllowed, covers) => {
  const pods = [podOn("a", "p", OF_WEB), podOn("a", "q", OF_WEB), podOn("a", "loose"), podOn("b", "r", OF_WEB)];
  const { told } = await drain(pods, object("pod-disruption-budget", name, { expectedPods, disruptionsAllowed }));
  const message = `This budget ${covers} of the pods here, and allows ${disruptionsAllowed} to be disrupted.`;
  expect(told("disruption_budget")).toEqual(covers ? [`disruption_budget ${name}: ${message}`] : []);
});

describe("a Kubernetes node", () => {
  test.each([
    ["a healthy pod", podOn("b", "p"), "no_blocker_seen"],
    ["only a pod that has restarted", podOn("b", "p", { restarts: 1 }), "unknown"],
    ["only a pod that is not ready", podOn("b", "p", { reason: "Error" }), "unknown"],
    ["only another cluster's pod", podOn("b", "p", { clusterId: "c2" }), "unknown"],
  ])("where Pulse lists %s", async (_title, listed, expected) => {
    const { verdict, limits } = await drain(listed);
    expect(verdict).toBe(expected);
    expect(limits.includes("--kube-include-all-pods")).toBe(expected === "unknown");
    expect(limits).toContain("pods are not placed");
  });

  const CORDONED = { unschedulable: true };
  test.each([
    ["pods, and one peer that takes them", [podOn("a", "p"), kubeNode("c")], false],
    ["pods, and no peer that takes them", [podOn("a", "p")], true],
    ["no pods", [podOn("b", "p")], false],
    ["pods that Pulse may not list", [], true],
  ])("with %s", async (_title, rows, isBlocker) => {
    const { told } = await impactOf("node/a", [kubeNode("a"), kubeNode("b", CORDONED), rows]);
    expect(told("no_room")).toEqual(isBlocker ? ["no_room a: No other Kubernetes node is ready and schedulable."] : []);
  });
});

test("a container may break the running, shown containers of its project on its host, and those on its network", async () => {
  const inShop = (name, state, rest = {}) =>
    container(name, state, { composeProject: "shop" }, { parentId: "dock", ...rest });
  const onItsNetwork = { networkMode: "container:id-db" };
  const rows = [
    [inShop("db", "running"), inShop("web", "running"), container("vpn", "running", onItsNetwork)],
    [inShop("stopped", "exited"), inShop("far", "running", { parentId: "other" }), container("loose", "running")],
    [container("secret", "running", onItsNetwork, LOCAL_ONLY), row("docker-task", "task", { docker: onItsNetwork })],
  ];
  expect(namesIn((await impactOf("db", rows)).mayBreak)).toEqual(["web", "vpn"]);
  expect((await impactOf("loose", rows)).mayBreak).toEqual([]);
});
