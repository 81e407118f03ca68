import { describe, expect, test } from "vitest";
import { LOCAL_ONLY, row } from "../../support/checks.ts";
import { GIB, impactOf, lxc, namesIn, node, replicaOf, space, store, vm } from "../../support/downtime.ts";
import { gapsIn } from "../../support/surveys.ts";

const withFree = (name, gib, rest = {}) => node(name, { metrics: { memory: space(gib) }, ...rest });
const placed = ({ room }) =>
  Object.fromEntries([...room.taken].flatMap(([host, guests]) => guests.map(({ name }) => [name, host.name])));
const SHARED = { shared: true };
const NO_STORE = "No other node in service has the store that holds its disks, with space for them.";

describe("memory", () => {
  test.each([
    ["just fits", [8]],
    ["is too large", [9], "Fits on no other node: it needs more than the 8 GiB that the roomiest has free."],
    ["finds the room taken", [8, 8], "No node has enough memory left once the larger guests are placed."],
  ])("a guest that %s", async (_title, sizes, ...reasons) => {
    const guests = sizes.map((gib, index) => vm(`10${index}`, { gib }));
    const { blockers, guestsFit, limits } = await impactOf("a", [
      node("a"),
      withFree("b", 2),
      withFree("c", 8),
      guests,
    ]);
    expect(blockers.filter(({ kind }) => kind === "no_room").map(({ message }) => message)).toEqual(reasons);
    expect(guestsFit).toBe(reasons.length === 0);
    expect(limits).toContain("room weighs configured against free memory only");
    expect(limits).not.toMatch(/local-only|local storage/);
  });

  test("the roomiest node is listed first", async () => {
    const { room } = await impactOf("a", [
      node("a"),
      vm("101"),
      withFree("b", 20),
      withFree("c", 30),
      withFree("d", 10),
    ]);
    expect(namesIn([...room.free.keys()])).toEqual(["c", "b", "d"]);
  });

  test.each([
    [100, "b"],
    [101, "c"],
  ])("with %i GiB promised on the roomier node of 100, the guest goes to %s", async (gib, host) => {
    const rows = [node("a"), withFree("b", 60), withFree("c", 20), vm("101"), vm("201", { on: "b", gib })];
    expect(placed(await impactOf("a", rows))).toEqual({ 101: host });
  });

  test("a guest of unknown size leaves it open whether the guests fit", async () => {
    const { guestsFit, survey } = await impactOf("a", [node("a"), node("b"), vm("101"), vm("102", { gib: 0 })]);
    expect(guestsFit).toBeUndefined();
    expect(gapsIn(survey)).toContain("resources missing, room for 102: Pulse gives no memory size. [102]");
  });

  test("a node that is local-only or has no figure takes no guest", async () => {
    const rows = [
      node("a"),
      vm("101"),
      node("b", { metrics: {} }),
      node("c", LOCAL_ONLY),
      node("d", { metrics: {}, ...LOCAL_ONLY }),
    ];
    const { told, survey, limits } = await impactOf("a", rows);
    expect(told("no_room")).toEqual(["no_room 101: No other node is known to be in service with memory free."]);
    expect(gapsIn(survey).filter((gap) => /room/.test(gap))).toEqual([
      "resources missing, room on b: Pulse gives no free memory. [b]",
    ]);
    expect(limits).toContain("room leaves out the nodes that are local-only.");
  });

  test("a local-only guest is not weighed", async () => {
    const { guestsFit, room, limits } = await impactOf("a", [node("a"), node("b"), vm("101", LOCAL_ONLY)]);
    expect([guestsFit, room.needs.size]).toEqual([undefined, 0]);
    expect(limits).toContain("room leaves out the guests that are local-only.");
  });
});

test.each([
  ["a node with no running guest", [node("a"), node("b"), vm("101", { status: "offline" })], true],
  ["a host in no cluster, with no guest", [row("agent", "a")], undefined],
  ["a host in no cluster", [row("agent", "a"), vm("101")], false],
  ["the only node of its cluster", [node("a"), vm("101")], false],
  ["a guest with a guest inside", [row("vm", "a"), vm("101")], undefined],
])("nothing is placed for %s", async (_title, rows, fits) => {
  const { room, guestsFit, told } = await impactOf("a", rows);
  const nowhere = "no_room a: Pulse knows no other node in a cluster with it, so its guests have nowhere to move.";
  expect([room, guestsFit, told("no_room")]).toEqual([undefined, fits, fits === false ? [nowhere] : []]);
});

test("a guest inside a guest moves with it, and is not placed", async () => {
  const rows = [node("a"), node("b"), vm("101"), row("vm", "inner", { parentId: "101" })];
  expect(await impactOf("a", rows)).toMatchObject({ guestsFit: true });
});

