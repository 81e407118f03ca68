// ZFS pools, Ceph and stores, whichever platform reports them.
import { distinct } from "../../base/lists.ts";
import { sum } from "../../base/numbers.ts";
import { cephOf } from "../model/ceph.ts";
import { ownsPool } from "../model/disks.ts";
import type { Resource } from "../model/resource.ts";
import { isStore } from "../model/types.ts";
import { isCephPool } from "../model/usage.ts";
import { type Check, type Context, defineCheck, flatten, type Signs } from "./check.ts";
import { diskHealth } from "./disks.ts";
import { isAboutSpace, type Reason, reasonsOf } from "./risks.ts";
import { asPulseSays, byState, critical, meaningOf, minor, type States, warning } from "./rule.ts";
import { poolTopic, riskTopic, spaceTopic } from "./topics.ts";

const storeDown = defineCheck({
  id: "store.down",
  title: "A store or a share cannot be used",
  evidence:
    "`monitoring/monitor_polling_storage.go` copies Proxmox's flags, and calls a shared store active if any one node reaches it. TrueNAS and vCenter give their own.",
  kind: "availability",
  effects: ["down"],
  findings: ["reliability"],
  next: "Check the server, the disk or the dataset behind it, and how its host reaches that",
  rules: {
    inactive: warning("The store is enabled, but is not active", {
      next: "Check the server or the disk behind it",
      command: "pvesm status --storage {name}",
    }),
    disabled: minor("The {what} is disabled", { kind: "stopped" }),
    locked: warning("The share is unusable, since its dataset is locked", { next: "Unlock its dataset in TrueNAS" }),
    inaccessible: critical("The datastore is not accessible"),
    ofCeph: minor("Pulse calls every pool unavailable while Ceph is HEALTH_ERR"),
    maintenance: byState(
      "The datastore",
      { fine: ["normal"], meant: ["inmaintenance", "enteringmaintenance", "in_maintenance", "entering_maintenance"] },
      { kind: "status" },
    ),
  },
  explainedBy: ({ links: { parentId } }) => (parentId ? [{ check: "truenas.dataset", about: parentId }] : []),
  on: (resource) => isStore(resource) || resource.type === "network-share",
  find({ row }, { found }) {
    const { storage, proxmox, truenas, vmware } = row;
    if (truenas?.share?.enabled === false) return found.disabled({ what: "share" });
    if (truenas?.share?.locked) return found.locked();
    // Other platforms leave both flags false on every store.
    if (proxmox && storage?.enabled === false) return found.disabled({ what: "store" });
    if (proxmox && storage?.active === false) return isCephPool(row) ? found.ofCeph() : found.inactive();
    return [
      found.maintenance({ state: vmware?.maintenanceMode }),
      vmware?.datastoreAccessible === false && found.inaccessible(),
    ];
  },
});

/** Pulse writes UNKNOWN for a pool of which it has only the list of datasets. */
const ZFS_STATES: States = {
  fine: ["online", "healthy", "avail", "inuse", "spare", "unknown"],
  warning: ["degraded"],
  critical: ["faulted", "failed", "offline", "removed", "unavail", "suspended", "missing"],
};
const POOL_STATE = "{pool} is {state}[, with {devices}]";

/** ZFS's sentences about a pool, or TrueNAS's codes for them. Both can outlast the counts of errors. */
const HAS_CORRUPT_DATA = /data\s+corruption|is\s+corrupted|corrupt_(data|pool)/i;
const HAD_ERRORS = /unrecoverable\s+error|failing_dev/i;

