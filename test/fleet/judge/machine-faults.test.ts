// One fault of a machine is one problem, however many rows and alerts tell of it.
import { expect, describe as group, test } from "vitest";
import { isNotable } from "../../../src/fleet/checks/symptom.ts";
import { nextStep } from "../../../src/fleet/judge/advice.ts";
import { describe } from "../../../src/fleet/judge/describe.ts";
import { problemsOfAlerts } from "../../../src/fleet/judge/judge.ts";
import { handleOf } from "../../../src/fleet/judge/problem.ts";
import { redact } from "../../../src/fleet/present/redact.ts";
import { alertOn, NOW, problemsIn, readsOf, riskOf, row, symptomsIn } from "../../support/checks.ts";

const notable = (rows, alerts = []) => problemsIn({ rows, alerts }).filter(({ symptoms }) => symptoms.some(isNotable));
/** Each item as its check and the resource that it names. */
const itemsIn = (rows, alerts = []) =>
  notable(rows, alerts)
    .map(({ topic, resource }) => `${topic.check} ${resource.name}`)
    .sort();

const host = (fields = {}) => row("agent", "nas", { agent: { agentId: "a1" }, ...fields });
const pool = (zfsPool, fields = {}, type = "zfspool") =>
  row("storage", "tank", {
    parentId: "nas",
    storage: { type, zfsPool: { name: "tank", state: "DEGRADED", ...zfsPool } },
    ...fields,
  });
const disk = (name, risk, physicalDisk = {}, fields = {}) =>
  row("physical_disk", name, {
    parentId: "nas",
    status: "warning",
    physicalDisk: { devPath: `/dev/${name}`, risk, ...physicalDisk },
    ...fields,
  });
const FAILED = riskOf(["health_status", "critical", "Disk reports health status FAILED"]);
const WORN = riskOf(
  ["wearout_low", "warning", "SSD life remaining is 7%"],
  ["nvme_percentage_used_high", "warning", "93%"],
);
const faulted = (name) => pool({ devices: [{ name, state: "FAULTED" }] });

