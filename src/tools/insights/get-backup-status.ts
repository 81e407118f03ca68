import { invalidArguments } from "../../base/failure.ts";
import { asObject, asText, type JsonObject } from "../../base/json.ts";
import { DAY, isoSeconds, parseDuration, parseTime } from "../../base/time.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { countBy, type Insight, objectSchema, RESOURCE_ARGUMENT, rankIn, type Sources } from "./insight.ts";
import { TRUNCATED } from "./monitoring-api.ts";
import { identityOf, LOCAL_ONLY_NOTE, type Resource } from "./resource.ts";

const PROBLEMS = ["failed", "warning", "unprotected", "stale", "attention", "unknown"];

/** A recovery point or a posture, reduced to what may be shown. */
interface Entry {
  id: string | undefined;
  name: string | undefined;
  state: string;
  time: number | undefined;
  reason: string | undefined;
  snapshot?: boolean;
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
        api.list("/api/recovery/points", { from, limit: 500 }, toPoint, signal),
        api.list("/api/recovery/postures", { resourceId: only?.id, limit: 200 }, toPosture, signal),
      ]);
      // Filtered here, because many points name their subject without giving its id.
      const wanted = ({ id, name }: Entry): boolean => !only || (id ? id === only.id : name === only.name);
      const [points, postures] = [pointList.rows.filter(wanted), postureList.rows.filter(wanted)];
      const backups = points.filter(({ snapshot }) => !snapshot);
      const lastSuccess = lastSuccesses(points);
      const troubled = [...points.filter(isFailure), ...postures.filter(({ state }) => state !== "protected")];
      const fleet = troubled.length > 0 && !only ? await inventory.list() : undefined;
      const problems = troubled
        .sort((a, b) => rankIn(PROBLEMS, a.state) - rankIn(PROBLEMS, b.state) || (b.time ?? 0) - (a.time ?? 0))
        .map((entry) => {
          const resource = only ?? fleet?.match(entry.id);
          return toProblem(entry, resource, resource?.localOnly ?? fleet?.mayBeLocalOnly(entry.name), lastSuccess);
        });
      return {
        asOf,
        since: from,
        resource: only && identityOf(only),
        recoveryPoints: { success: 0, failed: 0, ...countBy(backups, ({ state }) => state) },
        // A snapshot lives on the disk that it copies, so it is no backup.
        snapshots: countBy(
          points.filter(({ snapshot }) => snapshot),
          ({ state }) => state,
        ),
        // One backup can leave a task, a local archive and a copy on PBS, each a recovery point.
        resourcesBackedUp: lastSuccesses(backups).size,
        protection: countBy(postures, ({ state }) => state),
        problems,
        ...(backups.length === 0 && { notice: "Pulse saw no backup at all in this period." }),
        ...((pointList.truncated || postureList.truncated) && { notice: TRUNCATED }),
      };
    },
  };
}

function isFailure({ state }: Entry): boolean {
  return state === "failed" || state === "warning";
}

function jobOf({ id, name, snapshot }: Entry): string {
  return `${id ?? name} ${snapshot}`;
}

function lastSuccesses(points: Entry[]): Map<string, number> {
  const successes = points.filter(({ state }) => state === "success").sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  return new Map(successes.map((point) => [jobOf(point), point.time ?? 0]));
}

function toProblem(
  entry: Entry,
  known: Resource | undefined,
  localOnly: boolean | undefined,
  lastSuccess: Map<string, number>,
): JsonObject {
  const { id, name, state: problem, time, reason, snapshot } = entry;
  const resource = known ? { id: known.id, name: known.name } : { id: id && isCanonicalId(id) ? id : undefined, name };
  if (localOnly) return { problem, resource, notice: LOCAL_ONLY_NOTE };
  const at = time === undefined ? null : isoSeconds(time);
  if (!isFailure(entry)) return { problem, resource, lastSuccessAt: at, reason };
  const succeededSince = (lastSuccess.get(jobOf(entry)) ?? 0) > (time ?? Infinity);
  return { problem, kind: snapshot ? "snapshot" : "backup", resource, at, reason, succeededSince };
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
    snapshot: point.kind === "snapshot",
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