const zfsPool = defineCheck({
  id: "zfs.pool",
  title: "A ZFS pool is degraded or has errors",
  evidence:
    "`pkg/proxmox/zfs.go` and `truenas/provider.go` pass on `zpool status`. Pulse does not read its `status` sentence, nor the errors in Proxmox's `scan`.",
  kind: "zfs",
  effects: ["data at risk", "slow"],
  alerts: ["zfs-pool-state", "zfs-pool-errors", "zfs-device"],
  findings: ["reliability"],
  next: "Find the device that fails, and replace it",
  command: "zpool status -v {pool}",
  rules: {
    corrupt: critical("{pool} has corrupt data[, and is {state}][, with {devices}]", {
      headline: true,
      next: "Restore the files that ZFS lists from a backup, and find the device that fails",
      command: "zpool status -v {pool}",
    }),
    broken: critical(POOL_STATE, { headline: true }),
    weakened: warning(POOL_STATE, { headline: true }),
    state: byState("{pool}", ZFS_STATES),
    scanErrors: critical("{pool} had {errors} errors in its last scan"),
    errors: warning("{pool} has read, write or checksum errors"),
    risk: asPulseSays(),
  },
  topic: (store, _inventory, pool) => poolTopic(store, pool),
  on: ({ row }) => row.storage !== undefined,
  find({ row }, context) {
    const { found } = context;
    const { zfsPool: pool, zfsPoolState, risk } = row.storage ?? {};
    if (!pool) return found.state({ pool: "Its ZFS pool", state: zfsPoolState });
    const subject = `${ownsPool(row) ? "" : "Its host's "}ZFS pool ${pool.name}`;
    const reasons = reasonsOf(risk);
    // Proxmox gives the last scrub only as a sentence, in which Pulse does not look for errors.
    const scanErrors = /\bwith ([1-9]\d*) errors?\b/.exec(pool.scan ?? "")?.[1];
    const isScanTold = reasons.some(({ code }) => code === "zfs_scan_errors");
    const areErrorsTold = reasons.some(({ code }) => code === "zfs_pool_errors" || code === "zfs_device_errors");
    const counters = [pool, ...pool.devices].flatMap((each) => [
      each.readErrors,
      each.writeErrors,
      each.checksumErrors,
    ]);
    const errors = sum(counters.map((count) => count ?? 0));
    const signs = [
      judgePoolState(subject, pool, context),
      scanErrors !== undefined && !isScanTold && found.scanErrors({ pool: subject, errors: scanErrors }),
      (errors > 0 || HAD_ERRORS.test(pool.status ?? "")) && !areErrorsTold && found.errors({ pool: subject }),
      reasons.filter(isAboutPool).map((reason) => found.risk(reason)),
    ];
    return flatten(signs).map((sign) => ({ ...sign, errors: errors + Number(scanErrors ?? 0) }));
  },
});

type Pool = NonNullable<NonNullable<Resource["row"]["storage"]>["zfsPool"]>;

function judgePoolState(
  pool: string,
  { state = "UNKNOWN", status = "", devices }: Pool,
  { found }: Context<"corrupt" | "broken" | "weakened" | "state">,
): Signs {
  const members = devices.map(({ name, disk, missing, state = "UNKNOWN" }) => ({
    name: disk ?? name,
    state: missing ? "MISSING" : state,
  }));
  const meaning = meaningOf(state, ZFS_STATES);
  const unexplained = [
    members.map(
      ({ name, state }) => !meaningOf(state, ZFS_STATES) && found.state({ pool: `ZFS device ${name}`, state }),
    ),
    !meaning && found.state({ pool, state }),
  ];
  // A mirror is degraded only because of a disk in it, so that disk is the one to name.
  const broken = members.filter((member) => meaningOf(member.state, ZFS_STATES) === "critical");
  const named = broken.map((member) => `${member.name} ${member.state}`).join(", ");
  if (HAS_CORRUPT_DATA.test(status))
    return [found.corrupt({ pool, state: meaning === "fine" ? undefined : state, devices: named }), unexplained];
  if (broken.length === 0 && (meaning === "fine" || !meaning)) return unexplained;
  // A pool stays online without its cache or a spare.
  const isMild = meaning === "fine" || (meaning === "warning" && broken.length === 0);
  return [(isMild ? found.weakened : found.broken)({ pool, state, devices: named }), unexplained];
}

function isAboutPool({ code }: Reason): boolean {
  return code.startsWith("zfs");
}

