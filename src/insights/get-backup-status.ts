import { invalidArguments } from "../base/failure.ts";
import { asObject, asText, type JsonObject } from "../base/json.ts";
import { DAY, isoSeconds, parseDuration, parseTime } from "../base/time.ts";
import { isCanonicalId } from "../pulse/resource-directory.ts";
import { objectSchema } from "../tools/tool.ts";
import { countBy, type Insight, RESOURCE_ARGUMENT, rankIn, type Sources } from "./insight.ts";
import { TRUNCATED } from "./monitoring-api.ts";
import { identityOf, LOCAL_ONLY_NOTE } from "./resource.ts";

const PROBLEMS = ["failed", "warning", "unprotected", "stale", "attention", "unknown"];

/** A recovery point or a posture, reduced to what may be shown. */
interface Entry {
  id: string | undefined;
  name: string | undefined;
  state: string;
  time: number | undefined;
  reason: string | undefined;
}

export function getBackupStatus({ api, inventory }: Sources): Insight {
  return {
    name: "get_backup_status",
    description: "Did the backups run: what failed and why, what is stale or unprotected, and how many succeeded.",
    buildsOn: "get_fleet_context",
    inputSchema: objectSchema({
      since: { type: "string", default: "24h", description: "A length such as 24h or 7d, or a time with its zone." },
      resourceId: RESOURCE_ARGUMENT,
    }),
    async answer(args, signal) {
      const from = isoSeconds(startOf(asText(args.since)));
      const only = args.resourceId ? await inventory.resolve(String(args.resourceId)) : undefined;
      const asOf = isoSeconds(Date.now());
      if (only?.localOnly) return { asOf, resource: identityOf(only), notice: LOCAL_ONLY_NOTE };
      const [pointList, postureList] = await Promise.all([
        api.list("/api/recovery/points", { from, subjectResourceId: only?.id, limit: 500 }, toPoint, signal),
        api.list("/api/recovery/postures", { resourceId: only?.id, limit: 200 }, toPosture, signal),
      ]);
      const [points = [], postures = []] = [pointList, postureList].map(({ rows }) =>
        rows.filter(({ id }) => !only || id === only.id),
      );

      const lastSuccess = new Map<string | undefined, number>();
      for (const { id, name, state, time = 0 } of points) {
        if (state === "success") lastSuccess.set(id ?? name, Math.max(time, lastSuccess.get(id ?? name) ?? 0));
      }
      const troubled = [
        ...points.filter(({ state }) => state === "failed" || state === "warning"),
        ...postures.filter(({ state }) => state !== "protected"),
      ];
      const fleet = troubled.length > 0 && !only ? await inventory.list() : undefined;
      const problems = troubled
        .sort((a, b) => rankIn(PROBLEMS, a.state) - rankIn(PROBLEMS, b.state) || (b.time ?? 0) - (a.time ?? 0))
        .map(({ id, name, state: problem, time, reason }): JsonObject => {
          const resource = only ?? fleet?.match(id);
          if (resource?.localOnly) return { problem, resource: identityOf(resource), notice: LOCAL_ONLY_NOTE };
          const subject = {
            id: resource?.id ?? (id && isCanonicalId(id) ? id : undefined),
            name: resource?.name ?? name,
          };
          const when = time === undefined ? null : isoSeconds(time);
          if (problem !== "failed" && problem !== "warning")
            return { problem, resource: subject, lastSuccessAt: when, reason };
          return {
            problem,
            resource: subject,
            at: when,
            reason,
            succeededSince: (lastSuccess.get(id ?? name) ?? 0) > (time ?? Infinity),
          };
        });
      return {
        asOf,
        since: from,
        resource: only && identityOf(only),
        recoveryPoints: { success: 0, failed: 0, ...countBy(points, ({ state }) => state) },
        // One backup can leave a task, a local archive and a copy on PBS, each a recovery point.
        resourcesBackedUp: lastSuccess.size,
        protection: countBy(postures, ({ state }) => state),
        problems,
        ...(points.length === 0 && { notice: "Pulse saw no backup at all in this period." }),
        ...((pointList.truncated || postureList.truncated) && { notice: TRUNCATED }),
      };
    },
  };
}

function startOf(since: string | undefined): number {
  const length = since === undefined ? DAY : parseDuration(since.replace(/^\s*(last\s+|-)|\s+ago\s*$/gi, ""));
  const isTime = /^\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-]\d\d:\d\d))?$/i.test(since?.trim() ?? "");
  const start = length ? Math.max(0, Date.now() - length) : isTime ? parseTime(since?.trim()) : undefined;
  if (start === undefined)
    throw invalidArguments(
      "since takes a length such as 24h or 7d, a date, or a time with its zone such as 2030-01-31T22:00:00Z.",
    );
  return start;
}

function toPoint(point: JsonObject): Entry {
  const { error, lastError, failureReason } = asObject(point.details);
  return {
    id: asText(point.subjectResourceId) ?? asText(point.itemResourceId),
    name: asText(asObject(point.display).subjectLabel) ?? asText(asObject(point.subjectRef).name),
    state: asText(point.outcome) ?? "unknown",
    time: parseTime(point.completedAt) ?? parseTime(point.startedAt),
    reason: asText(error) ?? asText(lastError) ?? asText(failureReason) ?? "Pulse gives no reason.",
  };
}

function toPosture(posture: JsonObject): Entry {
  const state = asText(posture.state) ?? "unknown";
  return {
    id: asText(posture.subjectResourceId),
    name: undefined,
    state: state === "attention" && posture.freshness === "stale" ? "stale" : state,
    time: parseTime(posture.lastSuccessfulPointAt),
    reason: asText(posture.explanation),
  };
}
