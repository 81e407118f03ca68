import { asNumber, asObject, asObjects, type JsonObject, withFields } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { extend } from "../../runtime/result.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { callCapability, fromManifest } from "../from-manifest.ts";
import { COUNTS_ALERTS, describeAlerts, readAlertCounts, whereAlertsAre } from "./alerts.ts";

const NOTHING_LISTED =
  "No resource is listed. The filters go by Patrol findings only, not alerts, status or metrics, so this does not show that all is well.";

export function getFleetContext(capability: Capability): Tool {
  return defineTool({
    ...fromManifest(capability),
    description: `${capability.description} ${COUNTS_ALERTS} The filters go by Patrol findings, not alerts.`,
    arrange: withSummary,
    async run(args, call) {
      const reading = callCapability(capability, args, call);
      const listing = reading.then(({ body }) => asObjects(body.resources)).catch(() => []);
      const isWholeFleet = Object.keys(args).length === 0;
      const [answer, counts] = await Promise.all([reading, readAlertCounts(call, isWholeFleet ? listing : undefined)]);
      if (answer.failed || !Array.isArray(answer.body.resources)) return answer;

      let onRows = 0;
      const rows = (await listing).map((row) => {
        const alerts = counts.byResource?.get(String(row.canonicalId));
        onRows += alerts?.total ?? 0;
        return alerts ? withFields(row, { alerts }) : row;
      });
      const notOnTheseRows = (counts.fleet?.total ?? 0) - onRows;
      const alerts = { ...describeAlerts(counts.fleet, counts, call), ...(notOnTheseRows > 0 && { notOnTheseRows }) };
      const notice = rows.length === 0 && `${NOTHING_LISTED} ${whereAlertsAre(call)}`;
      const body = { ...answer.body, resources: onRows > 0 ? worstFirst(rows) : rows };
      return extend({ ...answer, body, shorterText: answer.text }, { alerts, ...(notice && { notice }) });
    },
  });
}

/** The first of several pages has the resources that need attention, and sums up the whole fleet. */
function withSummary(body: JsonObject): JsonObject {
  if (!Array.isArray(body.resources)) return body;
  const resources = worstFirst(asObjects(body.resources));
  const notable = resources.filter(needsAttention);
  const sum = (count: (row: JsonObject) => number): number => notable.reduce((total, row) => total + count(row), 0);
  const findings = (level: string): number => sum((row) => countIn(row.findings, level));
  const summary = {
    resources: resources.length,
    resourcesWithFindings: notable.filter((row) => countIn(row.findings, "total") > 0).length,
    findings: {
      total: findings("total"),
      critical: findings("critical"),
      warning: findings("warning"),
      info: findings("info"),
    },
    pendingApprovals: sum(approvalsOf),
    covers: "Patrol findings only, not alerts",
  };
  return withFields({ ...body, resources }, { summary });
}

/** Nearly all of a large fleet is quiet, so only the rest is sorted. */
function worstFirst(rows: JsonObject[]): JsonObject[] {
  const quiet = rows.filter((row) => !needsAttention(row));
  return rows.filter(needsAttention).sort(byUrgency).concat(quiet);
}

function needsAttention({ findings, alerts, pendingApprovalCount }: JsonObject): boolean {
  return Boolean(alerts || pendingApprovalCount || (findings as JsonObject | undefined)?.total);
}

function byUrgency(a: JsonObject, b: JsonObject): number {
  return (
    problemsOf(b, "critical") - problemsOf(a, "critical") ||
    approvalsOf(b) - approvalsOf(a) ||
    problemsOf(b, "warning") - problemsOf(a, "warning") ||
    problemsOf(b, "total") - problemsOf(a, "total")
  );
}

function problemsOf({ findings, alerts }: JsonObject, level: string): number {
  return countIn(findings, level) + countIn(alerts, level);
}

function approvalsOf({ pendingApprovalCount }: JsonObject): number {
  return asNumber(pendingApprovalCount) ?? 0;
}

function countIn(tally: unknown, level: string): number {
  return asNumber(asObject(tally)[level]) ?? 0;
}