const storageRisk = defineCheck({
  id: "storage.risk",
  title: "Pulse sees a risk to some storage",
  evidence:
    "`storagehealth/topology.go` gives each reason with its severity. This passes on those that no other check knows.",
  kind: "risk",
  alerts: ["storage-topology"],
  effects: ["data at risk"],
  next: "Open the store in its own platform, and mend what Pulse's reason names",
  rules: { risk: asPulseSays() },
  topic: riskTopic,
  on: ({ row }) => Boolean(row.storage ?? row.agent ?? row.truenas),
  find(resource, { found }) {
    const { storage, agent, truenas } = resource.row;
    const ofStore = reasonsOf(storage?.risk).filter((reason) => !(storage?.zfsPool && isAboutPool(reason)));
    const ofHost = reasonsOf(agent?.storageRisk ?? truenas?.storageRisk).filter(
      ({ code }) => !(agent?.raid.length && code.startsWith("raid")),
    );
    return [
      ofStore.map((reason) =>
        found.risk(reason, isAboutSpace(reason) ? { topic: spaceTopic(resource), effects: ["fills up"] } : {}),
      ),
      // TrueNAS's pools and disks are resources of their own, and have these risks too.
      ofHost.map((reason) => found.risk(reason, { echo: truenas !== undefined })),
    ];
  },
});

const CEPH_STATES: States = {
  fine: ["health_ok", "ok"],
  warning: ["health_warn", "warn"],
  critical: ["health_err", "err"],
};
const CEPH_HEALTH =
  "Ceph is {state}, with {osdsUp} of {osds} OSDs[ and {monitorsUp} of {monitors} monitors] up[: {reasons}]";

const cephHealth = defineCheck({
  id: "ceph.health",
  title: "Ceph is unhealthy",
  evidence:
    "`monitoring/ceph.go` and `hostagent/ceph.go` pass on `ceph status`. When that fails, Pulse keeps the last health, and the row goes stale.",
  kind: "ceph",
  effects: ["data at risk", "slow"],
  findings: ["reliability"],
  next: "Read Ceph's own account, and bring back the daemons that are down",
  command: "ceph health detail",
  rules: { error: critical(CEPH_HEALTH), warning: warning(CEPH_HEALTH), state: byState("Ceph", CEPH_STATES) },
  on: ({ row }) => Boolean(row.ceph ?? row.agent?.ceph),
  find({ row }, { found, inventory }) {
    const ceph = cephOf(row);
    if (!ceph?.healthStatus) return undefined;
    const { fsid, healthStatus: state, healthMessage, healthChecks, numOsds = 0, numOsdsUp } = ceph;
    const meaning = meaningOf(state, CEPH_STATES);
    // Ceph calls itself healthy again once it has copied a dead OSD's data elsewhere, or when a warning is muted.
    // A standby manager or metadata server is not counted as running, so only monitors are looked at.
    const monitors = ceph.services.find(({ type, running = 0, total = 0 }) => type === "mon" && running < total);
    const lacksDaemons = monitors !== undefined || (numOsdsUp ?? numOsds) < numOsds;
    if (meaning === "fine" && !lacksDaemons) return undefined;

    // Every agent in a cluster reports the same cluster, which mostly has a row of its own too.
    const isFromAgent = !row.ceph && fsid !== undefined;
    const cluster = isFromAgent ? inventory.ofType("ceph").find((each) => each.row.ceph?.fsid === fsid) : undefined;
    if (cluster?.row.ceph?.healthStatus === state) return undefined;
    const topic = isFromAgent ? { check: "ceph.health", about: cluster?.id ?? fsid } : undefined;
    if (!meaning) return found.state({ state }, { topic });
    const facts = {
      state,
      osds: numOsds,
      osdsUp: numOsdsUp ?? 0,
      monitors: monitors?.total,
      monitorsUp: monitors?.running ?? 0,
      reasons: healthMessage ?? distinct(healthChecks.map((check) => check.summary)).join("; "),
    };
    return (meaning === "critical" ? found.error : found.warning)(facts, { topic });
  },
});

export const STORAGE_CHECKS: Check[] = [zfsPool, diskHealth, storageRisk, cephHealth, storeDown];
