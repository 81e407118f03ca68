import * as z from "zod";
import { distinct, unlessEmpty } from "../../base/lists.ts";
import { sizeInWords } from "../../base/sizes.ts";
import { isoSeconds, MINUTE } from "../../base/time.ts";
import { type Buckets, bucketLength, type Line, toBuckets, toLine } from "../../fleet/answers/chart.ts";
import { Head, headOf, resourceId, text } from "../../fleet/answers/fields.ts";
import { Metric, MetricSummary, summarise } from "../../fleet/answers/metric-summary.ts";
import { collectUnchecked } from "../../fleet/judge/judge.ts";
import { isGroup } from "../../fleet/model/groups.ts";
import { Inventory, membersOf } from "../../fleet/model/inventory.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import type { Resource } from "../../fleet/model/resource.ts";
import { Scope } from "../../fleet/model/scope.ts";
import type { Sample, Series } from "../../fleet/model/series.ts";
import { filesystemWithHistory, isSumOfFilesystems } from "../../fleet/model/stores.ts";
import { hasDiskThatFills } from "../../fleet/model/usage.ts";
import { isDiskUseUnknown } from "../../fleet/present/facts/index.ts";
import { exactSpan, noticeOf, stamp } from "../../fleet/present/figures.ts";
import { Identity, identityOf, Load, loadOf } from "../../fleet/present/identity.ts";
import { about, toModel } from "../../fleet/present/redact.ts";
import { readInventory, readResource, requireInventory } from "../../fleet/read/inventory.ts";
import {
  HOURS_KEPT_FOR,
  needsLicence,
  pulseRange,
  type ResourceSeries,
  readSeries,
  type SeriesQuery,
} from "../../fleet/read/series.ts";
import { endingNow, type MetricsPeriod, periodOf } from "../../fleet/read/series-period.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { needsMember } from "../../fleet/resolve/group-names.ts";
import { lookUp } from "../../fleet/resolve/look-up.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const MetricsInput = z.object({
  resourceId,
  range: text.describe("1h (default), up to 90d."),
  at: text.describe("Its middle: 3h (ago), or a time with its zone."),
  metrics: z.array(Metric).optional(),
});

const Summaries = z.partialRecord(Metric, MetricSummary).optional();

export const Metrics = Head.extend({
  resource: z.object({ ...Identity.shape, ...Load.shape, lastSeen: text }),
  range: text,
  period: z.object({ from: z.string(), to: z.string() }).optional().describe("The period that the figures are of."),
  resolution: text.describe("The length of a bucket, which is how exact peakAt is."),
  metrics: Summaries,
  noData: z.array(Metric).optional().describe("The metrics of which Pulse has no history in this range."),
  parent: z
    .object({ ...Identity.shape, ...Load.shape, metrics: Summaries })
    .optional()
    .describe("Its host: the load now, and the metrics of the same period."),
});
export type Metrics = z.output<typeof Metrics>;

/** Every sample, which only a chart has a use for. */
export interface MetricsCharts {
  series?: Record<string, Line>;
  buckets?: Record<string, Buckets> | undefined;
  /** Absent if there is no host, or its history could not be read. */
  hostSeries?: Record<string, Line> | undefined;
  hostBuckets?: Record<string, Buckets> | undefined;
  /** `absent` means that Pulse answered, and has none for the period. There is no value if there is no host. */
  hostHistory?: "read" | "absent" | "failed" | "withheld" | undefined;
}

/** The metrics that have enough samples in the period to say something. */
type Measured = Map<Metric, Series>;

/** For how long after the end of its bucket the last sample still stands for the present. */
const STILL_NOW = 5 * MINUTE;