group("a failed disk", () => {
  test.each([
    ["/dev/sdb1", {}],
    ["sdb", { devPath: "sdb" }],
    ["/dev/nvme0n1p3", { devPath: "/dev/nvme0n1" }],
    ["nvme0n1", { devPath: "nvme0" }],
    ["/dev/disk/by-id/ata-WDC_WD40_WD-X1-part1", { serial: "WD-X1" }],
    ["nvme-Samsung_SSD_S64X_1-part3", { serial: "S64X" }],
    ["/dev/disk/by-id/wwn-0x5000c500a1-part1", { wwn: "0x5000c500a1" }],
    ["scsi-35000c500a1", { wwn: "naa.5000c500a1" }],
    ["nvme-eui.002538b1-part3", { wwn: "eui.002538b1" }],
  ])("is told under the pool that calls it %s", (member, fields) => {
    expect(itemsIn([host(), faulted(member), disk("sdb", FAILED, fields)])).toEqual(["zfs.pool tank"]);
  });

  test.each([
    ["sdba1", {}],
    ["nvme0n2", { devPath: "/dev/nvme0n1" }],
    ["ata-WDC_WD40_WD-X12", { serial: "WD-X1" }],
    ["wwn-0x5000c500a2", { wwn: "0x5000c500a1" }],
  ])("is not taken for the pool's %s", (member, fields) => {
    expect(itemsIn([host(), faulted(member), disk("sdb", FAILED, fields)])).toEqual([
      "disk.health sdb",
      "zfs.pool tank",
    ]);
  });

  test("is not taken for another host's disk of that name", () => {
    const rows = [host(), row("agent", "other"), faulted("sdb"), disk("sdb", FAILED, {}, { parentId: "other" })];
    expect(itemsIn(rows)).toEqual(["disk.health sdb", "zfs.pool tank"]);
  });

  test("is told under the pool that has only counted its errors", () => {
    const tank = pool({ state: "ONLINE", devices: [{ name: "sdb", state: "ONLINE", readErrors: 9 }] });
    expect(itemsIn([host(), tank, disk("sdb", FAILED)])).toEqual(["zfs.pool tank"]);
  });

  test("gives its agent's alert the handle of the pool, in events too", () => {
    const rows = [host(), faulted("sdb"), disk("sdb", FAILED)];
    const alerts = [alertOn("agent:a1/disk:sdb", "disk-health", { severity: "critical" })];
    const ofEvents = problemsOfAlerts(alerts, readsOf({ rows }).inventory, NOW);
    expect(ofEvents.map(handleOf)).toEqual(notable(rows).map(handleOf));
  });

  test("is told under the RAID array that has marked it faulty, after the array", () => {
    const devices = [
      { device: "/dev/sda1", state: "active sync" },
      { device: "/dev/sdb1", state: "faulty" },
    ];
    const raid = [{ device: "/dev/md2", devices, risk: riskOf(["raid_degraded", "critical", "md2 has failed"]) }];
    const rows = [host({ agent: { agentId: "a1", raid } }), disk("sda", WORN), disk("sdb", FAILED)];
    const alerts = [alertOn("agent:a1/disk:sdb", "disk-health", { severity: "critical" })];
    expect(notable(rows, alerts).map(describe)).toEqual([
      "md2 has failed; sdb: Disk reports health status FAILED",
      "SSD life remaining is 7%; 93%",
    ]);
  });

  test("is told once on TrueNAS, which repeats it on the pool and the host", () => {
    const incidents = [
      { code: "zfs_device_state", severity: "critical", summary: "ZFS device sdb in pool tank is FAULTED" },
    ];
    const devices = [
      { name: "1f3a", disk: "sdb", state: "FAULTED" },
      { name: "77b0", disk: "sda", state: "ONLINE" },
    ];
    const rows = [
      host({
        status: "warning",
        truenas: { storageRisk: riskOf(["zfs_pool_state", "warning", "DEGRADED"]) },
        incidents,
      }),
      pool({ devices }, { status: "warning", incidents }, "zfs-pool"),
      disk("sdb", FAILED, {}, { parentId: "tank", incidents }),
      disk("sda", WORN, {}, { parentId: "tank" }),
    ];
    expect(itemsIn(rows, [alertOn("sdb", "disk-health")])).toEqual(["disk.health sda", "zfs.pool tank"]);
  });

  test("is told under its TrueNAS pool even where that lists no members", () => {
    const degraded = disk("sdc", riskOf(["truenas_disk_state", "warning", "DEGRADED"]), {}, { parentId: "tank" });
    const other = pool({ name: "other" }, { id: "other", name: "other" }, "zfs-pool");
    const problems = notable([host({ truenas: {} }), other, pool({}, {}, "zfs-pool"), degraded]);
    expect(problems.map(describe)).toEqual(["ZFS pool other is DEGRADED", "ZFS pool tank is DEGRADED; sdc: DEGRADED"]);
  });

  test("is one problem on Unraid, and not one each for host, array and disk", () => {
    const ofArray = riskOf(["unraid_disabled_disks", "critical", "Unraid array reports 1 disabled disk(s)"]);
    const rows = [
      host({ status: "warning", agent: { storageRisk: ofArray, unraid: { arrayStarted: true, risk: ofArray } } }),
      row("storage", "array", { parentId: "nas", status: "warning", storage: { type: "unraid-array", risk: ofArray } }),
      disk(
        "sdc",
        riskOf(["unraid_disk_state", "critical", "disk2 is DISABLED"]),
        { health: "FAILED" },
        { parentId: "array" },
      ),
    ];
    expect(notable(rows).map(describe)).toEqual([expect.stringContaining("disk2 is DISABLED")]);
  });
});

test.each([
  ["is not listed", []],
  ["is online", [{ name: "sda", state: "ONLINE" }]],
  ["is a spare", [{ name: "sda", state: "AVAIL" }]],
  ["has a checksum error", [{ name: "sda", state: "ONLINE", checksumErrors: 1 }]],
])("a worn disk that %s in a degraded pool stays its own problem", (_, members) => {
  const tank = pool({ devices: [...members, { name: "sdb", state: "FAULTED" }] });
  expect(itemsIn([host(), tank, disk("sda", WORN), disk("sdb", FAILED)])).toEqual(["disk.health sda", "zfs.pool tank"]);
});

test("TrueNAS's SMART alert about a disk that still works is the disk's problem alone", () => {
  const incidents = [{ code: "truenas_smart", severity: "warning", summary: "Device /dev/sda has 8 bad sectors" }];
  const rows = [
    host({ status: "warning", truenas: {}, incidents }),
    pool({ state: "ONLINE" }, { status: "warning", incidents }, "zfs-pool"),
    disk("sda", undefined, {}, { parentId: "tank", incidents }),
  ];
  expect(itemsIn(rows)).toEqual(["disk.health sda"]);
});

