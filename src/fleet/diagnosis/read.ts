import { HOUR, MINUTE } from "../../base/time.ts";
import type { Resource } from "../model/resource.ts";
import type { Series } from "../model/series.ts";
import { added, extended, resample } from "../model/series.ts";
import { readSeries, type SeriesQuery } from "../read/series.ts";
import type { Survey } from "../read/survey.ts";

/** One of the resolutions in which Pulse keeps its history. */
export interface Tier extends SeriesQuery {
  step: number;
}

/** A day's history ends up to 20 minutes before the present, so the last hour is read apart. */
export const LAST_HOUR: Tier = { range: "1h", maxPoints: 20, step: 3 * MINUTE };
export const LAST_DAY: Tier = { range: "24h", maxPoints: 480, step: 3 * MINUTE };
export const LAST_WEEK: Tier = { range: "7d", maxPoints: 168, step: HOUR };

/** `disk` and `traffic` are in bytes a second, in both directions together. */
export type Tracks = Record<"cpu" | "memory" | "disk" | "traffic", Series>;

export interface ResourceHistory {
  resource: Resource;
  /** The last week, in as much detail as Pulse has. */
  tracks: Tracks;
  /** The week's memory in even steps, from which its growth is judged. */
  weekOfMemory: Series;
}

export async function readHistoryOf(survey: Survey, resource: Resource): Promise<ResourceHistory> {
  const [day, hour, week] = await Promise.all([
    readTracks(survey, resource, LAST_DAY),
    readTracks(survey, resource, LAST_HOUR),
    readTracks(survey, resource, LAST_WEEK),
  ]);
  const whole = (gauge: keyof Tracks): Series => extended(extended(day[gauge], hour[gauge]), week[gauge]);
  return {
    resource,
    tracks: { cpu: whole("cpu"), memory: whole("memory"), disk: whole("disk"), traffic: whole("traffic") },
    weekOfMemory: resample(week.memory, 2 * HOUR),
  };
}

export function emptyHistoryOf(resource: Resource): ResourceHistory {
  return { resource, tracks: { cpu: [], memory: [], disk: [], traffic: [] }, weekOfMemory: [] };
}

/** A failure is noted as unchecked, and gives empty tracks. */
export async function readTracks(survey: Survey, resource: Resource, { range, maxPoints }: Tier): Promise<Tracks> {
  const read = await survey.attempt(
    { source: "history", what: `the history of ${resource.name}`, resources: [resource] },
    readSeries(survey, resource, { range, maxPoints }),
  );
  const trackOf = (metric: string): Series => read?.series.get(metric) ?? [];
  return {
    cpu: trackOf("cpu"),
    memory: trackOf("memory"),
    disk: added(trackOf("diskread"), trackOf("diskwrite")),
    traffic: added(trackOf("netin"), trackOf("netout")),
  };
}