export async function getMetrics(
  survey: Survey,
  asked: z.output<typeof MetricsInput>,
): Promise<Metrics & MetricsCharts> {
  const wantedPeriod = periodOf(asked, survey.now);
  const resource = await lookUpMeasured(survey, asked.resourceId);
  const [{ own, period }, host] = await Promise.all([
    readOwnSeries(survey, resource, wantedPeriod),
    resource.links.parentId
      ? survey.attempt({ source: "resources", what: "its host's load" }, readHostOf(survey, resource))
      : undefined,
  ]);
  const [ofHost] = await Promise.all([
    host && readHostSeries(survey, host, period.query, own !== undefined),
    collectUnchecked(survey, new Scope(new Inventory(distinct([resource, host]), false), resource)),
  ]);

  const now = own?.end ?? survey.now;
  const to = period.end ?? now;
  const from = to - period.length;
  const isInPeriod = ({ time }: Sample): boolean => period.end === undefined || (time >= from && time <= to);
  const measuredIn = (read: ResourceSeries | undefined, metrics: Metric[]): Measured => {
    const cut = metrics.map((metric): [Metric, Series] => [metric, read?.series.get(metric)?.filter(isInPeriod) ?? []]);
    return new Map(cut.filter(([, series]) => series.length > 1));
  };

  const wanted = asked.metrics ?? Metric.options;
  const measured = measuredIn(own, wanted);
  // Most resources have no temperature, so its absence is worth a word only if it was asked for.
  const missing = wanted.filter((metric) => !measured.has(metric) && (asked.metrics || metric !== "temperature"));
  const noData = own && unlessEmpty(missing);
  const measuredOfHost = measuredIn(ofHost, distinct<Metric>(["cpu", "memory", ...measured.keys()]));
  const hostHistory = host && stateOfHistory(host, ofHost, measuredOfHost);
  const [anySeries] = measured.values();
  return {
    ...headOf(survey, { limitsOf: ["resources", "history"] }),
    asOf: isoSeconds(now),
    resource: { ...identityOf(resource, survey.now), ...loadOf(resource), lastSeen: stamp(resource.row.lastSeen) },
    range: pulseRange(period.length),
    period: { from: isoSeconds(from), to: isoSeconds(to) },
    resolution: anySeries && exactSpan(bucketLength(anySeries)),
    metrics: byMetric(measured, (series, metric) =>
      summarise(metric, series, presentValueOf(metric, series, resource, now)),
    ),
    noData,
    notice: noticeOf(
      noData &&
        toModel("Pulse has no data in this range for the metrics in noData. That does not mean that they are zero."),
      wanted.includes("disk") && noticeOnDisk(resource, measured.has("disk")),
      hostHistory === "absent" && "Pulse has no history of its host in this period.",
    ),
    parent: host && {
      ...identityOf(host, survey.now),
      ...loadOf(host),
      metrics: hostHistory === "read" ? summariseHost(measuredOfHost) : undefined,
    },
    series: byMetric(measured, toLine),
    buckets: byMetric(measured, toBuckets),
    hostSeries: host && ofHost && { ...about(host), ...byMetric(measuredOfHost, toLine) },
    hostBuckets: host && ofHost && { ...about(host), ...byMetric(measuredOfHost, toBuckets) },
    hostHistory,
  };
}

/** The resource that `given` names. A group that Pulse keeps no metrics of is refused, with its members. */
async function lookUpMeasured(survey: Survey, given: string): Promise<Resource> {
  const resource = await lookUp(survey, given, { fresh: true });
  if (!isGroup(resource) || resource.row.metricsTarget) return resource;
  const inventory = await readInventory(survey);
  if (membersOf(resource, inventory).length === 0) return resource;
  throw needsMember(resource, inventory, survey.now);
}

/** What a resource shares its load with, as it is now. For a pod that is its node, and not its parent, the cluster. */
async function readHostOf(survey: Survey, resource: Resource): Promise<Resource | undefined> {
  const id = resource.type === "pod" ? (await requireInventory(survey)).hostOf(resource)?.id : resource.links.parentId;
  return id === undefined ? undefined : readResource(survey, id);
}

function byMetric<Value>(measured: Measured, make: (series: Series, metric: Metric) => Value): Record<string, Value> {
  return Object.fromEntries([...measured].map(([metric, series]) => [metric, make(series, metric)]));
}

/** Only what guests compete for is told, so that the answer stays short. */
function summariseHost(measured: Measured): Record<string, MetricSummary> {
  const shared = new Map(
    [...measured].filter(([metric]) => !["disk", "temperature", "netin", "netout"].includes(metric)),
  );
  return byMetric(shared, (series, metric) => summarise(metric, series, undefined));
}

