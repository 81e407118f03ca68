// Backups as Pulse records them, and the pure steps from those records to what the checks judge.
import { HOUR } from "../../src/base/time.ts";
import { findBackupFaults } from "../../src/fleet/analysis/backups/examine.ts";
import { mergeBackups } from "../../src/fleet/analysis/backups/merge.ts";
import { protectionOf } from "../../src/fleet/analysis/backups/protection.ts";
import { FRESH_FOR } from "../../src/fleet/model/backup.ts";
import { fromPoint } from "../../src/fleet/model/backup-records.ts";
import { Scope } from "../../src/fleet/model/scope.ts";
import { isGuest } from "../../src/fleet/model/types.ts";
import { POSTURES, RECOVERY_POINTS } from "../../src/pulse/monitoring/backups.ts";
import { ago, NOW, readsOf, row } from "./checks.ts";

export const NODE = row("agent", "pve", { proxmox: { instance: "lab", nodeName: "pve" } });
export const WEB = row("vm", "web", { parentId: "pve", proxmox: { instance: "lab", nodeName: "pve", vmid: 100 } });

const hoursAgo = (hours) => ago(hours * HOUR);
const ON_NODE = { instance: "lab", node: "pve" };

/** A point that began `age` hours ago. */
export function record(age, fields, minutes = 0) {
  const times = { startedAt: hoursAgo(age), completedAt: hoursAgo(age - minutes / 60) };
  return { id: `${age} ${JSON.stringify(fields)}`, kind: "backup", outcome: "success", ...times, ...fields };
}

/** A copy of web on a store of Proxmox's. */
export function copy(age, store = "local", details = {}) {
  const repositoryRef = { namespace: "lab", name: store };
  const ofWeb = { subjectResourceId: "web", details: { ...ON_NODE, vmid: 100, ...details } };
  return record(age, { provider: "proxmox-pve", repositoryRef, ...ofWeb });
}

export function pbsCopy(age, verificationState = undefined, server = "vault") {
  const details = { backupType: "vm", vmid: "100", verificationState };
  const repositoryRef = { namespace: server, name: "main" };
  return record(age, { provider: "proxmox-pbs", subjectResourceId: "web", repositoryRef, details });
}

/** A task of web's, which took five minutes. */
export function task(age, status = "OK", error = undefined) {
  const details = { ...ON_NODE, vmid: 100, status, error };
  return record(age, { provider: "proxmox-pve", kind: "other", subjectResourceId: "web", details }, 5);
}

export function job(age, status = "OK", minutes = 10) {
  return record(age, { provider: "proxmox-pve", kind: "other", details: { ...ON_NODE, vmid: 0, status } }, minutes);
}

/** One record for each of `count` nights, the newest `age` hours ago. */
export function nightly(count, age, make = copy) {
  return Array.from({ length: count }, (_, night) => make(age + 24 * night));
}

export function posture(state, lastSuccess = undefined, fields = {}) {
  const lastSuccessfulPointAt = lastSuccess && hoursAgo(lastSuccess);
  const providerStates = [{ scope: "lab", historyCompleteness: "complete" }];
  return { subjectResourceId: "web", state, lastSuccessfulPointAt, providerStates, ...fields };
}

/** What the checks are given for these points. `about` is the id of the resource that is asked about. */
export function backedUp(points, options = {}) {
  const { rows = [NODE, WEB], postures = [], sources = [], verifyingServers = [], about, settings } = options;
  function backups(inventory) {
    const scope = new Scope(inventory, inventory.get(about));
    const records = points.flat().map((point) => fromPoint(RECOVERY_POINTS.schema.parse(point)));
    const merged = mergeBackups({ points: records, pointsFrom: 0, listed: [], listsRead: true }, inventory, NOW);
    const stored = postures.map((each) => POSTURES.schema.parse(each));
    const { silencers } = readsOf({ rows, settings });
    const warnAfter = (guest) => silencers?.warningBackupAge(guest) ?? FRESH_FOR;
    const known = { sources, now: NOW, postures: stored, listsRead: true, verifyingServers, warnAfter };
    const protections = protectionOf(scope.resources.filter(isGuest), { backups: merged, ...known });
    const { all } = merged;
    return findBackupFaults(scope, { all, ofPeriod: all, isRecent: () => true, protections, stored, ...known });
  }
  return { rows, settings, backups };
}
