import { describe, expect, test } from "vitest";
import { DiskFinder } from "../../../src/fleet/impact/disks.ts";
import { reachOf } from "../../../src/fleet/impact/reach.ts";
import { readsOf, row } from "../../support/checks.ts";
import { container, engine, object, pod } from "../../support/container-rows.ts";
import { lxc, namesIn, node, space, store, vm } from "../../support/downtime.ts";

function reach(id, ...rows) {
  const { inventory } = readsOf({ rows: rows.flat() });
  const { stops, mayStop, matchedByName, affected } = reachOf(inventory.get(id), inventory);
  return {
    stops: namesIn(stops),
    mayStop: namesIn(mayStop),
    guessed: namesIn(matchedByName),
    affected: namesIn(affected),
  };
}

test("what runs on a host stops with it, guests first", () => {
  const part = (type, fields = {}) => row(type, type, { parentId: "a", ...fields });
  const { stops } = reach(
    "a",
    [node("a"), part("network-share"), part("app-container"), part("storage"), part("docker-host")],
    [
      { ...pod("web", "Running"), parentId: "a" },
      { ...pod("done", "Succeeded"), parentId: "a" },
    ],
    [vm("101", { status: "offline", proxmox: { runtimeStatus: "paused" } }), vm("102", { status: "offline" })],
    container("exited", "exited", {}, { parentId: "a" }),
  );
  expect(stops).toEqual(["101", "docker-host", "web", "app-container", "network-share"]);
});

test("a Swarm's objects are no part of the manager that lists them", () => {
  const listed = ["docker-service", "docker-task", "docker-swarm-node"].map((type) =>
    row(type, type, { parentId: "a" }),
  );
  expect(reach("a", engine("a"), listed).affected).toEqual(["a"]);
});

describe("a store", () => {
  const SHARED = { shared: true };

  test("stops the guests that must be on it, and may stop those that could be", () => {
    const guests = [lxc("101", ["one", "two"]), lxc("102", ["two"]), vm("103"), vm("104", { status: "offline" })];
    expect(reach("a/one", node("a"), store("a", "one"), store("a", "two"), guests)).toMatchObject({
      stops: ["101"],
      mayStop: ["103"],
    });
    expect(reach("a/one", node("a"), store("a", "one"), vm("103"))).toMatchObject({ stops: ["103"], mayStop: [] });
  });

  test.each([
    ["that both nodes share", SHARED, store("b", "nas", SHARED), ["201"]],
    ["that is local here", {}, store("b", "nas", SHARED), []],
    ["that is local there", SHARED, store("b", "nas"), []],
    ["with another name", SHARED, store("b", "san", SHARED), []],
    ["of another cluster", SHARED, store("b", "nas", SHARED, { proxmox: { instance: "far", nodeName: "b" } }), []],
  ])("%s, and the guests of the other node", (_title, here, there, stops) => {
    expect(reach("a/nas", node("a"), node("b"), store("a", "nas", here), there, vm("201", { on: "b" })).stops).toEqual(
      stops,
    );
  });

  test("of a Ceph is lost with that Ceph", () => {
    const ceph = row("ceph", "ceph", { identity: { hostnames: ["lab"] } });
    const stores = [store("a", "rbd", { type: "rbd", ...SHARED }), store("a", "one")];
    expect(reach("ceph", ceph, node("a"), stores, lxc("101", ["rbd"]), lxc("102", ["one"])).stops).toEqual(["101"]);
  });

  test("of a Ceph is not lost with another cluster's", () => {
    const cephs = ["lab", "far"].map((name) => row("ceph", name, { identity: { hostnames: [name] } }));
    expect(
      reach("far", cephs, node("a"), store("a", "rbd", { type: "rbd", ...SHARED }), lxc("101", ["rbd"])).stops,
    ).toEqual([]);
  });

  test("of a TrueNAS stops its apps", () => {
    const app = row("app-container", "app", { parentId: "nas", truenas: { app: { state: "RUNNING" } } });
    const others = [row("agent", "nas"), row("app-container", "plain", { parentId: "nas" })];
    expect(reach("tank", row("storage", "tank", { parentId: "nas", storage: {} }), app, others).stops).toEqual(["app"]);
  });
});

test.each([
  ["has its name", engine("Web"), true],
  ["has its name and a domain", engine("web.example.org"), true],
  ["has its name and a number", engine("web.2"), false],
  ["has it as a host name", engine("dock", { hostname: "web" }), true],
  ["is a Kubernetes node", { ...object("node", "k", { nodeName: "web" }), parentId: "cluster/c" }, true],
  ["runs elsewhere", engine("web", {}, { parentId: "b" }), false],
  ["is known to run in it", engine("web", {}, { parentId: "101" }), false],
  ["is a Proxmox node", node("web"), false],
  ["is an ESXi host", row("agent", "web", { vmware: {} }), false],
  ["is no host", row("app-container", "web"), false],
  ["has a stopped guest's name", engine("off"), false],
  ["has the node's name", engine("a", {}, { id: "twin" }), false],
])("whether what %s is taken to run in the guest", (_title, other, isGuessed) => {
  const guests = [
    { ...vm("101"), name: "web" },
    { ...vm("102", { status: "offline" }), name: "off" },
  ];
  expect(reach("a", node("a"), node("b"), object("cluster", "c"), guests, other).guessed).toEqual(
    isGuessed ? [other.name] : [],
  );
});

describe("a guest's disks", () => {
  function disksOf(guest, ...stores) {
    const { inventory } = readsOf({ rows: [node("a"), guest, ...stores] });
    const found = new DiskFinder(inventory).disksOf(inventory.get(guest.id));
    return [namesIn(found.stores), found.known];
  }
  const STORES = [
    store("a", "vms", { content: "images" }),
    store("a", "cts", { content: "rootdir" }),
    store("a", "off", { enabled: false }),
    store("a", "empty", {}, { metrics: { disk: space(100) } }),
    store("a", "unsaid", { content: undefined }),
    store("a", "pool", { type: "ceph", content: undefined }, { metrics: {} }),
    store("a", "disk", {}, { type: "physical_disk" }),
  ];

  test.each([
    ["a VM", vm("101", { proxmox: { disks: [{ device: "cts:x" }] } }), ["vms", "pool"], false],
    ["a container with no known volume", lxc("101", ["/mnt/vms"]), ["cts", "pool"], false],
    ["a container with a volume", lxc("101", ["vms"]), ["vms"], true],
    ["a guest on no listed host", vm("101", { on: "gone" }), [], false],
    ["a VMware VM that names no datastore", row("vm", "101", { parentId: "a", vmware: {} }), [], false],
  ])("of %s", (_title, guest, ...expected) => {
    expect(disksOf(guest, ...STORES)).toEqual(expected);
  });

  test("of a VMware VM are on the datastores that it names", () => {
    const guest = row("vm", "web", { vmware: { connectionName: "vc", datastoreNames: ["san"] } });
    expect(disksOf(guest, row("storage", "san", { vmware: { connectionName: "vc" } }))).toEqual([["san"], true]);
  });
});
