import { invalidArguments } from "../base/failure.ts";
import { countBy, groupBy } from "../base/lists.ts";
import { listedWords } from "../base/text.ts";
import { DAY, parseDuration } from "../base/time.ts";
import { FLEET_CONTEXT } from "../pulse/monitoring/contexts.ts";
import { alertConcerns, type Concern, faultConcerns, replicationConcerns, sourceConcerns } from "./concerns.ts";
import { restartsOf, updatesOf } from "./facts.ts";
import { stamp } from "./figures.ts";
import { isMuted } from "./findings.ts";
import { type Health, healthOf } from "./health.ts";
import { hasHostName } from "./look-up.ts";
import { type MeanLoad, readMeanLoads } from "./mean-load.ts";
import { isNamed, nameContains, tidy, vmidIn } from "./names.ts";
import type { Identity, Load, Presenter } from "./presenter.ts";
import type { Resource } from "./resource.ts";
import { readByName, readFleet } from "./search-reading.ts";
import { noteSources } from "./sources.ts";
import type { Gap, Survey } from "./survey.ts";
import { statusesIn, typesIn } from "./words.ts";

export const ORDERS = ["cpu", "memory", "disk", "name", "temperature", "uptime", "freeMemory", "idle"] as const;
export const TRAITS = ["updates", "muted", "restarts"] as const;

export interface SearchQuery {
  query?: string | undefined;
  type?: string | undefined;
  status?: string | undefined;
  parent?: string | undefined;
  tag?: string | undefined;
  has?: (typeof TRAITS)[number] | undefined;
  sortBy?: (typeof ORDERS)[number] | undefined;
  period?: string | undefined;
  limit?: number | undefined;
}

export type Found = Identity &
  Load & { parent: string | undefined; why: string | undefined; [figure: string]: unknown };

export interface SearchResult {
  asOf: string | undefined;
  unchecked: Gap[] | undefined;
  total: number;
  resources: Found[];
  notice?: string;
  fleet?: { types: Record<string, number>; statuses: Record<string, number> } | undefined;
}

interface Match {
  resource: Resource;
  health: Health;
  mean: MeanLoad | undefined;
}

export async function search(survey: Survey, asked: SearchQuery): Promise<SearchResult> {
  const { type, status, parent, tag, has, limit } = asked;
  const text = tidy(asked.query ?? "");
  const period = periodOf(asked);
  const sortBy = asked.sortBy ?? (period ? "cpu" : undefined);
  const statuses = statusesIn(status ?? "");
  const allMatches = [type, status, tag, has, sortBy].some(Boolean);
  const byName = text && !parent ? await readByName(survey, text, allMatches) : undefined;
  const { inventory, alerts, jobs, sources } = byName ?? (await readFleet(survey));
  const types = typesIn(
    type ?? "",
    inventory.all.map((resource) => resource.type),
  );
  const owner = parent === undefined ? undefined : await survey.resolve(parent);
  const [overview, means] = await Promise.all([
    has === "muted" ? survey.get(FLEET_CONTEXT) : undefined,
    period ? readMeanLoads(survey, period, inventory) : undefined,
  ]);
  const muted = new Set(overview?.resources.filter(isMuted).map(({ canonicalId }) => canonicalId));
  const traits = { updates: updatesOf, restarts: restartsOf, muted: ({ id }: Resource) => muted.has(id) };
  const tags = tag === undefined ? [] : [tag.trim().toLowerCase(), ...listedWords(tag)];

  const candidates = inventory.all.filter(
    (resource) =>
      (!text || isCalled(resource, text)) &&
      (types.length === 0 || types.includes(resource.type)) &&
      (!owner || inventory.isChild(resource, owner)),
  );
  const concerns: Concern[] = [
    ...alertConcerns(alerts, inventory),
    ...faultConcerns(candidates),
    ...sourceConcerns(sources, inventory),
    ...replicationConcerns(jobs, inventory),
  ];
  const byResource = groupBy(concerns, ({ resource }) => resource?.id);
  const matches = candidates
    .filter(
      (resource) =>
        (!has || traits[has](resource)) &&
        (!tag || resource.row.tags.some((each) => tags.includes(each.toLowerCase()))),
    )
    .map((resource): Match => {
      const health = healthOf(resource, byResource.get(resource.id) ?? [], inventory, survey.show);
      return { resource, health, mean: means?.get(resource.id) };
    })
    .filter(
      ({ resource, health }) => !status || [resource.status, ...health.words].some((word) => statuses.includes(word)),
    )
    .sort(comparer(sortBy, means !== undefined, text));

  noteSources(survey, sources);
  const hidden = candidates.filter(({ localOnly }) => localOnly).length;
  if (hidden > 0 && (tag || (has && has !== "muted") || (sortBy && sortBy !== "name")))
    survey.note(
      `${hidden} local-only resources`,
      "Their details are withheld, so they are not ranked or filtered by them.",
    );
  const unchecked = survey.unchecked();
  const resources = matches.slice(0, limit || undefined).map((match) => toFound(match, survey.show, sortBy, has));
  const result = { asOf: stamp(inventory.asOf), unchecked, total: matches.length, resources };
  if (matches.length > 0) return result;
  if (!inventory.whole && unchecked)
    return { ...result, notice: "Nothing matches in what could be read: see unchecked." };
  if (!inventory.whole) return { ...result, notice: "Something has that name, but does not match the rest." };
  const fleet = {
    types: countBy(inventory.all, ({ type }) => type),
    statuses: countBy(inventory.all, ({ status }) => status),
  };
  return { ...result, notice: "Nothing matches. fleet has the types and statuses that exist.", fleet };
}

