// The manifest's routes, as far as the model of the fleet reads them.
import * as z from "zod";
import { flag, list, number, part, rows, text, time } from "./lenient.ts";

const muting = {
  intentionallyOffline: flag,
  maintenanceWindowActive: flag,
  monitoringMode: text,
  lifecycleState: text,
};

export const OPERATOR_STATE = z.object({
  ...muting,
  criticality: text,
  note: text,
  neverAutoRemediate: flag,
  maintenanceStartAt: time,
  maintenanceEndAt: time,
});

/** The `maintenanceScope` of a window that also covers every resource whose chain of parents leads to this one. */
export const WITH_DESCENDANTS = "resource_and_descendants";

/** The window in a resource's record. During a weekly one, only the `Active` fields have its times. */
export const MAINTENANCE_WINDOW = {
  path: "/api/resources/{id}/operator-state",
  schema: z.object({
    maintenanceScope: text,
    maintenanceRecurrence: part({}),
    maintenanceStartAt: time,
    maintenanceEndAt: time,
    maintenanceActiveStartAt: time,
    maintenanceActiveEndAt: time,
  }),
};

export const FLEET_CONTEXT = {
  path: "/api/agent/fleet-context",
  schema: z.object({
    resources: rows(
      z.object({
        canonicalId: z.string(),
        resourceName: text,
        resourceType: text,
        ...muting,
        findings: part({ total: number, critical: number, warning: number }),
      }),
    ),
  }),
};

export const RESOURCE_CONTEXT = {
  path: "/api/agent/resource-context/{id}",
  schema: z.object({
    activeFindings: list(
      part({ id: text, severity: text, title: text, category: text, recommendation: text, detectedAt: time }),
    ),
    recentActions: list(part({ id: text, capabilityName: text, state: text, updatedAt: time })),
    operatorState: part(OPERATOR_STATE.shape),
  }),
};

/** Its count is the greater of two: all that `FLEET_CONTEXT` counts, and all warnings and worse wherever they are filed. */
export const PATROL_STATUS = {
  path: "/api/agent/patrol-control/status",
  schema: z.object({ activeFindingCount: z.number() }),
};

export const FINDINGS = {
  path: "/api/ai/patrol/findings",
  schema: rows(
    z.object({
      id: text,
      severity: text,
      title: text,
      category: text,
      resource_id: text,
      resource_name: text,
      resource_type: text,
      detected_at: time,
      acknowledged_at: time,
      snoozed_until: time,
      recommendation: text,
    }),
  ),
};
