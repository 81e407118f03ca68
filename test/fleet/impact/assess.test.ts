import { describe, expect, test } from "vitest";
import { canBeAssessed } from "../../../src/fleet/impact/assess.ts";
import { BLOCKER_LABELS } from "../../../src/fleet/impact/blocker.ts";
import { isCluster, planReboots } from "../../../src/fleet/impact/plan.ts";
import { summariseImpact } from "../../../src/fleet/impact/summary.ts";
import { ago, LOCAL_ONLY, riskOf, row, STALE } from "../../support/checks.ts";
import { engine } from "../../support/container-rows.ts";
import { impactOf, lxc, namesIn, node, space, store, vm } from "../../support/downtime.ts";
import { surveyOf } from "../../support/surveys.ts";

const STALE_ALERTS = { "/api/ai/patrol/attention": { data: [], summary: { coverageState: "partial" } } };
const LOCKED = { proxmox: { lock: "migrate" } };
const CEPH = row("ceph", "ceph", { identity: { hostnames: ["lab"] }, ceph: { healthStatus: "HEALTH_ERR" } });

test("machines, stores, containers and their groups can be assessed, and clusters planned", () => {
  const types = ["agent", "vm", "storage", "app-container", "pod", "compose-project", "tag"];
  const clusters = ["proxmox-cluster", "vmware-cluster", "vcenter", "k8s-cluster"];
  const all = [...types, ...clusters, "physical_disk"];
  expect(all.filter((type) => canBeAssessed({ type }))).toEqual(types);
  expect(all.filter((type) => isCluster({ type }))).toEqual(clusters);
});

test("each kind of blocker has a label of its own", () => {
  const labels = Object.values(BLOCKER_LABELS);
  expect([...new Set(labels)].filter(Boolean)).toEqual(labels);
});

describe("the verdict", () => {
  const MUTED = { operator: { a: { monitoringMode: "muted" } } };

  test.each([
    ["nothing in the way", node("a"), {}, "no_blocker_seen"],
    ["a gap", node("a"), { answers: STALE_ALERTS }, "unknown"],
    ["a blocker and a gap", node("a", LOCKED), { answers: STALE_ALERTS }, "wait"],
    ["a muted host", node("a"), MUTED, "no_blocker_seen"],
    ["a muted host whose readings are old", node("a", STALE), MUTED, "unknown"],
  ])("with %s", async (_title, host, given, expected) => {
    expect((await impactOf("a", [host], given)).verdict).toBe(expected);
  });
});

test.each([
  ["Proxmox", node("a"), ["nothing of HA, quorum", "Tasks such as"]],
  ["Ceph", CEPH, ["nothing of HA, quorum"]],
  ["VMware", row("agent", "a", { vmware: { overallStatus: "green" } }), ["DRS rules"]],
  ["any other host", row("agent", "a"), []],
])("the limits of %s are stated, and no other platform's", async (_title, target, expected) => {
  const { limits } = await impactOf(target.id, [target]);
  const phrases = ["over the network", "nothing of HA, quorum", "Tasks such as", "DRS rules", "Taken to run", "muted"];
  expect(phrases.filter((phrase) => limits.includes(phrase))).toEqual(["over the network", ...expected]);
});

test("a host that is matched by name is named as a guess, unless it is local-only", async () => {
  const guest = { ...vm("101"), name: "web" };
  expect((await impactOf("101", [guest, engine("web")])).limits).toContain("does not confirm: web.");
  expect((await impactOf("101", [guest, engine("web", {}, LOCAL_ONLY)])).limits).not.toContain("does not confirm");
});

test("a local-only guest's blocker keeps its reason to itself", async () => {
  const { told } = await impactOf("a", [node("a"), vm("101", { ...LOCKED, ...LOCAL_ONLY })]);
  expect(told("withheld", "locked")).toEqual([
    "withheld 101: A local-only resource gives a reason to wait. Its details are withheld: look in Pulse.",
  ]);
});

