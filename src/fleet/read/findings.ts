import { mapConcurrently } from "../../base/concurrently.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { FINDINGS, PATROL_STATUS, RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Finding } from "../model/alert.ts";
import type { Scope } from "../model/scope.ts";
import { severityOf } from "../model/severity.ts";
import type { Overview } from "./overview.ts";
import { readUnlessAbsent } from "./settings.ts";
import type { Survey } from "./survey.ts";

/** Each resource's context costs a request. Beyond these, a resource's findings are told without their titles. */
const MAX_CONTEXTS = 10;

/** Patrol's open findings. Their own route needs a scope that a monitoring token lacks, but the contexts do not. */
export async function readFindings(survey: Survey, scope: Scope, overview: Overview): Promise<Finding[]> {
  const mayList = allowsScope(survey.options.live.token.scopes, "ai:execute");
  const listed = mayList ? await survey.get(FINDINGS).catch(() => undefined) : undefined;
  if (!listed) {
    const [findings] = await Promise.all([readFromContexts(survey, scope, overview), noteUncounted(survey, overview)]);
    return findings;
  }
  return listed.map((row) => ({
    id: row.id,
    subject: { id: row.resource_id, name: row.resource_name, type: row.resource_type },
    severity: severityOf(row.severity),
    title: row.title ?? "Untitled",
    category: row.category,
    recommendation: row.recommendation,
    since: row.detected_at,
    acknowledged: row.acknowledged_at !== undefined,
  }));
}

/** The contexts lack a finding that Patrol has filed under a platform's id, or under something that is no resource. */
async function noteUncounted(survey: Survey, overview: Overview): Promise<void> {
  if (survey.whyUnread("findings")) return;
  const status = await readUnlessAbsent(survey, "the number of Patrol's findings", PATROL_STATUS);
  const countOf = (key: "total" | "critical" | "warning"): number =>
    overview.reduce((sum, { findings }) => sum + (findings?.[key] ?? 0), 0);
  const known = countOf("critical") + countOf("warning");
  if (!status || status.activeFindingCount <= Math.max(known, countOf("total"))) return;
  survey.note({
    source: "findings",
    code: "missing",
    what: `${status.activeFindingCount - known} of Patrol's findings`,
    why: "Pulse counts them, but lists them only for a token with ai:execute. Look under Patrol in Pulse.",
  });
}

async function readFromContexts(survey: Survey, scope: Scope, overview: Overview): Promise<Finding[]> {
  const worstFirst = overview
    .filter(({ findings }) => findings?.critical || findings?.warning)
    .filter(({ canonicalId }) => scope.includesRecord({ resource: scope.inventory.get(canonicalId) }))
    .sort((a, b) => (b.findings?.critical ?? 0) - (a.findings?.critical ?? 0));
  const detailed = await mapConcurrently(worstFirst.slice(0, MAX_CONTEXTS), (entry) => readContext(survey, entry));
  return [...detailed.flat(), ...worstFirst.slice(MAX_CONTEXTS).map(untitledFinding)];
}

async function readContext(survey: Survey, entry: Overview[number]): Promise<Finding[]> {
  const path = fillPath(RESOURCE_CONTEXT.path, { id: entry.canonicalId });
  const context = await survey.get({ ...RESOURCE_CONTEXT, path }).catch(() => undefined);
  const findings = (context?.activeFindings ?? [])
    .map(({ id, severity, title = "Untitled", category, recommendation, detectedAt }): Finding => {
      return {
        ...untitledFinding(entry),
        id,
        severity: severityOf(severity),
        title,
        category,
        recommendation,
        since: detectedAt,
      };
    })
    .filter(({ severity }) => severity === "critical" || severity === "warning");
  return findings.length > 0 ? findings : [untitledFinding(entry)];
}

/** Stands for a resource's findings when only their number is known. */
function untitledFinding({ canonicalId, resourceName, resourceType, findings }: Overview[number]): Finding {
  return {
    id: undefined,
    subject: { id: canonicalId, name: resourceName, type: resourceType },
    severity: findings?.critical ? "critical" : "warning",
    title: "Patrol has open findings for it, whose titles were not read",
    since: undefined,
    acknowledged: false,
  };
}