function stateOfHistory(
  host: Resource,
  read: ResourceSeries | undefined,
  measured: Measured,
): MetricsCharts["hostHistory"] {
  if (!isShown(host)) return "withheld";
  if (!read) return "failed";
  return measured.size > 0 ? "read" : "absent";
}

/** If the resource's own history has failed too, one note says enough. */
function readHostSeries(
  survey: Survey,
  host: Resource,
  query: SeriesQuery,
  wasOwnRead: boolean,
): Promise<ResourceSeries | undefined> {
  const reading = readSeries(survey, host, query);
  return wasOwnRead
    ? survey.attempt({ source: "history", what: "its host's history", resources: [host] }, reading)
    : reading.catch(() => undefined);
}

/** Gives the period that was read, which is the last week if Pulse refuses a longer one. */
async function readOwnSeries(
  survey: Survey,
  resource: Resource,
  period: MetricsPeriod,
): Promise<{ own: ResourceSeries | undefined; period: MetricsPeriod }> {
  const about = { source: "history" as const, resources: [resource] };
  const reading = readSeries(survey, resource, period.query);
  const week = endingNow(HOURS_KEPT_FOR);
  if (period.query.range === week.query.range || !(await reading.then(() => false, needsLicence)))
    return { own: await survey.attempt({ ...about, what: "history" }, reading), period };
  const why = "This Pulse gives no more without a licence, so the figures are of the last 7 days.";
  survey.note({ ...about, code: "missing", what: "history from over 7 days ago", why });
  return readOwnSeries(survey, resource, week);
}

function noticeOnDisk(resource: Resource, isMeasured: boolean): string | undefined {
  const { row, disk, filesystems, usage } = resource;
  if (isDiskUseUnknown(resource)) return "How full its disk is now is unknown.";
  if (!isMeasured) return undefined;
  const diskIs = (words: string, ofFields = ""): string =>
    toModel(`metrics.disk is ${words}${ofFields}.`, `The disk chart is ${words}.`);
  if (row.physicalDisk) return diskIs("how busy it is, not how full");
  if (!hasDiskThatFills(row)) return diskIs("its writable layer's share of its size, which fills nothing");
  if (isSumOfFilesystems(resource)) return diskIs("the sum of its filesystems", ", and diskPercent its fullest");
  const isAnotherFuller = filesystemWithHistory(resource) !== filesystems[0] && disk?.percent !== usage.disk;
  if (!disk || !isAnotherFuller) return undefined;
  const size = disk.total ? ` (${sizeInWords(disk.total)})` : "";
  return diskIs(`of one filesystem${size}`, ", and diskPercent of its fullest");
}

function presentValueOf(metric: Metric, series: Series, resource: Resource, end: number): number | undefined {
  if (resource.staleSince) return undefined;
  if (metric === "disk") return resource.disk?.percent;
  if (metric === "temperature") return resource.temperature;
  const fromRow = metric === "cpu" || metric === "memory" ? resource.usage[metric] : undefined;
  const [before, last] = series.slice(-2) as [Sample, Sample];
  const step = last.time - before.time;
  const isRecent = resource.status !== "offline" && end - last.time <= step + STILL_NOW;
  return fromRow ?? (isRecent ? last.value : undefined);
}

export interface MetricsData extends Metrics, MetricsCharts {
  series: Record<string, Line>;
}

export const getMetricsTool = defineTool({
  ...INSIGHT,
  name: "get_metrics",
  description: "CPU, memory, disk and network usage over time: mean, peak, trend, series. For why, use diagnose.",
  buildsOn: ["get_resource_context"],
  input: MetricsInput,
  output: Metrics,
  view: "metrics",
  async run(args, call) {
    const answer = await call.pulse.fleet.answerWithView(call, (survey) => getMetrics(survey, args));
    const { series, buckets, hostSeries, hostBuckets, hostHistory, ...body } = answer.body;
    return { body, viewData: (): MetricsData => ({ series: {}, ...answer.forView() }) };
  },
});
