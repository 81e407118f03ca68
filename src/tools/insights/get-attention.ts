import { asObject, asText, type JsonObject } from "../../base/json.ts";
import { isoSeconds, parseTime } from "../../base/time.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { SEVERITIES } from "../context/patrol-only.ts";
import { countBy, type Insight, objectSchema, RESOURCE_ARGUMENT, rankIn, type Sources } from "./insight.ts";
import { mapConcurrently, TRUNCATED } from "./monitoring-api.ts";
import { identityOf, LOCAL_ONLY_NOTE, type Resource } from "./resource.ts";

const STATES = ["open", "acknowledged"];
/** Source ids that the inventory does not explain cost two requests each. */
const MAX_LOOKUPS = 10;

export function getAttention({ api, inventory }: Sources): Insight {
  return {
    name: "get_attention",
    description: "What is wrong now: Pulse's active alerts, worst first. Start here.",
    buildsOn: "get_fleet_context",
    inputSchema: objectSchema({ resourceId: RESOURCE_ARGUMENT }),
    async answer(args, signal) {
      const only = args.resourceId ? await inventory.resolve(String(args.resourceId)) : undefined;
      const { rows, head, truncated } = await api.list(
        "/api/ai/patrol/attention",
        { limit: 200 },
        (row) => row,
        signal,
      );
      const fleet = rows.length > 0 ? await inventory.list() : undefined;
      const inFleet = (row: JsonObject): Resource | undefined =>
        fleet?.match(row.subjectResourceId, row.subjectResourceType, row.subjectResourceName);
      const strangers = [...new Set(rows.filter((row) => !inFleet(row)).map((row) => String(row.subjectResourceId)))];
      const lookedUp = new Map(
        await mapConcurrently(
          strangers.slice(0, MAX_LOOKUPS),
          async (id) => [id, await inventory.byId(id).catch(() => undefined)] as const,
        ),
      );
      const items = rows
        .map((row) => ({ row, resource: inFleet(row) ?? lookedUp.get(String(row.subjectResourceId)) }))
        .filter(
          ({ row, resource }) => !only || (resource ? resource.id === only.id : row.subjectResourceName === only.name),
        )
        .sort(
          (a, b) =>
            rankIn(SEVERITIES, a.row.severity) - rankIn(SEVERITIES, b.row.severity) ||
            rankIn(STATES, a.row.state) - rankIn(STATES, b.row.state),
        )
        .map(({ row, resource }) =>
          toItem(row, resource, resource?.localOnly ?? fleet?.mayBeLocalOnly(row.subjectResourceName)),
        );
      const { evaluatedAt, coverageState } = asObject(head.summary);
      return {
        asOf: isoSeconds(parseTime(evaluatedAt) ?? Date.now()),
        coverage: asText(coverageState),
        total: items.length,
        bySeverity: countBy(items, (item) => String(item.severity)),
        items,
        notice: truncated ? TRUNCATED : undefined,
      };
    },
  };
}

function toItem(row: JsonObject, known: Resource | undefined, localOnly: boolean | undefined): JsonObject {
  const { severity, subjectResourceId: id, subjectResourceName: name, subjectResourceType: type } = row;
  // A source id is a platform id, and no other tool would take it.
  const resource = known
    ? identityOf(known)
    : { id: isCanonicalId(String(id)) ? id : undefined, name: asText(name), type: asText(type) };
  if (localOnly) return { severity, resource, notice: LOCAL_ONLY_NOTE };
  const since = parseTime(row.firstObservedAt);
  const message = asText(row.plainLanguageSummary) ?? asText(row.title);
  return { severity, resource, message, state: asText(row.state), since: since && isoSeconds(since) };
}
