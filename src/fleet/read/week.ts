import { MINUTE, SECOND } from "../../base/time.ts";
import { METRIC_HISTORY } from "../../pulse/monitoring/metrics.ts";
import type { Unread, Week } from "../analysis/forecast/capacity.ts";
import type { DiskHistory } from "../analysis/forecast/size.ts";
import { inPresentSize } from "../analysis/forecast/size.ts";
import type { Resource } from "../model/resource.ts";
import type { Series } from "../model/series.ts";
import { isZfsDataset } from "../model/stores.ts";
import { fetchSeries } from "./series.ts";
import type { Survey } from "./survey.ts";

/** The most history that needs no licence, in two-hour buckets. */
const WEEK = { range: "7d", maxPoints: 84 };
export const KEEP_WEEK_FOR = 10 * MINUTE;
/** No more history is asked for when only this many of the minute's requests for history are left for the other tools. */
const RESERVE = 40;
/** Nor when the call has less time left than this. */
const LAST_SECONDS = 15 * SECOND;

interface RawWeek extends DiskHistory {
  memory: Series;
}

function keyOf({ id }: Resource): string {
  return `the week of ${id}`;
}

/** Whether an earlier call has read this week, so that it costs no request. */
export function isWeekAtHand(survey: Survey, resource: Resource): boolean {
  return survey.reads.peek(keyOf(resource)) !== undefined;
}

export function mayReadMore({ api, limits, clock }: Survey): boolean {
  const mayAsk = limits.waitForAllowance !== undefined || api.allowance.left(METRIC_HISTORY.path) > RESERVE;
  return mayAsk && limits.deadline - clock.monotonic() >= LAST_SECONDS;
}

/** Only the past is kept between calls, so a fresher present figure always counts. */
export async function readWeek(survey: Survey, resource: Resource, isAlone: boolean): Promise<Week | Unread> {
  if (!isAlone && !mayReadMore(survey) && !isWeekAtHand(survey, resource)) return "not_examined";
  const { clock, api } = survey;
  const reading = survey.share({
    key: keyOf(resource),
    isPast: true,
    keepFor: () => KEEP_WEEK_FOR,
    async read(limits): Promise<RawWeek> {
      const { series, end = clock.now() } = await fetchSeries(api, resource, WEEK, limits);
      // Pulse's clock may differ from this one.
      const skew = end - clock.now();
      const seriesOf = (metric: string): Series =>
        (series.get(metric) ?? []).map((sample) => {
          const { from, time, to } = sample;
          return { ...sample, from: from - skew, time: time - skew, to: to - skew };
        });
      return { used: seriesOf("disk"), size: seriesOf("total"), free: seriesOf("avail"), memory: seriesOf("memory") };
    },
  });
  const week = await survey.attempt(
    { source: "history", resources: [resource], what: `the history of ${resource.name}` },
    reading,
  );
  return week
    ? { disk: inPresentSize(week, resource.disk?.total, isZfsDataset(resource)), memory: week.memory }
    : "unavailable";
}
