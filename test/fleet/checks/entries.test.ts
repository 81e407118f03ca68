// What the rest of the program takes from a check's entry. A new check need not be added to these tables.
import { describe, expect, test } from "vitest";
import { CHECKS, checkById } from "../../../src/fleet/checks/catalogue.ts";
import { EFFECTS, KINDS } from "../../../src/fleet/checks/symptom.ts";
import { symptomsIn } from "../../support/checks.ts";

const files = import.meta.glob("./cases/*.ts", { eager: true, import: "default" });
const CASES = Object.assign({}, ...Object.values(files));
const those = (ids, isSo) => ids.filter((id) => isSo(checkById(id)));

describe.each(CHECKS.map((check) => [check.id, check]))("%s", (id, check) => {
  test("uses only the kinds and the effects that the manual explains, and leaves no word empty", () => {
    const entries = [check, ...Object.values(check.rules)];
    expect(id).toMatch(/^[a-z]+\.[a-z-]+$/);
    expect(entries.filter(({ kind = check.kind }) => !KINDS.includes(kind))).toEqual([]);
    expect((check.effects ?? []).filter((effect) => !EFFECTS[effect])).toEqual([]);
    expect(JSON.stringify(entries)).not.toMatch(/[:[,]""/);
  });

  test("gives its symptoms to checks that exist", () => {
    const symptoms = (CASES[id] ?? []).flatMap(([, given]) => symptomsIn(given));
    const topics = symptoms.flatMap(({ topic, explainedBy }) => [topic, ...explainedBy]);
    expect(topics.filter(({ check, about }) => !checkById(check) || !about)).toEqual([]);
    expect(symptoms.flatMap(({ effects }) => effects).filter((effect) => !EFFECTS[effect])).toEqual([]);
  });
});

test("an id that is not in the catalogue is an error that names it", () => {
  expect(() => checkById("disk.gone")).toThrow('no check "disk.gone"');
});

test.each([
  [
    "down",
    [
      "source.failing",
      "host.down",
      "guest.down",
      "store.down",
      "container.down",
      "swarm.node",
      "kubernetes.pod",
      "kubernetes.evicted",
      "truenas.app",
      "resource.down",
    ],
  ],
  [
    "slow",
    [
      "host.cooling",
      "host.sensor",
      "guest.locked",
      "guest.agent",
      "zfs.pool",
      "ceph.health",
      "raid.array",
      "swarm.membership",
      "kubernetes.quota",
      "kubernetes.autoscaler",
      "vmware.alarm",
      "temperature.high",
    ],
  ],
  [
    "data at risk",
    ["zfs.pool", "disk.health", "storage.risk", "ceph.health", "raid.array", "unraid.array", "pbs.datastore"],
  ],
  [
    "failing",
    [
      "container.unhealthy",
      "swarm.service",
      "swarm.task",
      "kubernetes.workload",
      "kubernetes.job",
      "kubernetes.service",
      "kubernetes.ingress",
      "kubernetes.volume",
      "kubernetes.claim",
      "kubernetes.budget",
      "truenas.service",
      "truenas.dataset",
      "probe.failing",
    ],
  ],
  [
    "no good copy",
    ["pbs.job", "replication.failing", "backup.job", "backup.failed", "backup.none", "backup.stale", "backup.doubtful"],
  ],
  ["fills up", ["space.low"]],
])("diagnose and assess_impact find these by the effect %j", (effect, ids) => {
  expect(those(ids, ({ effects }) => effects.includes(effect))).toEqual(ids);
});

test.each([
  [
    "reliability",
    [
      "host.down",
      "guest.down",
      "zfs.pool",
      "disk.health",
      "ceph.health",
      "store.down",
      "raid.array",
      "unraid.array",
      "container.down",
      "container.unhealthy",
      "swarm.service",
      "kubernetes.workload",
      "kubernetes.pod",
      "kubernetes.job",
      "truenas.app",
      "probe.failing",
    ],
  ],
  ["backup", ["pbs.job", "backup.job", "backup.failed", "backup.none", "backup.stale", "backup.doubtful"]],
  ["performance", ["cpu.high", "memory.low", "io.high"]],
  ["capacity", ["memory.low", "space.low"]],
])("a finding of the category %s can join these", (category, ids) => {
  expect(those(ids, ({ findings }) => findings.includes(category))).toEqual(ids);
});

test("these cannot be the reason for Pulse's status", () => {
  const ids = [
    "host.cooling",
    "host.sensor",
    "host.identity",
    "host.update-check",
    "guest.locked",
    "mail.queue",
    "truenas.service",
    "vmware.adapter",
    "vmware.upgrade",
    "resource.new-type",
  ];
  expect(those(ids, ({ besideStatus }) => besideStatus)).toEqual(ids);
});

test("these are only remarks, and no problems", () => {
  const ids = ["backup.past-failure", "backup.unseen", "backup.orphaned"];
  expect(those(ids, ({ remark }) => remark)).toEqual(ids);
});

test.each([
  ["engine", ["host.identity docker"]],
  ["stopped", ["store.down disabled", "resource.down stopped"]],
  ["status", ["store.down maintenance", "probe.failing switchedOff"]],
  [
    "crash",
    [
      "container.down crashed",
      "container.down killed",
      "container.down taskFailed",
      "container.down tasksKeepFailing",
      "container.down cannotStart",
      "container.down dead",
      "container.down outOfMemory",
      "container.down ranOutOfMemory",
    ],
  ],
  ["certificate", ["resource.incident certificate"]],
  ["usage", ["temperature.high silenced"]],
])("these rules have the kind %s in place of their check's", (kind, rules) => {
  const kindOf = ([id, rule]) => checkById(id).found[rule]({ state: "new" }).kind;
  expect(rules.filter((each) => kindOf(each.split(" ")) === kind)).toEqual(rules);
});

test.each([
  ["host.down", "connection", "fine", "healthy online ok connected running"],
  ["host.down", "connection", "warning", "degraded warning error unhealthy offline down stopped disconnected"],
  ["host.down", "vcenter", "fine", "connected"],
  ["host.down", "vcenter", "critical", "disconnected not_responding"],
  ["host.down", "power", "fine", "powered_on"],
  ["host.down", "power", "meant", "standby"],
  ["host.down", "power", "critical", "powered_off"],
  ["host.cooling", "pressure", "fine", "nominal unknown"],
  ["host.cooling", "pressure", "warning", "constrained"],
  ["host.sensor", "reading", "fine", "ok"],
  ["host.sensor", "reading", "warning", "warning"],
  ["host.sensor", "reading", "critical", "critical"],
  ["guest.down", "state", "fine", "running online active blocked powered_on"],
  [
    "guest.down",
    "state",
    "meant",
    "stopped offline shutoff shutdown halted poweroff powered_off suspended pmsuspended shutting-down prelaunch inmigrate postmigrate finish-migrate save-vm restore-vm",
  ],
  ["guest.down", "state", "warning", "paused"],
  ["guest.down", "state", "critical", "io-error internal-error guest-panicked watchdog crashed panicked error"],
  ["guest.agent", "state", "fine", "available disabled not-running deferred"],
  ["guest.agent", "state", "warning", "expected-unreachable"],
  ["zfs.pool", "state", "fine", "online healthy avail inuse spare unknown"],
  ["zfs.pool", "state", "warning", "degraded"],
  ["zfs.pool", "state", "critical", "faulted failed offline removed unavail suspended missing"],
  ["ceph.health", "state", "fine", "health_ok ok"],
  ["ceph.health", "state", "warning", "health_warn warn"],
  ["ceph.health", "state", "critical", "health_err err"],
  ["store.down", "maintenance", "fine", "normal"],
  ["store.down", "maintenance", "meant", "inmaintenance enteringmaintenance in_maintenance entering_maintenance"],
  [
    "raid.array",
    "state",
    "fine",
    "clean active idle active-idle write-pending read-auto auto-read-only read-only readonly check checking resync resyncing recovering reshaping delayed pending",
  ],
  ["raid.array", "state", "warning", "inactive suspended"],
  ["raid.array", "state", "critical", "degraded failed broken faulted offline removed unavail"],
  ["pbs.datastore", "state", "fine", "available online ok running"],
  ["pbs.datastore", "state", "warning", "degraded warn warning read_only"],
  ["pbs.datastore", "state", "critical", "offline unavailable error failed"],
  ["truenas.service", "state", "fine", "running"],
  ["truenas.service", "state", "warning", "stopped crashed failed"],
  ["truenas.app", "app", "fine", "running"],
  ["truenas.app", "app", "meant", "stopped deploying stopping"],
  ["truenas.app", "app", "critical", "crashed"],
  ["truenas.app", "container", "fine", "running starting created exited stopped"],
  ["truenas.app", "container", "warning", "restarting"],
  ["truenas.app", "container", "critical", "crashed"],
  ["vmware.alarm", "overall", "fine", "green"],
  ["vmware.alarm", "overall", "meant", "gray"],
  ["vmware.alarm", "overall", "warning", "yellow"],
  ["vmware.alarm", "overall", "critical", "red"],
  ["vmware.adapter", "state", "fine", "connected"],
  ["vmware.adapter", "state", "meant", "not_connected"],
  ["vmware.adapter", "state", "warning", "recoverable_error unrecoverable_error"],
  ["probe.certificate", "trust", "fine", "trusted self-signed"],
  ["probe.certificate", "trust", "critical", "untrusted expired not-yet-valid"],
])("for %s, the rule %s takes these words as %s: %s", (id, rule, meaning, words) => {
  const expected = { fine: undefined, meant: "info", warning: "warning", critical: "critical" }[meaning];
  for (const state of words.split(" ")) expect(checkById(id).found[rule]({ state })?.severity, state).toBe(expected);
});

test.each([
  [" Paused ", "warning", ""],
  ["Unknown", "unknown", ""],
  ["unknown-state", "unknown", ", which pulse-mcp does not know"],
  ["state-unknown", "unknown", ", which pulse-mcp does not know"],
])("the state %j is %s", (state, severity, doubt) => {
  const { found } = checkById("guest.down");
  expect(found.state({ state })).toMatchObject({
    severity,
    gist: expect.stringMatching(new RegExp(`"${state}"${doubt}$`)),
  });
});
