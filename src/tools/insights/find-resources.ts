import * as z from "zod";
import { invalidArguments } from "../../base/failure.ts";
import { countBy, unlessEmpty } from "../../base/lists.ts";
import { listedWords } from "../../base/text.ts";
import { DAY } from "../../base/time.ts";
import { counts, Head, headOf, number, resourceId, severity, text } from "../../fleet/answers/fields.ts";
import type { Health } from "../../fleet/judge/health.ts";
import { type Judgement, judge } from "../../fleet/judge/judge.ts";
import { sharesStore } from "../../fleet/model/dependencies.ts";
import { isUnlistedGroup } from "../../fleet/model/groups.ts";
import type { Inventory } from "../../fleet/model/inventory.ts";
import { meansEverything, tidy } from "../../fleet/model/names.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import type { Resource } from "../../fleet/model/resource.ts";
import { parseLength } from "../../fleet/model/when.ts";
import { updatesOf } from "../../fleet/present/facts/index.ts";
import { restartsOf } from "../../fleet/present/facts/workloads.ts";
import { ageOf } from "../../fleet/present/figures.ts";
import { Identity, identityOf, Load, loadOf } from "../../fleet/present/identity.ts";
import { about, ifDisclosed } from "../../fleet/present/redact.ts";
import { type MeanLoad, readMeanLoads } from "../../fleet/read/mean-load.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { lookUp } from "../../fleet/resolve/look-up.ts";
import { nearestResources } from "../../fleet/resolve/loose-names.ts";
import { meansWholeFleet } from "../../fleet/resolve/scope.ts";
import { isCalledExactly, readSearchScope, searchIn } from "../../fleet/resolve/search.ts";
import { statusesIn, typesIn } from "../../fleet/resolve/words.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

const MAX_GROUPS = 10;

export const SearchInput = z.object({
  query: text.describe("Part of a name; or an id, host name or VMID."),
  type: text.describe("Such as vm, lxc, container, guest, host, storage, disk, pod. Commas allow several."),
  status: text.describe("online, offline, warning, unhealthy, unwell or stale."),
  parent: resourceId.optional().describe("What they run on or belong to."),
  tag: text,
  has: z.enum(["updates", "muted", "restarts"]).optional(),
  sortBy: z
    .enum(["cpu", "memory", "disk", "name", "temperature", "uptime", "shortestUptime", "freeMemory", "idle"])
    .optional()
    .describe("Highest first; idle is lowest mean CPU."),
  period: text.describe("Rank cpu, memory or idle by the mean over, say, 7d."),
  limit: z.int().min(0).optional(),
});
type Asked = z.output<typeof SearchInput>;

const Found = z.object({
  ...Identity.shape,
  severity: severity.optional().describe("That of its worst problem."),
  why: text.describe("Why it is unwell."),
  ...Load.shape,
  parent: text.describe("What it belongs to. host is given only where that is something else."),
  cores: number,
  memoryBytes: number,
  memoryFreeBytes: number,
  diskBytes: number,
  mount: text.describe("Of its fullest filesystem. Only with --reveal-addresses."),
  temperature: number,
  uptimeSeconds: number,
  updates: text,
  restarts: number,
  meanCpuPercent: number,
  meanMemoryPercent: number,
  meanOver: text.describe("How far back the means go."),
});

export const SearchResult = Head.extend({
  total: z.number().describe("How many match, whatever the limit."),
  resources: z.array(Found),
  fleet: z
    .object({ types: counts, statuses: counts })
    .optional()
    .describe("What exists, when a filter leaves nothing."),
  groups: z
    .array(Identity)
    .optional()
    .describe("Matching groups that Pulse has no row for, such as a Proxmox cluster."),
  nearest: z.array(Identity).optional().describe("The nearest names, when none matches the query."),
});
export type SearchResult = z.output<typeof SearchResult>;

interface Match {
  resource: Resource;
  health: Health;
  mean: MeanLoad | undefined;
}

