import { describe, expect, test } from "vitest";
import { jsonBytes } from "../../src/base/json.ts";
import { connectFleet } from "../support/fleet.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

async function assessorOf(fleet) {
  const { call } = connectFleet((await startReplay(fleet)).url);
  return (resourceId) => call("assess_impact", { resourceId });
}
const blocker = (kind, name, words = /./) =>
  expect.objectContaining({ kind, names: [name], message: expect.stringMatching(words) });

describe.skipIf(!hasRecordings)("assess_impact on the recorded fleets", () => {
  test("question 48: nothing that Pulse sees is against rebooting pve3, once its five guests are moved", async () => {
    const answer = await (await assessorOf("office"))("pve3");
    expect(answer).toMatchObject({ verdict: "no_blocker_seen", blockers: [], room: { neededGiB: 19 } });
    expect(answer.stops.names.toSorted()).toEqual(["dns2", "mail", "proxy", "search", "voip"]);
    expect(answer.room.nodes[0]).toMatchObject({ name: "pve1", freeGiB: expect.closeTo(44, 0), takesGiB: 19 });
    expect(answer.backups).toContain("5 of 5");
    expect(answer.notCovered.join()).toMatch(/HA, quorum/);
    expect(JSON.stringify(answer)).not.toMatch(/safe/i);
  });

  test("question 49: pve2 must wait for a backup, a guest with none on local storage, and one that fits nowhere", async () => {
    const { verdict, blockers } = await (await assessorOf("office"))("pve2");
    expect(verdict).toBe("wait");
    expect(blockers).toEqual(
      expect.arrayContaining([
        blocker("backup_running", "fileserver"),
        blocker("no_backup", "payroll"),
        blocker("local_storage", "payroll", /local-lvm/),
        blocker("no_room", "erp-db", /no other node/),
      ]),
    );
  });

  test.each(["pbs1", "pbs-main"])("%s must wait for the backup that is being written", async (name) => {
    expect((await (await assessorOf("office"))(name)).blockers).toEqual([blocker("backup_running", "fileserver")]);
  });

  test("a VMware host is unknown for its guests' backups, and is not told of limits on forecasts", async () => {
    const { verdict, room, backups, notCovered } = await (await assessorOf("datacentre"))("esxi-01.lab.local");
    expect([verdict, room.neededGiB, backups]).toEqual(["unknown", 24, undefined]);
    expect(notCovered.join()).not.toMatch(/growth/i);
  });

  test("a VMware datastore stops the VMs that are on it", async () => {
    const { stops } = await (await assessorOf("datacentre"))("analytics-vsan");
    expect(stops.names.toSorted()).toEqual(["client-portal-01", "finance-jump-01", "ops-observability-01"]);
  });

  test("a node with a degraded pool and a Docker host in a guest has both as blockers, within 3 KB", async () => {
    const assess = await assessorOf("datacentre");
    const answers = [await assess("West Production A"), await assess("West Production C")];
    expect(answers[0].blockers).toContainEqual(expect.objectContaining({ kind: "hosts_others" }));
    expect(answers[1].blockers).toContainEqual(blocker("storage_unwell", "west-c-service-pool", /DEGRADED/));
    for (const answer of answers) expect(jsonBytes(answer)).toBeLessThanOrEqual(3000);
  });
});

describe.skipIf(!hasRecordings)("patch day on the recorded office", () => {
  test("one call orders the nodes, sends dns1 to its replica, and says that pve2's guests have no room", async () => {
    const answer = await (await assessorOf("office"))("office");
    expect(answer.order.map(({ name }) => name)).toEqual(["pve3", "pve1", "pve2"]);
    expect(answer.order[1].move).toContainEqual({
      host: "pve2",
      guests: expect.arrayContaining(["dns1"]),
      overcommitted: true,
    });
    expect(answer).toMatchObject({ roomToLoseAnyNode: false, summary: expect.stringContaining("guests of pve2") });
    expect(jsonBytes(answer)).toBeLessThanOrEqual(5900);
  });

  test("a node's verdict in the plan is the one that it has alone, whatever is unchecked on the others", async () => {
    const assess = await assessorOf("office");
    const { order } = await assess("cluster");
    for (const { name, verdict } of order) expect(verdict, name).toBe((await assess(name)).verdict);
    expect(order[0].verdict).toBe("no_blocker_seen");
  });
});