describe("stores", () => {
  const using30 = { metrics: { disk: space(70) } };
  const withSpace = (gib) => ({ metrics: { disk: space(gib) } });

  test.each([
    ["has just the space", store("b", "one", {}, withSpace(30)), true],
    ["has too little space", store("b", "one", {}, withSpace(29)), false],
    ["has no figure", store("b", "one", {}, { metrics: {} }), true],
    ["is shared, and needs no space", store("b", "one", SHARED, withSpace(1)), true],
    ["is disabled", store("b", "one", { enabled: false }), false],
    ["is not active", store("b", "one", { active: false }), false],
    ["has another name", store("b", "two"), false],
  ])("a move to a store that %s", async (_title, other, fits) => {
    const { told } = await impactOf("a", [
      node("a"),
      node("b"),
      store("a", "one"),
      other,
      lxc("101", ["one"], using30),
    ]);
    expect(told("no_room")).toEqual(fits ? [] : [`no_room 101: ${NO_STORE}`]);
  });

  test("a container needs each of its stores, and a VM one of those that it may be on", async () => {
    const stores = [store("a", "one"), store("a", "two"), store("b", "one")];
    const { blocking } = await impactOf("a", [node("a"), node("b"), stores, lxc("101", ["one", "two"]), vm("102")]);
    expect(blocking("no_room")).toEqual(["101"]);
  });

  test.each([
    [
      "a container's local store is named",
      [lxc("101", ["one"])],
      "On local storage (one). A move must copy its disks.",
    ],
    [
      "only its local store is",
      [lxc("101", ["one", "nas"]), store("a", "nas", SHARED)],
      "On local storage (one). A move must copy its disks.",
    ],
    [
      "a local-only store is not named",
      [lxc("101", ["x"]), store("a", "x", {}, LOCAL_ONLY)],
      "On local storage. A move must copy its disks.",
    ],
    [
      "a VM has only local stores",
      [vm("101")],
      "On local storage, as no shared store could hold it. A move must copy its disks.",
    ],
    ["a container is on a shared store", [lxc("101", ["nas"]), store("a", "nas", SHARED)]],
  ])("%s", async (_title, rows, ...messages) => {
    const { told } = await impactOf("a", [node("a"), node("b"), store("a", "one"), rows]);
    expect(told("local_storage")).toEqual(messages.map((message) => `local_storage 101: ${message}`));
  });

  const mixed = [
    node("a"),
    withFree("b", 60),
    withFree("c", 20),
    store("a", "one"),
    store("a", "nas", SHARED),
    store("b", "nas", SHARED),
  ];

  test("a VM that may be on a local or a shared store is a doubt, and no blocker", async () => {
    const { told, limits } = await impactOf("a", [mixed, vm("101")]);
    expect(told("local_storage")).toEqual([]);
    expect(limits).toContain("VMs may be on local storage (one), which is not empty.");
  });

  test.each([
    ["is current", {}, 4, "c", "A move to its replica on c is quick."],
    ["is on too small a node", {}, 30, "b", "Its replica's node cannot take it, so a move must copy its disks."],
    ["is switched off", { enabled: false }, 4, "b"],
    ["fails", { error: "no space" }, 4, "b"],
    ["is another guest's", { guestId: 102 }, 4, "b"],
  ])("a replica that %s", async (_title, job, gib, host, ...moves) => {
    const impact = await impactOf("a", [mixed, vm("101", { gib })], { replication: [replicaOf("101", "c", job)] });
    expect(placed(impact)).toEqual({ 101: host });
    expect(impact.told("local_storage")).toEqual(moves.map((move) => `local_storage 101: On local storage. ${move}`));
  });

  test("a larger guest that can go anywhere leaves a replica's node to the guest that needs it", async () => {
    const rows = [node("a"), withFree("b", 18), withFree("c", 20), vm("101", { gib: 8 }), vm("102", { gib: 16 })];
    const impact = await impactOf("a", rows, { replication: [replicaOf("101", "c")] });
    expect(placed(impact)).toEqual({ 101: "c", 102: "b" });
  });

  test.each([
    ["has its shared datastore", true, ["san"], true],
    ["lacks its shared datastore", true, ["other"], false],
    ["does not say which datastores it has", true, [], true],
    ["lacks its local datastore", false, ["other"], true],
  ])("a move to an ESXi host that %s", async (_title, shared, datastoreNames, fits) => {
    const vmware = (fields) => ({ vmware: { connectionName: "vc", clusterId: "c", ...fields } });
    const { guestsFit } = await impactOf("a", [
      row("agent", "a", vmware()),
      row("agent", "b", { ...vmware({ datastoreNames }), metrics: { memory: space(50) } }),
      row("storage", "san", { ...vmware(), storage: { shared } }),
      row("storage", "other", { ...vmware(), storage: SHARED }),
      row("vm", "web", { parentId: "a", ...vmware({ datastoreNames: ["san"] }), metrics: { memory: { total: GIB } } }),
    ]);
    expect(guestsFit).toBe(fits);
  });
});
