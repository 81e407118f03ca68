import { mapConcurrently } from "../base/concurrently.ts";
import { fillPath } from "../pulse/http/route.ts";
import { allowsScope } from "../pulse/manifest/scopes.ts";
import { FINDINGS, type FLEET_CONTEXT, RESOURCE_CONTEXT } from "../pulse/monitoring/contexts.ts";
import type { Read } from "../pulse/monitoring/lenient.ts";
import type { Subject } from "./inventory.ts";
import type { Survey } from "./survey.ts";

const MAX_CONTEXTS = 10;

export interface Finding {
  id: string | undefined;
  subject: Subject;
  severity: string;
  title: string;
  since: number | undefined;
  acknowledged: boolean;
}

type Muting = Pick<
  Overview[number],
  "intentionallyOffline" | "maintenanceWindowActive" | "monitoringMode" | "lifecycleState"
>;

export type Overview = Read<typeof FLEET_CONTEXT>["resources"];

/** Patrol's open findings. Their own route needs a scope that a monitoring token lacks; the contexts do not. */
export async function readFindings(
  survey: Survey,
  overview: () => Promise<Overview | undefined>,
  isWanted: (id: string) => boolean,
): Promise<Finding[]> {
  const mayList = allowsScope(survey.monitor.options.live.token.scopes, "ai:execute");
  const listed = mayList ? await survey.get(FINDINGS).catch(() => undefined) : undefined;
  if (listed) {
    return listed.map(({ id, severity = "unknown", title = "Untitled", ...row }) => {
      const subject = { id: row.resource_id, name: row.resource_name, type: row.resource_type };
      return { id, subject, severity, title, since: row.detected_at, acknowledged: !!row.acknowledged_at };
    });
  }
  const having = ((await overview()) ?? [])
    .filter(({ canonicalId, findings }) => (findings?.critical || findings?.warning) && isWanted(canonicalId))
    .sort((a, b) => (b.findings?.critical ?? 0) - (a.findings?.critical ?? 0));
  const found = await mapConcurrently([...having.entries()], async ([index, entry]): Promise<Finding[]> => {
    const subject = { id: entry.canonicalId, name: entry.resourceName, type: entry.resourceType };
    const path = fillPath(RESOURCE_CONTEXT.path, { id: entry.canonicalId });
    const context = index < MAX_CONTEXTS && (await survey.get({ ...RESOURCE_CONTEXT, path }).catch(() => undefined));
    const common = { subject, acknowledged: false };
    const open = (context || undefined)?.activeFindings.filter(({ severity }) =>
      /critical|warning/.test(`${severity}`),
    );
    if (open?.length)
      return open.map(({ id, severity = "", title = "Untitled", detectedAt }) => ({
        ...common,
        id,
        severity,
        title,
        since: detectedAt,
      }));
    const title = "Patrol has open findings for it: see get_resource_context";
    return [
      {
        ...common,
        id: undefined,
        severity: entry.findings?.critical ? "critical" : "warning",
        title,
        since: undefined,
      },
    ];
  });
  return found.flat();
}

/** Whether an operator has told Pulse to keep quiet about a resource. */
export function isMuted(entry: Muting): boolean {
  const { intentionallyOffline, maintenanceWindowActive, monitoringMode = "normal", lifecycleState } = entry;
  return (
    !!intentionallyOffline || !!maintenanceWindowActive || monitoringMode !== "normal" || lifecycleState === "retired"
  );
}