describe("storage", () => {
  const pool = (state, rest = {}) => store("a", "tank", { type: "zfspool", zfsPool: { name: "tank", state } }, rest);
  const disk = (physicalDisk, status = "online") =>
    row("physical_disk", "sda", { parentId: "a", status, physicalDisk });
  const AWAY = store("a", "tank", { active: false, enabled: true }, { status: "offline" });

  test.each([
    ["a degraded pool blocks its node", "a", pool("DEGRADED"), ["tank"]],
    ["it does not block a guest on it", "101", pool("DEGRADED"), []],
    ["a store that is away blocks a guest on it", "101", AWAY, ["tank"]],
    ["it does not block itself", "a/tank", AWAY, []],
    ["a failed disk blocks its node", "a", disk({ health: "FAILED" }, "offline"), ["sda"]],
    ["a worn disk does not", "a", disk({ health: "PASSED", wearout: 8 }), []],
    ["a warm disk does not", "a", disk({ risk: riskOf(["temperature_high", "warning", "Warm"]) }, "warning"), []],
    ["a full store does not", "a", store("a", "tank", {}, { metrics: { disk: space(1) } }), []],
    ["a store that is switched off does not", "101", store("a", "tank", { enabled: false }), []],
    ["a sick Ceph blocks a node of its cluster", "a", CEPH, ["ceph"]],
    ["another cluster's does not", "a", { ...CEPH, identity: { hostnames: ["far"] } }, []],
  ])("%s", async (_title, target, part, expected) => {
    const { blocking } = await impactOf(target, [node("a"), lxc("101", ["tank"]), part]);
    expect(blocking("storage_unwell")).toEqual(expected);
  });

  test("a muted disk that has failed still blocks its node", async () => {
    const operator = { sda: { monitoringMode: "muted" } };
    const { blocking } = await impactOf("a", [node("a"), disk({ health: "FAILED" }, "offline")], { operator });
    expect(blocking("storage_unwell")).toEqual(["sda"]);
  });

  test("a fault that is told along with a local-only resource is withheld", async () => {
    const rows = [node("a"), pool("DEGRADED"), { ...pool("DEGRADED", LOCAL_ONLY), id: "a/secret", name: "secret" }];
    const { blocking } = await impactOf("a", rows);
    expect([blocking("storage_unwell"), blocking("withheld")]).toEqual([[], ["secret"]]);
  });

  test("a store is in use by its guests and its shares", async () => {
    const share = row("network-share", "media", { parentId: "a/one" });
    const rows = [node("a"), store("a", "one"), store("a", "two"), lxc("101", ["one"]), vm("102"), share];
    expect((await impactOf("a/one", rows)).told("in_use")).toEqual([
      "in_use 101: Running, with disks on this store.",
      "in_use media: Shared from this store.",
      "in_use 102: Running, and may have disks on this store. Pulse cannot tell.",
    ]);
    expect((await impactOf("a", rows)).told("in_use")).toEqual([]);
  });
});