function periodOf({ period, sortBy }: SearchQuery): number | undefined {
  if (period === undefined) return sortBy === "idle" ? 7 * DAY : undefined;
  const length = parseDuration(period);
  if (!length) throw invalidArguments("period takes a length with its unit, such as 24h or 7d.");
  if (sortBy && !["cpu", "memory", "idle"].includes(sortBy))
    throw invalidArguments("period goes with sortBy cpu, memory or idle.");
  return length;
}

function isExactly(resource: Resource, text: string): boolean {
  const vmid = vmidIn(text);
  const isGuest = vmid !== undefined && resource.links.proxmox.vmid === vmid;
  return isGuest || resource.id === text || isNamed(resource.name, text) || hasHostName(resource, text);
}

function isCalled(resource: Resource, text: string): boolean {
  return isExactly(resource, text) || nameContains(resource.name, text);
}

function comparer(sortBy: SearchQuery["sortBy"], ofMeans: boolean, text: string): (a: Match, b: Match) => number {
  if (sortBy === "name") return (a, b) => a.resource.name.localeCompare(b.resource.name);
  const figure = ({ resource, health, mean }: Match): number | undefined => {
    if (!sortBy) return (text && isExactly(resource, text) ? 100 : 0) - health.rank;
    // What has stopped does not idle.
    const load = ofMeans ? mean : resource.usage;
    if (sortBy === "idle") return resource.status === "offline" || load?.cpu === undefined ? undefined : -load.cpu;
    if (sortBy === "freeMemory") return resource.memory?.free;
    if (sortBy === "temperature" || sortBy === "uptime") return resource[sortBy];
    return sortBy === "disk" ? resource.usage.disk : load?.[sortBy];
  };
  return (a, b) => (figure(b) ?? -Number.MAX_SAFE_INTEGER) - (figure(a) ?? -Number.MAX_SAFE_INTEGER);
}

function toFound({ resource, health, mean }: Match, show: Presenter, sortBy?: string, has?: string): Found {
  const { row, memory, disk, filesystems, cores } = resource;
  const fullest = filesystems[0]?.percent === resource.usage.disk ? filesystems[0] : undefined;
  const { host, ...identity } = show.identity(resource);
  return {
    ...identity,
    why: health.why,
    ...show.load(resource),
    parent: row.parentName,
    host: host === row.parentName ? undefined : host,
    cores,
    memoryBytes: memory?.total,
    memoryFreeBytes: sortBy === "freeMemory" || sortBy === "memory" || !row.parentName ? memory?.free : undefined,
    diskBytes: (fullest ?? disk)?.total ?? row.physicalDisk?.sizeBytes,
    mount: show.reveals ? fullest?.mount : undefined,
    temperature: sortBy === "temperature" ? resource.temperature : undefined,
    uptimeSeconds: sortBy === "uptime" ? resource.uptime : undefined,
    updates: has === "updates" ? updatesOf(resource) : undefined,
    restarts: has === "restarts" ? restartsOf(resource) : undefined,
    meanCpuPercent: mean?.cpu,
    meanMemoryPercent: mean?.memory,
    meanOver: show.age(mean?.from),
  };
}
