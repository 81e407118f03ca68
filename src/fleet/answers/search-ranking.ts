// Which of a search's matches are shown, and in what order.
import { sum } from "../../base/numbers.ts";
import type { Health } from "../judge/health.ts";
import { CONDITIONS } from "../judge/health.ts";
import { judge } from "../judge/judge.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import type { Scope } from "../model/scope.ts";
import type { Booking } from "../read/maintenance.ts";
import type { MeanLoad } from "../read/mean-load.ts";
import type { Survey } from "../read/survey.ts";
import type { Fact } from "../resolve/matching-facts.ts";
import { isCalledExactly } from "../resolve/search.ts";

export const ORDERS = [
  "cpu",
  "memory",
  "disk",
  "name",
  "temperature",
  "uptime",
  "shortestUptime",
  "freeMemory",
  "idle",
  "network",
  "diskIo",
] as const;

interface Asked {
  query?: string | undefined;
  status?: string | undefined;
  sortBy?: (typeof ORDERS)[number] | undefined;
  limit?: number | undefined;
}

export interface Match {
  resource: Resource;
  health: Health;
  mean: MeanLoad | undefined;
  facts: Fact[] | undefined;
  booking: Booking | undefined;
}

export type Unjudged = Omit<Match, "health"> & Partial<Match>;

/** Where the order and the filters take no account of health, only the rows that are shown need to be judged. */
export async function chooseMatches(
  survey: Survey,
  scope: Scope,
  rows: Unjudged[],
  { asked, statuses, byMeans }: { asked: Asked; statuses: string[]; byMeans: boolean },
): Promise<{ shown: Match[]; total: number }> {
  const hasStatus = ({ resource, health }: Unjudged): boolean =>
    !asked.status || [resource.status, ...(health?.conditions ?? [])].some((word) => statuses.includes(word));
  const rank = <Row extends Unjudged>(some: Row[]): Row[] => some.filter(hasStatus).sort(comparerFor(asked, byMeans));

  const needsHealth = !asked.sortBy || CONDITIONS.some((word) => statuses.includes(word));
  const ranked = needsHealth ? undefined : rank(rows);
  const toJudge = ranked?.slice(0, asked.limit || undefined) ?? rows;
  const only = toJudge.map(({ resource }) => resource);
  const { healthOf } = await judge(survey, Promise.resolve(scope), { only, ignores: ["ownAlerts"] });
  const matches = rank(toJudge.map((row) => ({ ...row, health: healthOf(row.resource) })));
  return { shown: matches.slice(0, asked.limit || undefined), total: (ranked ?? matches).length };
}

function comparerFor(asked: Asked, byMeans: boolean): (a: Unjudged, b: Unjudged) => number {
  if (asked.sortBy === "name") return (a, b) => a.resource.name.localeCompare(b.resource.name);
  const scoreOf = (match: Unjudged): number => figureOf(match, asked, byMeans) ?? -Number.MAX_SAFE_INTEGER;
  return (a, b) => scoreOf(b) - scoreOf(a);
}

/** The figure by which a match is ranked, highest first. One with no figure comes last. */
function figureOf(
  { resource, health, mean }: Unjudged,
  { sortBy, query }: Asked,
  byMeans: boolean,
): number | undefined {
  if (!sortBy || sortBy === "name") return (query && isCalledExactly(resource, query) ? 100 : 0) - (health?.rank ?? 0);
  if (!isShown(resource)) return undefined;
  const load = byMeans ? mean : resource.usage;
  switch (sortBy) {
    case "idle":
      // What has stopped does not idle.
      return resource.status === "offline" || load?.cpu === undefined ? undefined : -load.cpu;
    case "shortestUptime":
      return resource.uptime ? -resource.uptime : undefined;
    case "freeMemory":
      return resource.memory?.free;
    case "disk":
      return resource.usage.disk;
    case "network":
    case "diskIo":
      return rateOf(resource, sortBy);
    case "temperature":
    case "uptime":
      return resource[sortBy];
    default:
      return load?.[sortBy];
  }
}

/** In bytes a second. Pulse keeps the last figures of what has stopped, and leaves out a zero. */
export function rateOf({ status, row: { metrics } }: Resource, kind: "network" | "diskIo"): number | undefined {
  const both = kind === "network" ? [metrics?.netIn, metrics?.netOut] : [metrics?.diskRead, metrics?.diskWrite];
  if (status === "offline" || both.every((rate) => rate === undefined)) return undefined;
  return Math.round(sum(both.map((rate) => Math.max(0, rate?.value ?? 0))));
}
