import { only, riskOf, row } from "../../../support/checks.ts";

const ofProxmox = (storage) => only("storage", { proxmox: {}, storage: { enabled: true, active: true, ...storage } });
const share = (fields) => only("network-share", { truenas: { share: { enabled: true, ...fields } } });
const datastore = (vmware) => only("storage", { vmware });
const pool = (fields, storage = {}) =>
  only("storage", { storage: { type: "zfspool", zfsPool: { name: "tank", state: "ONLINE", ...fields }, ...storage } });
const CORRUPT =
  "One or more devices has experienced an error resulting in data\n\tcorruption.  Applications may be affected.";
const CORRECTED =
  "One or more devices has experienced an unrecoverable error.  An attempt was made to correct the error.";
const HAS_ERRORS = "warning: ZFS pool tank has read, write or checksum errors";
const scan = "scrub repaired 0B in 01:00:00 with 30 errors on Sun";
const disk = (physicalDisk, status = "online", rest = {}) => only("physical_disk", { status, physicalDisk }, rest);
const samsung = { model: "Samsung SSD 980 PRO 1TB", health: "FAILED" };
const OVERRULED = "unknown minor: SMART says FAILED, which Pulse has overruled as a false report of its firmware";
const pending = riskOf(["pending_sectors", "critical", "Pending sectors detected (8)"]);
const hot = (diskType, temperature, rest) =>
  disk(
    { diskType, temperature, health: "PASSED", risk: riskOf(["temperature_high", "warning", "It is hot"]) },
    "warning",
    rest,
  );
const ownThreshold = (type, trigger) => ({ settings: { enabled: true, diskTempByType: { [type]: { trigger } } } });
const limited = (code, fields, agentDefaults) =>
  disk({ ...fields, risk: riskOf([code, "warning", "It ages"]) }, "warning", {
    settings: { enabled: true, agentDefaults },
  });
const WITHIN_5 = "info minor: It ages, which is within the limit of 5 for its alerts";
const smartHost = (...smart) => row("agent", "nas", { agent: { sensors: { smart } } });
const healthyCeph = { fsid: "f", healthStatus: "HEALTH_OK", numOsds: 6, numOsdsUp: 6 };
const cephRow = (fields) => row("ceph", "reef", { ceph: { ...healthyCeph, ...fields } });
const ceph = (fields) => ({ rows: [cephRow(fields)] });
const cephHost = (status, fields = {}) =>
  row("agent", "host", {
    agent: { ceph: { fsid: "f", health: { status, ...fields }, osdMap: { numOsds: 6, numUp: 6 } } },
  });