test("a TrueNAS's own alert is a problem, even while it repeats that of a pool", () => {
  const ofPool = { severity: "warning", summary: "Pool tank is degraded" };
  const incidents = [ofPool, { severity: "critical", summary: "The UPS is on battery" }];
  const rows = [host({ status: "warning", truenas: {}, incidents }), pool({}, { incidents: [ofPool] })];
  expect(notable(rows).map(describe)).toEqual(["The UPS is on battery", "ZFS pool tank is DEGRADED"]);
});

test("a locked dataset, its alert and its share are one problem", () => {
  const rows = [
    row("storage", "vault", { status: "offline", storage: { type: "zfs-dataset" }, tags: ["state:locked"] }),
    row("network-share", "smb", {
      parentId: "vault",
      status: "warning",
      truenas: { share: { enabled: true, locked: true } },
    }),
  ];
  expect(itemsIn(rows, [alertOn("vault", "zfs-pool-state")])).toEqual(["truenas.dataset vault"]);
});

const sensors = { custom: [{ id: "UPS", status: "critical" }] };
const expiring = { incidents: [{ code: "certificate_expiring", severity: "warning", summary: "5 days" }] };
test.each([
  ["host.sensor", [host({ agent: { agentId: "a1", sensors } })], [["agent:a1/custom:ups", "custom-sensor"]]],
  ["temperature.high", [host({ temperature: 99 })], [["nas", "temperature"]]],
  [
    "guest.down",
    [row("vm", "web", { status: "offline", proxmox: { runtimeStatus: "paused" } })],
    [["web", "powered-off"]],
  ],
  [
    "mail.queue",
    [row("pmg", "mx", { pmg: { queueDeferred: 900 } })],
    [
      ["mx", "queue-deferred"],
      ["mx", "message-age"],
    ],
  ],
  [
    "probe.certificate",
    [row("network-endpoint", "site", { status: "warning", ...expiring })],
    [["site", "certificate"]],
  ],
  [
    "disk.health",
    [host(), disk("sda", FAILED)],
    [
      ["agent:a1/disk:sda", "disk-health"],
      ["agent:a1/disk_temp:dev-sda", "diskTemperature"],
    ],
  ],
  [
    "zfs.pool",
    [host(), faulted("sdb")],
    [
      ["tank/zfs-pool:tank", "zfs-pool-state"],
      ["tank/zfs-pool:tank/device:sdb", "zfs-device"],
    ],
  ],
  [
    "unraid.array",
    [host({ agent: { agentId: "a1", unraid: { arrayStarted: false } } })],
    [["agent:a1/storage:unraid-array", "storage-topology"]],
  ],
  [
    "raid.array",
    [host({ agent: { agentId: "a1", raid: [{ device: "md2", state: "degraded" }] } })],
    [["agent:a1/raid:md2", "raid"]],
  ],
])("Pulse's alerts join the problem of %s, which keeps its handle", (check, rows, ofAlerts) => {
  const alerts = ofAlerts.map(([id, kind]) => alertOn(id, kind));
  const problems = notable(rows, alerts);
  expect(problems).toMatchObject([{ topic: { check }, state: "open", alerts }]);
  expect(problems.map(handleOf)).toEqual(notable(rows).map(handleOf));
});

test("a paused guest is called paused, although its alert says that it is powered off", () => {
  const rows = [row("vm", "web", { status: "offline", proxmox: { runtimeStatus: "paused" } })];
  expect(notable(rows, [alertOn("web", "powered-off")]).map(describe)).toEqual([expect.stringContaining("paused")]);
});

group("an alert about an array that is whole", () => {
  const raid = [{ device: "/dev/md2", state: "clean", totalDevices: 3, activeDevices: 2, spareDevices: 1 }];
  const rows = [host({ agent: { agentId: "a1", raid } })];
  const itemsOf = (message, state = "open") =>
    itemsIn(rows, [alertOn("agent:a1/raid:md2", "raid", { message, state })]);

  test.each(["RAID array /dev/md2 is degraded", "array check p in progress (41%)"])(
    "is no item when it says %s",
    (message) => {
      expect(itemsOf(message)).toEqual([]);
    },
  );

  test.each([
    ["RAID array /dev/md3 is degraded", "open"],
    ["RAID array /dev/md2 has 1 failed device(s)", "open"],
    ["array check p in progress; Unraid parity protection is unavailable", "open"],
    ["RAID array /dev/md2 is degraded", "resolved"],
  ])("stands when it says %s, and is %s", (message, state) => {
    expect(itemsOf(message, state)).toEqual(["raid.array nas"]);
  });
});

