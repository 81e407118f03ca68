import { asNumber, asObject, asObjects, asText, type JsonObject, withFields } from "../../base/json.ts";
import type { Listed } from "../../fleet/answers/alert-counts.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { type Answer, extend } from "../../runtime/result.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { COUNTS_ALERTS, describeAlerts, readAlertCounts, whereAlertsAre } from "./alerts.ts";

export function getFleetContext(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    description: `${capability.description} ${COUNTS_ALERTS} The filters go by Patrol findings, not alerts.`,
    arrange: withSummary,
    async run(args, call) {
      const reading = callCapability(capability, args, call);
      const isWholeFleet = Object.keys(args).length === 0;
      const overview = isWholeFleet ? reading.then(listedIn, () => []) : undefined;
      const [answer, counts] = await Promise.all([reading, readAlertCounts(call, overview)]);
      if (answer.failed || !Array.isArray(answer.body.resources)) return answer;

      const rows = answer.body.resources.map((row) => {
        const alerts = counts.byResource?.get(String(asObject(row).canonicalId));
        return alerts ? withFields(asObject(row), { alerts }) : row;
      });
      const onRows = rows.reduce((sum, row) => sum + countsOf(row).alerts, 0);
      const elsewhere = (counts.fleet?.total ?? 0) - onRows;
      const alerts = {
        ...describeAlerts(counts.fleet, counts, call),
        ...(elsewhere > 0 && { notOnTheseRows: elsewhere }),
      };
      const notice = `No resource is listed. The filters go by Patrol findings only, not alerts, status or metrics, so this does not show that all is well. ${whereAlertsAre(call)}`;
      const body = { ...answer.body, resources: onRows > 0 ? worstFirst(rows) : rows };
      return extend({ ...answer, body }, { alerts, ...(rows.length === 0 && { notice }) });
    },
  });
}

function listedIn({ body }: Answer): Listed[] {
  return asObjects(body.resources).map(({ canonicalId, resourceName, resourceType }) => ({
    canonicalId: String(canonicalId),
    resourceName: asText(resourceName),
    resourceType: asText(resourceType),
  }));
}

interface Counts {
  total: number;
  critical: number;
  warning: number;
  info: number;
  approvals: number;
  alerts: number;
  criticalAlerts: number;
  warningAlerts: number;
}

function worstFirst(rows: unknown[]): unknown[] {
  const counted = rows.map((row) => ({ row, counts: countsOf(row) }));
  return counted.sort((a, b) => compareUrgency(a.counts, b.counts)).map(({ row }) => row);
}

/** The first of several pages has the resources that need attention, and sums up the whole fleet. */
function withSummary(body: JsonObject): JsonObject {
  if (!Array.isArray(body.resources)) return body;
  const counted = body.resources.map(countsOf);
  const sum = (name: keyof Counts): number => counted.reduce((total, counts) => total + counts[name], 0);
  const summary = {
    resources: counted.length,
    resourcesWithFindings: counted.filter(({ total }) => total > 0).length,
    findings: { total: sum("total"), critical: sum("critical"), warning: sum("warning"), info: sum("info") },
    pendingApprovals: sum("approvals"),
    covers: "Patrol findings only, not alerts",
  };
  return withFields({ ...body, resources: worstFirst(body.resources) }, { summary });
}

function countsOf(row: unknown): Counts {
  const { findings, alerts, pendingApprovalCount } = asObject(row);
  const { total, critical, warning, info } = asObject(findings);
  return {
    total: asNumber(total) ?? 0,
    critical: asNumber(critical) ?? 0,
    warning: asNumber(warning) ?? 0,
    info: asNumber(info) ?? 0,
    approvals: asNumber(pendingApprovalCount) ?? 0,
    alerts: asNumber(asObject(alerts).total) ?? 0,
    criticalAlerts: asNumber(asObject(alerts).critical) ?? 0,
    warningAlerts: asNumber(asObject(alerts).warning) ?? 0,
  };
}

function compareUrgency(a: Counts, b: Counts): number {
  return (
    b.critical + b.criticalAlerts - (a.critical + a.criticalAlerts) ||
    b.approvals - a.approvals ||
    b.warning + b.warningAlerts - (a.warning + a.warningAlerts) ||
    b.total + b.alerts - (a.total + a.alerts)
  );
}
