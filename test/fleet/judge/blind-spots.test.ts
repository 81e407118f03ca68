import { expect, test } from "vitest";
import { noteBlindSpots } from "../../../src/fleet/judge/blind-spots.ts";
import { LOCAL_ONLY, only, readsOf } from "../../support/checks.ts";

function namedIn(given) {
  const sentences = [];
  noteBlindSpots({ noteNotCovered: (sentence) => sentences.push(sentence) }, readsOf(given).inventory.all);
  return sentences;
}

const disk = { used: 1, total: 4 };
const onZfs = { disks: [{ filesystem: "ext4" }, { filesystem: "zfs" }] };
const lastKnown = { ...disk, observation: { state: "last-known" } };

test.each([
  ["storage", { storage: { type: "zfspool" } }, "ZFS health of one: Pulse could not read it from Proxmox."],
  [
    "storage",
    { storage: { type: "zfspool", zfsPool: { state: "UNKNOWN" } } },
    "ZFS health of one: Pulse could not read it from Proxmox.",
  ],
  ["agent", { agent: onZfs }, "ZFS health of one: Pulse's agent does not report it."],
  ["agent", { agent: { unraid: {} } }, "Parity errors of one: Pulse does not read them."],
  ["vm", { metrics: { disk: { percent: -100, total: 4 } } }, "Disk use of one: Pulse has no figure from inside."],
  ["vm", { virtualMachine: {}, metrics: { disk } }, "Memory use of one: Pulse has only what is assigned."],
  ["vm", { metrics: { disk, memory: lastKnown } }, "Memory use of one: Pulse's last figure is old."],
  ["pmg", { pmg: {} }, expect.stringContaining("Mail queues of one")],
  ["pmg", { pmg: { nodes: [{ queueStatus: {} }, {}] } }, expect.stringContaining("Mail queues of one")],
  ["agent", { truenas: {} }, "Services of one: Pulse could not list them."],
  ["agent", { vmware: {} }, "Alarms of one: Pulse could not read them from vCenter."],
])("what Pulse has not read of the %s %j is named", (type, fields, sentence) => {
  expect(namedIn(only(type, fields))).toEqual([sentence]);
});

test.each([
  ["storage", { storage: { type: "zfspool", zfsPool: { state: "ONLINE" } } }],
  ["storage", { storage: { type: "dir" } }],
  ["agent", { agent: onZfs, proxmox: {} }],
  ["agent", { agent: onZfs, truenas: { services: [{}] } }],
  ["vm", { metrics: { disk, memory: disk }, truenas: {} }],
  ["vm", { status: "offline" }],
  ["vm", LOCAL_ONLY],
  ["pmg", { pmg: { nodes: [{ queueStatus: {} }] } }],
  ["agent", { vmware: { overallStatus: "green" } }],
])("nothing is named of the %s %j", (type, fields) => {
  expect(namedIn(only(type, fields))).toEqual([]);
});
