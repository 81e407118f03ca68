import { expect, describe as group, test } from "vitest";
import { DAY } from "../../../src/base/time.ts";
import { isNotable } from "../../../src/fleet/checks/symptom.ts";
import { describe } from "../../../src/fleet/judge/describe.ts";
import { silenceOf } from "../../../src/fleet/judge/silence.ts";
import { alertOn, NOW, problemsIn, readsOf, row } from "../../support/checks.ts";
import { container, engine, object, ownedBy, pod, service, task } from "../../support/container-rows.ts";

const LOUD = "critical no_alert";
const SILENCED = "warning silenced";
const MUTED = "warning muted";

const on = (settings) => ({ enabled: true, ...settings });
function verdict(rows, settings, rest = {}) {
  const problems = problemsIn({ rows: [rows].flat(), settings: on(settings), ...rest });
  const notable = problems.filter(({ symptoms }) => symptoms.some(isNotable));
  return notable.map(({ severity, state }) => `${severity} ${state}`).join();
}

const sick = container("tmp-web", "running", { health: "unhealthy" });
const crashed = container("tmp-web", "exited", { exitCode: 1 });
const PLACE = { instance: "lab", nodeName: "pve1", vmid: 101 };
const guest = (rest = {}) => row("vm", "test-db", { proxmox: { ...PLACE, runtimeStatus: "io-error" }, ...rest });

test.each([
  [{}, LOUD],
  [{ enabled: false }, SILENCED],
  [{ disableAllDockerContainers: true }, SILENCED],
  [{ disableAllDockerHosts: true }, SILENCED],
  [{ disableAllDockerServices: true }, LOUD],
  [{ dockerMutedContainerHosts: { dock: true } }, SILENCED],
  [{ dockerMutedContainerHosts: { dock: false, other: true } }, LOUD],
  ...[" TMP-", "tmp*", "*-web", "*p-w*", "id-tmp"].map((entry) => [
    { dockerIgnoredContainerPrefixes: [entry] },
    SILENCED,
  ]),
  ...["web", "*tmp", "*", "**", " "].map((entry) => [{ dockerIgnoredContainerPrefixes: [entry] }, LOUD]),
  [{ overrides: { "docker:dock/tmp-web": { disabled: true } } }, SILENCED],
  [{ overrides: { "docker:dock/id-tmp-web": { disabled: true } } }, SILENCED],
  [{ overrides: { "docker:other/tmp-web": { disabled: true } } }, LOUD],
  [{ overrides: { "docker:dock/tmp-web": { disableConnectivity: true } } }, LOUD],
  [{ dockerDefaults: { stateDisableConnectivity: true } }, LOUD],
])("with the settings %j, an unhealthy container is %s", (settings, expected) => {
  expect(verdict(sick, settings)).toBe(expected);
});

test("a silenced problem says what keeps Pulse quiet", () => {
  const [problem] = problemsIn({ rows: [sick], settings: on({ dockerIgnoredContainerPrefixes: ["tmp"] }) });
  expect(describe(problem)).toBe("The container is unhealthy; silenced, since Pulse is set to ignore this container");
});

test("an open alert shows that the settings do not cover its fault", () => {
  const alerts = [alertOn("tmp-web", "docker-container-health")];
  expect(verdict(sick, { disableAllDockerContainers: true }, { alerts })).toBe("critical open");
});

group("the switch for stopped containers", () => {
  const off = { dockerDefaults: { stateDisableConnectivity: true } };
  test.each([
    ["covers a crash", crashed, off, SILENCED],
    ["can be set for one", crashed, { overrides: { "docker:dock/tmp-web": { disableConnectivity: true } } }, SILENCED],
    ["ends with any override", crashed, { ...off, overrides: { "docker:dock/tmp-web": {} } }, "warning no_alert"],
    ["does not cover a loop", container("a", "restarting"), off, "warning no_alert"],
    ["is not the limit for loops", container("a", "restarting"), { dockerDefaults: { restartCount: 0 } }, SILENCED],
  ])("%s", (_title, rows, settings, expected) => {
    expect(verdict(rows, settings)).toBe(expected);
  });
});

test.each([
  [{}, [], LOUD],
  [{}, ["Pulse-No-Alerts"], SILENCED],
  [{}, ["pulse-relaxed", "pulse-monitor-only"], LOUD],
  [{ ignoredGuestPrefixes: ["test-"] }, [], SILENCED],
  [{ guestTagBlacklist: ["lab"] }, ["lab"], SILENCED],
  [{ guestTagWhitelist: ["prod"] }, ["lab"], SILENCED],
  [{ guestTagWhitelist: ["prod"] }, ["prod"], LOUD],
  [{ disableAllGuests: true }, [], SILENCED],
  [{ disableAllGuestsOffline: true }, [], SILENCED],
  [{ guestDefaults: { disableConnectivity: true } }, [], SILENCED],
  [{ disableAllNodes: true }, [], LOUD],
  ...["guest:lab:101", "lab:pve1:101", "lab:left:101", "lab-101"].map((key) => [
    { overrides: { [key]: { disabled: true } } },
    [],
    SILENCED,
  ]),
  [{ overrides: { "guest-disk:guest:lab:101/disk:root": { disabled: true } } }, [], LOUD],
])("with the settings %j and the tags %j, a crashed guest is %s", (settings, tags, expected) => {
  expect(verdict(guest({ tags }), settings)).toBe(expected);
});

