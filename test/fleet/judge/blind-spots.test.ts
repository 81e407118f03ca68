import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/time.ts";
import { noteBlindSpots } from "../../../src/fleet/judge/blind-spots.ts";
import { ago, LOCAL_ONLY, NOW, only, readsOf, row } from "../../support/checks.ts";

function namedIn(given) {
  const named = [];
  const survey = {
    now: NOW,
    note: ({ what, why }) => named.push(`unchecked: ${what}: ${why}`),
    noteNotCovered: (sentence) => named.push(sentence),
  };
  const { inventory } = readsOf(given);
  noteBlindSpots(survey, inventory.all, inventory);
  return named;
}

const disk = { used: 1, total: 4 };
const onZfs = { disks: [{ filesystem: "ext4" }, { filesystem: "zfs" }] };
const memoryOf = (state, age = 0) => ({ disk, memory: { ...disk, observation: { state, observedAt: ago(age) } } });
const NO_CACHE_FIGURE = "Memory use of one: Pulse has no figure that leaves out the cache.";

test.each([
  ["storage", { storage: { type: "zfspool" }, parentName: "pve" }, "ZFS health of one on pve"],
  ["storage", { storage: { type: "zfspool", zfsPool: { state: "UNKNOWN" } } }, "ZFS health of one"],
  ["vm", { proxmox: { diskStatusReason: "permission-denied" } }, "Disk use of one"],
  ["vm", { proxmox: { diskStatusReason: "agent-error" } }, "Disk use of one"],
  ["vm", { proxmox: { diskStatusReason: "prev-agent-timeout" }, metrics: { disk } }, "Disk use of one"],
  ["vm", { metrics: memoryOf("last-known", HOUR + MINUTE) }, "Memory use of one"],
  ["pbs", { pbs: { connectionHealth: "healthy" } }, "CPU and memory use of one"],
  ["pmg", { pmg: {} }, "Mail queues of one"],
  ["pmg", { pmg: { nodes: [{ queueStatus: {} }, {}] } }, "Mail queues of one"],
  ["agent", { truenas: {} }, "Services of one"],
  ["agent", { vmware: {} }, "Alarms of one"],
])("what Pulse failed to read of the %s %j is unchecked", (type, fields, what) => {
  expect(namedIn(only(type, fields))).toEqual([expect.stringContaining(`unchecked: ${what}: Pulse `)]);
});

test("a failed read of a local-only resource is unchecked, without saying which or whose", () => {
  expect(namedIn(only("pmg", { pmg: {}, ...LOCAL_ONLY }))).toEqual([
    "unchecked: some readings of what is local-only: Pulse could not read them.",
  ]);
});

test.each([
  ["agent", { agent: onZfs }, "ZFS health of one: Pulse's agent does not report it."],
  ["agent", { agent: { unraid: {} } }, "Parity errors of one: Pulse does not read them."],
  ["vm", { metrics: { disk: { percent: -100, total: 4 } } }, "Disk use of one: Pulse has no figure from inside."],
  ["vm", { proxmox: { diskStatusReason: "agent-not-running" } }, "Disk use of one: Pulse has no figure from inside."],
  ["vm", { virtualMachine: {}, metrics: { disk } }, "Memory use of one: Pulse has only what is assigned."],
  ["vm", { metrics: memoryOf("last-known", HOUR) }, "Memory use of one: Pulse's last figure is old."],
  [
    "vm",
    { metrics: memoryOf("last-known", 3 * HOUR), proxmox: { backupInProgress: true } },
    "Memory use of one: Pulse's last figure is old.",
  ],
  ["vm", { metrics: memoryOf("unavailable") }, NO_CACHE_FIGURE],
  ["agent", { proxmox: { memory: { total: 4, usageUnavailable: true } } }, NO_CACHE_FIGURE],
])("what Pulse has no way to read of the %s %j is a standing limit", (type, fields, sentence) => {
  expect(namedIn(only(type, fields))).toEqual([sentence]);
});

test.each([
  ["storage", { storage: { type: "zfspool", zfsPool: { state: "ONLINE" } } }],
  ["storage", { storage: { type: "dir" } }],
  ["agent", { agent: onZfs, proxmox: {} }],
  ["agent", { agent: onZfs, truenas: { services: [{}] } }],
  ["vm", { metrics: { disk, memory: disk }, truenas: {} }],
  ["vm", { metrics: { disk }, agent: {}, proxmox: { diskStatusReason: "agent-timeout" } }],
  ["vm", { status: "offline" }],
  ["vm", LOCAL_ONLY],
  ["pbs", { pbs: { connectionHealth: "healthy" }, metrics: { memory: disk } }],
  ["pmg", { pmg: { nodes: [{ queueStatus: {} }] } }],
  ["agent", { vmware: { overallStatus: "green" } }],
])("nothing is named of the %s %j", (type, fields) => {
  expect(namedIn(only(type, fields))).toEqual([]);
});

const node = row("agent", "pve", { proxmox: { connectionHealth: "healthy", nodeName: "pve", instance: "lab" } });
const store = row("storage", "local", { parentId: "pve" });
const shared = row("storage", "nfs", { proxmox: { instance: "lab" }, storage: { shared: true, nodes: ["pve"] } });
const ssd = row("physical_disk", "ssd", { parentId: "pve" });

test.each([
  ["no store is unchecked", { rows: [node, ssd] }, [expect.stringMatching(/^unchecked: Stores of pve/)]],
  ["no disk is named", { rows: [node, store] }, ["Disk health of pve: Pulse lists no physical disk."]],
  ["a store and a disk is not named", { rows: [node, store, ssd] }, []],
  ["only a shared store is not named", { rows: [node, shared, ssd] }, []],
  ["neither, in a list that was cut, is not named", { rows: [node], whole: false }, []],
])("a Proxmox node with %s", (_title, given, expected) => {
  expect(namedIn(given)).toEqual(expected);
});