test.each([
  ["with", [row("ceph", "reef", { ceph: { fsid: "f", healthStatus: "HEALTH_ERR" } })]],
  ["without", []],
])("several agents' reports of one Ceph cluster are one problem, %s a row for that cluster", (_, rows) => {
  const hosts = ["a", "b"].map((name) =>
    row("agent", name, { agent: { ceph: { fsid: "f", healthStatus: "HEALTH_WARN" } } }),
  );
  expect(notable([...hosts, ...rows])).toHaveLength(1);
});

test("the pools of a Ceph in error are no problems of their own", () => {
  const rows = [
    row("ceph", "reef", { status: "offline", ceph: { healthStatus: "HEALTH_ERR" } }),
    row("storage", "rbd", { status: "offline", proxmox: {}, storage: { type: "ceph", enabled: true, active: false } }),
  ];
  expect(itemsIn(rows)).toEqual(["ceph.health reef"]);
});

test("the checks of an agent that has stopped running them are one problem, with its alert", () => {
  const availability = { available: false, probeOutcome: "indeterminate", probeAgentId: "a1" };
  const checks = ["a", "b"].map((name) => row("network-endpoint", name, { status: "warning", availability }));
  expect(itemsIn([host(), ...checks], [alertOn("agent:a1", "external-probe-unavailable")])).toEqual([
    "probe.failing nas",
  ]);
});

test("all resources of a new type are one problem, and one that is offline is a problem of its own", () => {
  const rows = ["online", "online", "offline"].map((status, index) => row("ups", `ups${index}`, { status }));
  expect(itemsIn(rows)).toEqual(["resource.down ups2", "resource.new-type ups0"]);
});

test("the guests whose state is unknown because their node is down are part of its problem", () => {
  const guests = ["a", "b"].map((name) =>
    row("vm", name, { parentId: "nas", status: "unknown", proxmox: { runtimeStatus: "unknown" } }),
  );
  const rows = [host({ status: "offline", lastSeen: new Date(NOW).toISOString() }), ...guests];
  expect(notable(rows).map(describe)).toEqual(["It is offline; down with it: a, b"]);
});

test.each([
  [
    "a disk",
    disk("sda", FAILED, {
      smart: {
        reallocatedSectors: 1,
        pendingSectors: 2,
        offlineUncorrectable: 4,
        mediaErrors: 8,
        udmaCrcErrors: 16,
        powerOnHours: 99,
      },
    }),
    31,
  ],
  [
    "a pool",
    pool({ readErrors: 1, scan: "scrub with 8 errors", devices: [{ name: "sda", writeErrors: 2, checksumErrors: 4 }] }),
    15,
  ],
  ["an array", host({ agent: { raid: [{ failedDevices: 2, risk: FAILED }] } }), 2],
])("the symptoms of %s count its errors, so that a rise can be seen", (_, resource, errors) => {
  expect(symptomsIn({ rows: [resource] })[0].errors).toBe(errors);
});

test.each([
  ["health_status", "critical", "smartHealthFailure"],
  ["pending_sectors", "critical", "smartPending"],
  ["wearout_low", "critical", "smartLifeCritical"],
  ["wearout_low", "warning", "smartLifeWarning"],
  ["nvme_available_spare_low", "critical", "smartSpareCritical"],
])("a disk's %s that is %s is silenced where %s is zero", (code, severity, setting) => {
  const rows = [host(), disk("sda", riskOf([code, severity, "It ages"]))];
  const settings = { enabled: true, agentDefaults: { [setting]: 0 } };
  expect(problemsIn({ rows, settings })).toMatchObject([{ state: "silenced", severity: "warning" }]);
});

test.each([
  [{ proxmox: {}, storage: { type: "lvmthin" } }, "pvesm status --storage one"],
  [{ proxmox: {}, storage: { type: "zfspool" } }, "zfs list -o space"],
  [{ proxmox: {}, storage: { type: "ceph" } }, "ceph df"],
  [{ storage: { type: "pbs-datastore" } }, "df -h"],
])("the command for the full store %j is %s", (fields, command) => {
  const [problem] = notable([row("storage", "one", { metrics: { disk: { percent: 96 } }, ...fields })]);
  expect(redact(nextStep(problem), { addresses: false, paths: false, localOnly: false })).toContain(`\`${command}\``);
});