export async function findResources(survey: Survey, given: Asked = {}): Promise<SearchResult> {
  const period = periodOf(given, survey.now);
  const filterOf = (word: string | undefined): string | undefined =>
    word && meansEverything(word.trim()) ? undefined : word;
  const asked = {
    ...given,
    query: tidy(given.query ?? ""),
    type: filterOf(given.type),
    status: filterOf(given.status),
    sortBy: given.sortBy ?? (period ? "cpu" : undefined),
  };
  const statuses = statusesIn(asked.status ?? "");
  const judgement = await judge(survey, readSearchScope(survey, asked.query));
  const { inventory } = judgement.scope;
  if (meansWholeFleet(asked.query, inventory)) asked.query = "";
  // Groups are found only on request, so that the list of everything stays Pulse's own.
  const pool = asked.query || asked.type ? [...inventory.all, ...inventory.groups.unlisted] : inventory.all;
  const called = asked.query ? searchIn(pool, asked.query) : pool;
  const filtered = await filterByTypeAndParent(survey, inventory, called, asked);
  const candidates = filtered.filter((resource) => !isUnlistedGroup(resource));
  const means = period ? await readMeanLoads(survey, period, inventory) : undefined;

  const hasStatus = ({ resource, health }: Match): boolean =>
    !asked.status || [resource.status, ...health.conditions].some((word) => statuses.includes(word));
  const matches = candidates
    .filter((resource) => hasTrait(resource, asked, judgement) && hasTag(resource, asked))
    .map((resource): Match => ({ resource, health: judgement.healthOf(resource), mean: means?.get(resource.id) }))
    .filter(hasStatus)
    .sort(comparerFor(asked, means !== undefined));

  noteWithheld(survey, candidates, asked);
  const resources = matches.slice(0, asked.limit || undefined).map((match) => toFound(match, asked, survey.now));
  const identities = (some: Resource[]): Identity[] | undefined =>
    unlessEmpty(some.map((resource) => identityOf(resource, survey.now)));
  const groups = identities(filtered.filter(isUnlistedGroup).slice(0, MAX_GROUPS));
  // Only a search by health can be taken for an all-clear.
  const asksAboutHealth = statuses.some((word) => word !== "online" && word !== "offline");
  const head = headOf(survey, { resources: candidates, ...(!asksAboutHealth && { limitsOf: [] }) });
  const answer = { ...head, total: matches.length, resources, groups };
  if (matches.length > 0) return answer;
  if (groups) return { ...answer, notice: "Only groups match. Give a group's id as parent, or as resourceId." };
  if (called.length > 0 || !asked.query) return { ...answer, ...whyNone(inventory) };
  const nearest = identities(nearestResources(asked.query, pool));
  const notice = nearest ? "No name matches. nearest has the most similar." : "No name matches, and none is similar.";
  return { ...answer, notice: inventory.whole ? notice : whyNone(inventory).notice, nearest };
}

function periodOf({ period, sortBy }: Asked, now: number): number | undefined {
  if (period === undefined) return sortBy === "idle" ? 7 * DAY : undefined;
  const length = parseLength("period", period, now);
  if (sortBy && !["cpu", "memory", "idle"].includes(sortBy))
    throw invalidArguments("period goes with sortBy cpu, memory or idle.");
  return length;
}

async function filterByTypeAndParent(
  survey: Survey,
  inventory: Inventory,
  resources: Resource[],
  { type, parent }: Asked,
): Promise<Resource[]> {
  const typesInFleet = inventory.all.map((resource) => resource.type);
  const types = typesIn(type ?? "", typesInFleet);
  const hasParent = parent !== undefined && !meansWholeFleet(parent, inventory);
  const owner = hasParent ? await lookUp(survey, parent, { orGroup: true }) : undefined;
  const ofType = resources.filter((resource) => types.length === 0 || types.includes(resource.type));
  if (!owner) return ofType;
  if (!ofType.every(isShown)) survey.noteNotCovered("parent leaves out local-only resources, wherever they are.");
  return ofType.filter(
    (resource) => isShown(resource) && (inventory.isChild(resource, owner) || sharesStore(owner, resource)),
  );
}

function hasTrait(resource: Resource, { has }: Asked, { mutedIds }: Judgement): boolean {
  if (!has) return true;
  if (has === "muted") return mutedIds.has(resource.id);
  return isShown(resource) && (has === "updates" ? updatesOf(resource) : restartsOf(resource)) !== undefined;
}

