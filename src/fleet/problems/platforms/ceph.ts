import { distinct } from "../../../base/lists.ts";
import { type Ceph, cephOf } from "../../model/ceph.ts";
import type { Resource } from "../../model/resource.ts";
import { causeOf } from "../causes.ts";
import type { RowSymptom, Surroundings } from "./row-symptom.ts";
import { meaningOf, type States, unknownState } from "./states.ts";

const HEALTH: States = {
  fine: ["health_ok", "ok"],
  warning: ["health_warn", "warn"],
  critical: ["health_err", "err"],
};

export function cephSymptoms({ row }: Resource, { inventory }: Surroundings): RowSymptom[] {
  const ceph = cephOf(row);
  const symptoms = ceph ? clusterSymptoms(ceph) : [];
  if (row.ceph || !ceph?.fsid || symptoms.length === 0) return symptoms;

  // Every agent in a cluster reports the same cluster, which mostly has a row of its own too.
  const cluster = inventory.all.find((each) => each.row.ceph?.fsid === ceph.fsid);
  if (cluster?.row.ceph?.healthStatus === ceph.healthStatus) return [];
  const cause = cluster ? causeOf(cluster, "ceph") : `ceph ${ceph.fsid}`;
  return symptoms.map((symptom) => ({ ...symptom, cause }));
}

function clusterSymptoms(ceph: Ceph): RowSymptom[] {
  const { healthStatus, healthMessage, healthChecks, numOsds = 0, numOsdsUp } = ceph;
  if (!healthStatus) return [];
  const meaning = meaningOf(healthStatus, HEALTH);
  if (!meaning) return [unknownState("ceph", "Ceph", healthStatus)];

  // Ceph calls itself healthy again once it has copied a dead OSD's data elsewhere, or when a warning is muted.
  // A standby manager or metadata server is not counted as running, so only monitors are looked at.
  const monitors = ceph.services.find(({ type, running = 0, total = 0 }) => type === "mon" && running < total);
  const lacksDaemons = monitors !== undefined || (numOsdsUp ?? numOsds) < numOsds;
  if (meaning === "fine" && !lacksDaemons) return [];

  const ofMonitors = monitors ? ` and ${monitors.running ?? 0} of ${monitors.total} monitors` : "";
  const summary = `Ceph is ${healthStatus}, with ${numOsdsUp ?? 0} of ${numOsds} OSDs${ofMonitors} up`;
  const reasons = healthMessage ?? distinct(healthChecks.map((check) => check.summary)).join("; ");
  const severity = meaning === "critical" ? "critical" : "warning";
  return [{ kind: "ceph", severity, message: reasons ? `${summary}: ${reasons}` : summary }];
}
