import { distinct } from "../../../base/lists.ts";
import type { Resource } from "../../resources/resource.ts";
import type { RowSymptom } from "./row-symptom.ts";

export function cephSymptoms({ row: { ceph } }: Resource): RowSymptom[] {
  if (!ceph?.healthStatus || !/WARN|ERR/i.test(ceph.healthStatus)) return [];
  const summary = `Ceph is ${ceph.healthStatus}, with ${ceph.numOsdsUp ?? 0} of ${ceph.numOsds ?? 0} OSDs up`;
  const severity = /ERR/i.test(ceph.healthStatus) ? "critical" : "warning";
  return [{ kind: "ceph", severity, message: distinct([summary, ceph.healthMessage]).join(": ") }];
}