group("a host with an agent and Docker", () => {
  const host = (rest) => engine("dock", { swarm: rest.swarm }, { type: "agent", agent: { agentId: "a1" }, ...rest });
  const [offline, locked] = [host({ status: "offline" }), host({ swarm: { localState: "locked" } })];
  const failing = host({ incidents: [{ severity: "critical", summary: "Broken" }] });
  test.each([
    [offline, { disableAllAgentsOffline: true }, LOUD],
    [offline, { disableAllAgents: true }, LOUD],
    [offline, { disableAllAgentsOffline: true, disableAllDockerHosts: true }, SILENCED],
    [offline, { overrides: { a1: { disableConnectivity: true } } }, SILENCED],
    [locked, { disableAllAgents: true }, LOUD],
    [locked, { disableAllDockerHosts: true }, SILENCED],
    [failing, { disableAllDockerHosts: true }, LOUD],
    [failing, { disableAllAgents: true }, SILENCED],
    [failing, { overrides: { a1: { disableConnectivity: true } } }, LOUD],
  ])("is silenced only by the switch of the source that tells of its fault: %#", (rows, settings, expected) => {
    expect(verdict(rows, settings)).toBe(expected);
  });
});

test("a workload's override covers its pods and tasks", () => {
  const database = [
    object("statefulset", "db", { desiredReplicas: 1 }),
    pod("db-0", "Pending", ownedBy("StatefulSet", "db")),
  ];
  const api = [service({ desiredTasks: 1 }), task("t", "failed")];
  const overrides = { "statefulset/db": { disabled: true }, "docker:boss/service/s1": { disabled: true } };
  expect([verdict(database, { overrides }), verdict(api, { overrides })]).toEqual([SILENCED, SILENCED]);
});

test.each([
  ["everything", sick, MUTED],
  ["being offline", sick, LOUD],
  ["being offline", crashed, MUTED],
  ["being offline", container("tmp-web", "restarting"), "warning no_alert"],
])("an operator state that mutes %s: %#", (muting, rows, expected) => {
  expect(verdict(rows, {}, { mutedIds: new Map([["tmp-web", muting]]) })).toBe(expected);
});

group("a guest's backup", () => {
  const own = (backup) => ({ overrides: { "guest:lab:101": { backup } } });
  const weekly = own({ enabled: true, warningDays: 8 });
  function silence(problem, days, settings, muting = undefined) {
    const reads = readsOf({ rows: [guest()], settings: on(settings), mutedIds: new Map([["test-db", muting]]) });
    const backup = { problem, lastSuccessAt: NOW - days * DAY };
    const symptom = {
      kind: "backup",
      effects: ["no good copy"],
      topic: { check: "backup.failed" },
      vmid: "101",
      backup,
    };
    return silenceOf({ ...symptom, resource: reads.inventory.get("test-db") }, reads)?.silencedBy;
  }

  test.each([
    ["its own switch", "failed", 1, own({ enabled: false }), "settings"],
    ["its ignored name", "failed", 1, { ignoredGuestPrefixes: ["test"] }, "settings"],
    ["its ignored VMID", "failed", 1, { backupDefaults: { ignoreVMIDs: ["10*"] } }, "muting"],
    ["the switch for all guests", "failed", 1, { disableAllGuests: true }, undefined],
    ["a new install's switch for all backups", "failed", 1, { backupDefaults: { enabled: false } }, undefined],
    ["its own limit, within it", "stale", 7.9, weekly, "settings"],
    ["its own limit, past it", "stale", 8, weekly, undefined],
    ["its own limit, on a failure", "failed", 1, weekly, undefined],
    ["its own limit in hours", "stale", 2, own({ enabled: true, freshHours: 49 }), "settings"],
    ["a copy of the limit for all", "stale", 2, { ...weekly, backupDefaults: { warningDays: 8 } }, undefined],
  ])("and %s", (_title, problem, days, settings, expected) => {
    expect(silence(problem, days, settings)).toBe(expected);
  });

  test("is muted with the guest, but not because that is expected to be offline", () => {
    expect(["everything", "being offline"].map((muting) => silence("failed", 1, {}, muting))).toEqual([
      "muting",
      undefined,
    ]);
  });

  test("is critical from its own age on, or else from that for all", () => {
    const ageWith = (settings) => {
      const { silencers, inventory } = readsOf({ rows: [guest()], settings: on(settings) });
      return silencers.criticalBackupAge(inventory.get("test-db")) / DAY;
    };
    const backupDefaults = { staleHours: 48 };
    expect([{ backupDefaults }, { backupDefaults, ...own({ criticalDays: 15 }) }].map(ageWith)).toEqual([2, 15]);
  });
});