export default {
  "store.down": [
    ["an active store passes", ofProxmox({})],
    [
      "another platform's store has no use for the flags",
      only("storage", { storage: { enabled: false, active: false } }),
    ],
    [
      "an inactive store is a warning",
      ofProxmox({ active: false }),
      "warning: The store is enabled, but is not active",
    ],
    ["a disabled one is minor", ofProxmox({ enabled: false, active: false }), "info minor: The store is disabled"],
    [
      "a Ceph pool only repeats its cluster's health",
      ofProxmox({ type: "ceph", active: false }),
      "info minor: Pulse calls every pool unavailable while Ceph is HEALTH_ERR",
    ],
    ["a share passes", share({})],
    [
      "a disabled share is minor, even if it is locked",
      share({ enabled: false, locked: true }),
      "info minor: The share is disabled",
    ],
    [
      "a locked share is a warning",
      share({ locked: true }),
      "warning: The share is unusable, since its dataset is locked",
    ],
    ["a datastore passes", datastore({ datastoreAccessible: true, maintenanceMode: "normal" })],
    [
      "a lost datastore is critical",
      datastore({ datastoreAccessible: false }),
      "critical: The datastore is not accessible",
    ],
    ...["inMaintenance", "enteringMaintenance"].map((mode) => [
      `a datastore that is ${mode} is minor`,
      datastore({ maintenanceMode: mode }),
      `info minor: The datastore is in the state "${mode}"`,
    ]),
  ],

  "zfs.pool": [
    ["a store with no pool passes", ofProxmox({})],
    [
      "a pool with spares and a clean scrub passes",
      pool({
        scan: "scrub repaired 0B with 0 errors",
        devices: ["ONLINE", "AVAIL", "INUSE", "SPARE", undefined].map((state) => ({ name: "a", state })),
      }),
    ],
    [
      "one that could be upgraded passes",
      pool({ status: "Some supported and requested features are not enabled on the pool." }),
    ],
    ["one that is known only by its datasets passes", pool({ state: undefined })],
    [
      "an ONLINE pool with corrupt data is critical",
      pool({ status: CORRUPT }),
      "critical: ZFS pool tank has corrupt data",
    ],
    [
      "so is one with TrueNAS's code for that",
      pool({ status: "CORRUPT_DATA" }),
      "critical: ZFS pool tank has corrupt data",
    ],
    [
      "corrupt data is told along with the state",
      pool({
        status: "The pool metadata is corrupted.",
        state: "FAULTED",
        devices: [{ name: "sdb", state: "FAULTED" }],
      }),
      "critical: ZFS pool tank has corrupt data, and is FAULTED, with sdb FAULTED",
    ],
    ["errors that were corrected are a warning, even with no count", pool({ status: CORRECTED }), HAS_ERRORS],
    ...["readErrors", "writeErrors", "checksumErrors"].map((counter) => [
      `one of its ${counter} is a warning`,
      pool({ devices: [{ name: "sda", [counter]: 1 }] }),
      HAS_ERRORS,
    ]),
    ...["zfs_pool_errors", "zfs_device_errors"].map((code) => [
      `errors that Pulse tells of as ${code} are told once`,
      pool({ readErrors: 4 }, { risk: riskOf([code, "warning", "read=4"], ["other", "warning", "Not of ZFS"]) }),
      "warning: read=4",
    ]),
    [
      "a scrub does not hide errors",
      pool({ readErrors: 4 }, { risk: riskOf(["zfs_scrub_active", "monitor", "It scrubs"]) }),
      HAS_ERRORS,
      "info minor: It scrubs",
    ],
    ["errors in the last scrub are critical", pool({ scan }), "critical: ZFS pool tank had 30 errors in its last scan"],
    [
      "they are told once if Pulse tells of them",
      pool({ scan }, { risk: riskOf(["zfs_scan_errors", "critical", "30 error(s)"]) }),
      "critical: 30 error(s)",
    ],
    ["a degraded pool is a warning", pool({ state: "DEGRADED" }), "warning: ZFS pool tank is DEGRADED"],
    [
      "one that has lost disks is critical, and names only those",
      pool({
        state: "DEGRADED",
        devices: [
          { name: "mirror-0", state: "DEGRADED" },
          { name: "sdb", missing: true },
          { name: "1f3a", disk: "sdc", state: "REMOVED" },
        ],
      }),
      "critical: ZFS pool tank is DEGRADED, with sdb MISSING, sdc REMOVED",
    ],
    ["a suspended pool is critical", pool({ state: "SUSPENDED" }), "critical: ZFS pool tank is SUSPENDED"],
    [
      "a lost cache is a warning",
      pool({ devices: [{ name: "sdd", state: "UNAVAIL" }] }),
      "warning: ZFS pool tank is ONLINE, with sdd UNAVAIL",
    ],
    [
      "a pool that Pulse has hung on another store is its host's",
      pool({ state: "DEGRADED" }, { type: "dir" }),
      "warning: Its host's ZFS pool tank is DEGRADED",
    ],
    [
      "a new state is unknown",
      pool({ state: "SPLITTING" }),
      `unknown: ZFS pool tank is in the state "SPLITTING", which pulse-mcp does not know`,
    ],
    [
      "so is a device's",
      pool({ devices: [{ name: "sda", state: "ODD" }] }),
      `unknown: ZFS device sda is in the state "ODD", which pulse-mcp does not know`,
    ],
    [
      "a state with no pool is judged",
      ofProxmox({ zfsPoolState: "FAULTED" }),
      `critical: Its ZFS pool is in the state "FAULTED"`,
    ],
  ],

  "disk.health": [
    ...[
      ["reallocated_sectors", "smartReallocated", (count) => ({ smart: { reallocatedSectors: count } }), 4],
      ["pending_sectors", "smartPending", (count) => ({ smart: { pendingSectors: count } }), 4],
      ["offline_uncorrectable", "smartUncorrectable", (count) => ({ smart: { offlineUncorrectable: count } }), 4],
      ["media_errors", "smartMediaErrors", (count) => ({ smart: { mediaErrors: count } }), 4],
      ["wearout_low", "smartLifeWarning", (wearout) => ({ wearout }), 6],
      ["nvme_percentage_used_high", "smartLifeWarning", (wearout) => ({ wearout }), 6],
      ["nvme_available_spare_low", "smartSpareWarning", (left) => ({ smart: { availableSpare: left } }), 6],
    ].flatMap(([code, setting, reading, within]) => [
      [`${code} is minor within the user's limit`, limited(code, reading(within), { [setting]: 5 }), WITHIN_5],
      [`${code} counts at that limit`, limited(code, reading(5), { [setting]: 5 }), "warning: It ages"],
      [`${code} counts with no reading`, limited(code, {}, { [setting]: 5 }), "warning: It ages"],
      [`${code} counts with no limit`, limited(code, reading(within), {}), "warning: It ages"],
    ]),
    ["a spinning disk, which reports no wear, passes", disk({ diskType: "sata", health: "PASSED", wearout: 0 })],
    ["a disk that is only stale passes", disk({ health: "UNKNOWN" }, "warning")],
    ["a failed disk is critical", disk({ health: "FAILED" }, "offline"), "critical: SMART health is FAILED"],
    [
      "a critical risk says enough",
      disk({ health: "FAILED", risk: pending }, "warning"),
      "critical: Pending sectors detected (8)",
    ],
    [
      "a lesser risk does not",
      disk({ health: "FAILED", risk: riskOf(["reallocated_sectors", "warning", "Reallocated"]) }, "warning"),
      "warning: Reallocated",
      "critical: SMART health is FAILED",
    ],
    ["a failure that Pulse has overruled is minor", disk(samsung, "unknown"), OVERRULED],
    [
      "such a disk's other risks count",
      disk({ ...samsung, risk: pending }, "warning"),
      "critical: Pending sectors detected (8)",
      OVERRULED,
    ],
    [
      "a disk behind USB is minor",
      disk({ health: "UNKNOWN" }, "unknown"),
      "unknown minor: The disk reports no SMART health",
    ],
    ["so is a virtual one", disk({}, "unknown"), "unknown minor: The disk reports no SMART health"],
    ["a new word for its health is left to its status", disk({ health: "ODD" }, "unknown")],
    [
      "an NVMe disk at 69 °C is minor",
      hot("NVMe", 69),
      "info minor: It is hot, which is within the limit of 70 for its alerts",
    ],
    ["one at 70 °C is as Pulse says", hot("nvme", 70), "warning: It is hot"],
    ["another type at 60 °C is as Pulse says", hot("sata", 60), "warning: It is hot"],
    [
      "the user's higher threshold counts",
      hot("sas", 62, ownThreshold("sas", 65)),
      "info minor: It is hot, which is within the limit of 65 for its alerts",
    ],
    ["so does the user's lower one", hot("nvme", 62, ownThreshold("nvme", 60)), "warning: It is hot"],
    [
      "a cool NVMe disk's other risks count",
      disk({ diskType: "nvme", temperature: 40, risk: pending }, "warning"),
      "critical: Pending sectors detected (8)",
    ],
    [
      "an agent's own list counts where Pulse lists no disk",
      {
        rows: [
          smartHost(
            { device: "sda", health: "FAILED" },
            { device: "sdb", health: "PASSED" },
            { device: "nvme0", ...samsung },
          ),
        ],
      },
      "critical: SMART health of sda is FAILED",
    ],
    [
      "it does not count where Pulse lists them",
      {
        rows: [
          smartHost({ device: "sda", health: "FAILED" }),
          row("physical_disk", "sda", { parentId: "nas", physicalDisk: {} }),
        ],
      },
    ],
  ],

  "storage.risk": [
    ["a store with no risk passes", ofProxmox({ risk: { level: "healthy" } })],
    ["a pool's own risks are left to the pool", pool({}, { risk: riskOf(["zfs_pool_state", "warning", "DEGRADED"]) })],
    [
      "an array's are left to the array",
      only("agent", { agent: { raid: [{}], storageRisk: riskOf(["raid_degraded", "critical", "degraded"]) } }),
    ],
    [
      "unless the host lists none",
      only("agent", { agent: { storageRisk: riskOf(["raid_degraded", "critical", "degraded"]) } }),
      "critical: degraded",
    ],
    ["a new risk is passed on", pool({}, { risk: riskOf(["new", "warning", "It hums"]) }), "warning: It hums"],
    [
      "so is ZFS's, with no pool",
      ofProxmox({ risk: riskOf(["zfs_pool_state", "warning", "DEGRADED"]) }),
      "warning: DEGRADED",
    ],
    [
      "so is a host's",
      only("agent", { agent: { storageRisk: riskOf(["new", "critical", "It hums"]) } }),
      "critical: It hums",
    ],
    [
      "so is a TrueNAS's",
      only("agent", { truenas: { storageRisk: riskOf(["new", "critical", "It hums"]) } }),
      "critical: It hums",
    ],
    [
      "a risk with no reason is told",
      ofProxmox({ risk: { level: "critical" } }),
      "critical: Pulse rates its risk as critical, and gives no reason",
    ],
    ["a reason with no words is a warning", ofProxmox({ risk: { reasons: [{}] } }), "warning: Pulse gives no reason"],
  ],

  "ceph.health": [
    [
      "a healthy cluster passes, although its standby daemons do not run",
      ceph({
        services: [
          { type: "mgr", running: 1, total: 2 },
          { type: "mon", running: 3, total: 3 },
        ],
      }),
    ],
    ["one with no count of OSDs passes", ceph({ numOsdsUp: undefined })],
    ["one with no health is left to its status", ceph({ healthStatus: undefined })],
    [
      "an error is critical, with its reasons",
      ceph({
        healthStatus: "HEALTH_ERR",
        healthChecks: [{ summary: "2 pgs inconsistent" }, { summary: "1 full osd" }],
      }),
      "critical: Ceph is HEALTH_ERR, with 6 of 6 OSDs up: 2 pgs inconsistent; 1 full osd",
    ],
    [
      "a warning has Pulse's own summary",
      ceph({ healthStatus: "HEALTH_WARN", healthMessage: "noout is set" }),
      "warning: Ceph is HEALTH_WARN, with 6 of 6 OSDs up: noout is set",
    ],
    [
      "a dead OSD counts, although Ceph is OK",
      ceph({ numOsdsUp: 5 }),
      "warning: Ceph is HEALTH_OK, with 5 of 6 OSDs up",
    ],
    [
      "so does a dead monitor",
      ceph({ services: [{ type: "mon", running: 2, total: 3 }] }),
      "warning: Ceph is HEALTH_OK, with 6 of 6 OSDs and 2 of 3 monitors up",
    ],
    [
      "a new health is unknown",
      ceph({ healthStatus: "HEALTH_ODD" }),
      `unknown: Ceph is in the state "HEALTH_ODD", which pulse-mcp does not know`,
    ],
    [
      "an agent's report counts where it differs from the cluster's row",
      { rows: [cephRow({}), cephHost("HEALTH_ERR", { checks: { OSD_FULL: { message: "1 full osd(s)" } } })] },
      "critical: Ceph is HEALTH_ERR, with 6 of 6 OSDs up: 1 full osd(s)",
    ],
    [
      "it is left out where it says the same",
      { rows: [cephRow({ healthStatus: "HEALTH_WARN" }), cephHost("HEALTH_WARN")] },
      "warning: Ceph is HEALTH_WARN, with 6 of 6 OSDs up",
    ],
    [
      "another cluster's row does not stand for it",
      { rows: [cephRow({ fsid: "other", healthStatus: "HEALTH_WARN" }), cephHost("HEALTH_WARN")] },
      "warning: Ceph is HEALTH_WARN, with 6 of 6 OSDs up",
      "warning: Ceph is HEALTH_WARN, with 6 of 6 OSDs up",
    ],
  ],
};