/** The text may be one tag with a space in it, or a list of tags. */
function hasTag(resource: Resource, { tag }: Asked): boolean {
  if (!tag) return true;
  const wanted = [tag.trim().toLowerCase(), ...listedWords(tag)];
  return isShown(resource) && resource.row.tags.some((each) => wanted.includes(each.toLowerCase()));
}

function noteWithheld(survey: Survey, candidates: Resource[], { tag, has, sortBy }: Asked): void {
  const usesDetails = tag || (has && has !== "muted") || (sortBy && sortBy !== "name");
  const withheld = candidates.filter((resource) => !isShown(resource));
  if (!usesDetails || withheld.length === 0) return;
  const why = "Their details are withheld, so they are not ranked or filtered by them.";
  survey.note({
    source: "resources",
    code: "withheld",
    resources: withheld,
    what: `${withheld.length} local-only resources`,
    why,
  });
}

function comparerFor(asked: Asked, byMeans: boolean): (a: Match, b: Match) => number {
  if (asked.sortBy === "name") return (a, b) => a.resource.name.localeCompare(b.resource.name);
  const scoreOf = (match: Match): number => figureOf(match, asked, byMeans) ?? -Number.MAX_SAFE_INTEGER;
  return (a, b) => scoreOf(b) - scoreOf(a);
}

/** The figure by which a match is ranked, highest first. One with no figure comes last. */
function figureOf({ resource, health, mean }: Match, { sortBy, query }: Asked, byMeans: boolean): number | undefined {
  if (!sortBy || sortBy === "name") return (query && isCalledExactly(resource, query) ? 100 : 0) - health.rank;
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
    case "temperature":
    case "uptime":
      return resource[sortBy];
    default:
      return load?.[sortBy];
  }
}

function toFound({ resource, health, mean }: Match, { sortBy, has }: Asked, now: number): z.output<typeof Found> {
  const { row, memory, disk, filesystems, cores } = resource;
  const fullest = filesystems[0]?.percent === resource.usage.disk ? filesystems[0] : undefined;
  const { host, ...identity } = identityOf(resource, now);
  const showsFreeMemory = sortBy === "freeMemory" || sortBy === "memory" || !row.parentName;
  const withheldWhy = health.severity && `A ${health.severity} problem, withheld as local-only`;
  return {
    ...identity,
    ...about(resource, () => ({ why: withheldWhy })),
    severity: health.severity,
    why: health.why,
    ...loadOf(resource),
    parent: row.parentName,
    host: host === row.parentName ? undefined : host,
    cores,
    memoryBytes: resource.memoryBytes,
    memoryFreeBytes: showsFreeMemory ? memory?.free : undefined,
    diskBytes: (fullest ?? disk)?.total ?? row.physicalDisk?.sizeBytes,
    mount: ifDisclosed("paths", fullest?.mount),
    temperature: sortBy === "temperature" ? resource.temperature : undefined,
    uptimeSeconds: sortBy === "uptime" || sortBy === "shortestUptime" ? resource.uptime : undefined,
    updates: has === "updates" ? updatesOf(resource) : undefined,
    restarts: has === "restarts" ? restartsOf(resource) : undefined,
    meanCpuPercent: mean?.cpu,
    meanMemoryPercent: mean?.memory,
    meanOver: ageOf(mean?.from, now),
  };
}

function whyNone({ whole, all }: Inventory): Partial<SearchResult> {
  if (!whole) return { notice: "Nothing matches in what could be read: see unchecked." };
  const fleet = { types: countBy(all, ({ type }) => type), statuses: countBy(all, ({ status }) => status) };
  return { notice: "Nothing matches. fleet has the types and statuses that exist.", fleet };
}

export const findResourcesTool = defineTool({
  ...INSIGHT,
  name: "find_resources",
  description:
    "List or rank Proxmox VMs, LXC and Docker containers, Kubernetes pods, hosts and storage: running, stopped, with updates, or using most CPU or memory. Without sortBy, the unwell come first, each with why. Disk is the fullest filesystem.",
  input: SearchInput,
  output: SearchResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => findResources(survey, args)) };
  },
});