describe("a plan", () => {
  const THREE = ["n10", "n2", "n1"].map((name) => node(name));
  const kindsOf = ({ blockers }) => blockers.map(({ kind }) => kind);

  async function plan(rows, given = {}) {
    const { survey, inventory } = surveyOf({
      rows: [node("far", { proxmox: { instance: "far", clusterName: "far" } }), ...rows],
      ...given,
    });
    const planned = await planReboots(
      survey,
      inventory.groups.unlisted.find(({ name }) => name === "lab") ?? inventory.get("empty"),
      inventory,
    );
    return {
      ...planned,
      order: namesIn(planned.steps.map(({ target }) => target)),
      limits: String(survey.notCovered()),
    };
  }

  test("orders like nodes by name, as a person counts", async () => {
    const { limits, ...rest } = await plan(THREE);
    expect(rest).toMatchObject({ order: ["n1", "n2", "n10"], verdict: "no_blocker_seen", hasRoomToLoseAnyNode: true });
    expect(limits).not.toMatch(/local-only|no node/);
  });

  test.each([
    ["more guests", [vm("101", { on: "n1" })], ["n2", "n10", "n1"]],
    [
      "more blockers",
      [vm("101", { on: "n1", ...LOCKED }), vm("201", { on: "n2" }), vm("202", { on: "n2" })],
      ["n10", "n2", "n1"],
    ],
    [
      "no room",
      [vm("101", { on: "n1", gib: 99 }), ...["201", "202"].map((name) => vm(name, { on: "n2", ...LOCKED }))],
      ["n10", "n2", "n1"],
    ],
  ])("puts a node with %s later", async (_title, guests, order) => {
    expect((await plan([...THREE, ...guests])).order).toEqual(order);
  });

  test.each([
    [
      "a local-only node",
      [...THREE, node("secret", LOCAL_ONLY)],
      {},
      "order leaves out the nodes that are local-only.",
    ],
    ["part of the inventory", THREE, { whole: false }, ""],
    ["no node", [row("k8s-cluster", "empty")], {}, "Pulse lists no node of this cluster."],
  ])("with %s promises nothing", async (_title, rows, given, limit) => {
    expect(await plan(rows, given)).toMatchObject({
      verdict: "unknown",
      hasRoomToLoseAnyNode: undefined,
      limits: expect.stringContaining(limit),
    });
  });

  test("names the node whose guests fit nowhere, and waits", async () => {
    const { withoutRoom, hasRoomToLoseAnyNode, verdict } = await plan([...THREE, vm("101", { on: "n1", gib: 99 })]);
    expect([namesIn(withoutRoom), hasRoomToLoseAnyNode, verdict]).toEqual([["n1"], false, "wait"]);
  });

  test("leaves the room open if one node's guests could not be weighed", async () => {
    expect((await plan([...THREE, vm("101", { on: "n1", gib: 0 })])).hasRoomToLoseAnyNode).toBeUndefined();
  });

  test("tells once what holds up every node, the most pressing first", async () => {
    const planned = await plan([CEPH, node("a"), node("b"), node("c", { status: "offline" })]);
    expect(kindsOf(planned)).toEqual(["quorum", "quorum", "peer_down", "storage_unwell"]);
    expect([planned.order[0], planned.steps.flatMap(kindsOf)]).toEqual(["c", []]);
  });

  test("leaves a node its own blockers, even if it is the only one", async () => {
    expect((await plan([node("a"), node("b")])).steps.map(kindsOf)).toEqual([["quorum"], ["quorum"]]);
    expect((await plan([node("a", LOCKED)])).steps.map(kindsOf)).toEqual([["locked"]]);
  });
});

describe("the summary of a guest's impact", () => {
  const inside = row("docker-host", "dock", { parentId: "101" });
  const guest = (fields = {}) => row("system-container", "101", fields);

  test.each([
    ["no blocker", [guest()], {}, "Impact", ["no blocker seen", "Pulse cannot see HA"]],
    ["a blocker", [guest(LOCKED), inside], {}, "Wait", ["locked by a task", "stops 1 more"]],
    ["a blocker and a gap", [guest(LOCKED)], STALE_ALERTS, "Wait", ["locked by a task", "not fully checked"]],
    ["a gap", [guest(), inside], STALE_ALERTS, "Impact", ["not fully checked", "stops 1 more"]],
    ["a local-only guest", [guest(LOCAL_ONLY)], {}, "Impact", ["not checked"]],
  ])("with %s", async (_title, data, answers, label, points) => {
    const postures = { data: [{ subjectResourceId: "101", state: "protected", lastSuccessfulPointAt: ago(60_000) }] };
    const { survey } = surveyOf({
      answers: {
        "/api/recovery/postures": postures,
        "/api/resources": { data },
        "/api/resources/101": data[0],
        ...answers,
      },
    });
    expect(await summariseImpact(survey, "101")).toEqual({ label, points });
  });
});
