import { isIP } from "node:net";
import * as z from "zod";
import { invalidArguments } from "../../base/failure.ts";
import { countBy, distinct, unlessEmpty } from "../../base/lists.ts";
import { DAY, isoSeconds } from "../../base/time.ts";
import { counts, Head, headOf, number, resourceId, severity, text } from "../../fleet/answers/fields.ts";
import { filterOfTypeAndParent, hasTag, hasTrait, TRAITS } from "../../fleet/answers/search-filters.ts";
import { chooseMatches, type Match, ORDERS, rateOf, type Unjudged } from "../../fleet/answers/search-ranking.ts";
import { noteUpdateGaps } from "../../fleet/answers/update-gaps.ts";
import { readAhead } from "../../fleet/judge/judge.ts";
import { isUnlistedGroup } from "../../fleet/model/groups.ts";
import { type Inventory, membersOf } from "../../fleet/model/inventory.ts";
import { meansEverything, tidy } from "../../fleet/model/names.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import type { Resource } from "../../fleet/model/resource.ts";
import { updatesOf } from "../../fleet/model/software.ts";
import { isHost } from "../../fleet/model/types.ts";
import { parseLength } from "../../fleet/model/when.ts";
import { listed } from "../../fleet/present/facts/fields.ts";
import { restartsOf } from "../../fleet/present/facts/workloads.ts";
import { ageOf, noticeOf } from "../../fleet/present/figures.ts";
import { Identity, identityOf, Load, loadOf } from "../../fleet/present/identity.ts";
import { about, ifDisclosed } from "../../fleet/present/redact.ts";
import { type Booking, readBookings } from "../../fleet/read/maintenance.ts";
import { readCpuPeaks, readMeanLoads } from "../../fleet/read/mean-load.ts";
import { readMutedIds, readOverview } from "../../fleet/read/overview.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { noSuchTag, tagIn } from "../../fleet/resolve/group-names.ts";
import { nearestResources } from "../../fleet/resolve/loose-names.ts";
import { mayBeNumberedFact, mayBePackage } from "../../fleet/resolve/matching-facts.ts";
import { meansWholeFleet } from "../../fleet/resolve/scope.ts";
import { readSearchScope, searchIn } from "../../fleet/resolve/search.ts";
import { statusesIn } from "../../fleet/resolve/words.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

const DEFAULT_GROUPS = 10;
/** Groups are not paged, so they must fit on a page. */
const MAX_GROUPS = 30;
const MAX_MATCHED = 4;

export const SearchInput = z.object({
  query: text.describe("Part of a name, package, image or version; an IP or VMID."),
  type: text.describe("One or several, such as vm, lxc, container, host, storage, disk, pod."),
  status: text.describe("online, offline, warning, unhealthy, unwell or stale."),
  parent: resourceId.optional().describe("What they run on or belong to."),
  tag: text,
  has: z.enum(TRAITS).optional(),
  sortBy: z.enum(ORDERS).optional().describe("Highest first; idle is lowest mean CPU."),
  period: text.describe("Rank cpu, memory or idle by the mean over, say, 7d."),
  limit: z.int().min(0).optional(),
});
type Asked = z.output<typeof SearchInput>;

const Found = z.object({
  ...Identity.shape,
  severity: severity.optional().describe("That of its worst problem."),
  why: text.describe("Why it is unwell."),
  matched: z.array(z.string()).optional().describe("The facts that fit the query."),
  ...Load.shape,
  parent: text.describe("What it belongs to. host is given only where that is something else."),
  cluster: text.describe("Of a node."),
  cores: number,
  memoryBytes: number.describe("The configured size, also of a stopped guest."),
  memoryFreeBytes: number,
  diskBytes: number,
  mount: text.describe("Of its fullest filesystem. Only with --reveal-addresses."),
  temperature: number.describe("In degrees Celsius."),
  uptimeSeconds: number,
  updates: text.describe('Such as "17 packages" or "a newer image".'),
  restarts: number,
  maintenance: text.describe("The window that is under way or booked."),
  networkBytesPerSecond: number.describe("In and out together."),
  diskIoBytesPerSecond: number.describe("Read and written together."),
  meanCpuPercent: number,
  peakCpuPercent: number.describe("The highest reading of the period."),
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
    .describe(
      "Matching groups that Pulse has no row for, such as a Proxmox cluster. One member must fit status, tag and has.",
    ),
  nearest: z.array(Identity).optional().describe("The nearest names, when none matches the query."),
});
export type SearchResult = z.output<typeof SearchResult>;

export async function findResources(survey: Survey, given: Asked = {}): Promise<SearchResult> {
  const period = periodOf(given, survey.now);
  const filterOf = (word: string | undefined): string | undefined =>
    word && meansEverything(word.trim()) ? undefined : word;
  const query = tidy(given.query ?? "");
  const queriedTag = given.tag ? undefined : tagIn(query);
  const asked = {
    ...given,
    query: queriedTag ? "" : query,
    tag: queriedTag ?? given.tag,
    type: filterOf(given.type),
    status: filterOf(given.status),
    sortBy: given.sortBy ?? (period ? "cpu" : undefined),
  };
  const statuses = statusesIn(asked.status ?? "");
  readAhead(survey);
  const scope = await readSearchScope(survey, asked.query);
  const { inventory } = scope;
  if (meansWholeFleet(asked.query, inventory)) asked.query = "";
  // Groups are found only on request, so that the list of everything stays Pulse's own.
  const pool = asked.query || asked.type ? [...inventory.all, ...inventory.groups.unlisted] : inventory.all;
  const { resources: called, facts } = asked.query
    ? searchIn(pool, asked.query, survey.disclosure)
    : { resources: pool, facts: undefined };
  const fits = await filterOfTypeAndParent(survey, inventory, asked);
  const filtered = called.filter(fits);
  const candidates = filtered.filter((resource) => !isUnlistedGroup(resource));
  const calledGroups = filtered.filter(isUnlistedGroup);
  // A group has no health, traits or tags of its own, so those filters are applied to its members.
  const filtersMembers = Boolean(asked.has || asked.tag || asked.status);
  const members = filtersMembers
    ? inventory.within(calledGroups).filter((each) => isShown(each) && !isUnlistedGroup(each))
    : [];
  const tagged = distinct([...candidates, ...members]).filter((resource) => hasTag(resource, asked));
  const [means, bookings, mutedIds] = await Promise.all([
    period ? readMeanLoads(survey, period, inventory) : undefined,
    asked.has === "muted" ? readBookings(survey, tagged, inventory) : undefined,
    asked.has === "muted" ? readOverview(survey).then((all) => readMutedIds(survey, all, inventory)) : undefined,
  ]);

  const rows = tagged
    .filter((resource) => bookings?.has(resource.id) || hasTrait(resource, asked, mutedIds))
    .map((resource): Unjudged => {
      const { id } = resource;
      return { resource, mean: means?.get(id), facts: facts?.get(resource), booking: bookings?.get(id) };
    });
  const choose = (among: Resource[], limit: number | undefined): ReturnType<typeof chooseMatches> => {
    const wanted = new Set(among);
    const some = rows.filter(({ resource }) => wanted.has(resource));
    return chooseMatches(survey, scope, some, { asked: { ...asked, limit }, statuses, byMeans: means !== undefined });
  };
  const { shown, total } = await choose(candidates, asked.limit);
  const fittingMembers = members.length > 0 ? (await choose(members, undefined)).shown : [];
  const fitting = new Set(fittingMembers.map(({ resource }) => resource));
  const allGroups = calledGroups.filter(
    (group) => !filtersMembers || membersOf(group, inventory).some((member) => fitting.has(member)),
  );
  const withMean = shown.filter(({ mean }) => mean?.cpu !== undefined).map(({ resource }) => resource);
  const peaks = period && asked.sortBy === "idle" ? await readCpuPeaks(survey, period, withMean) : undefined;

  const isForPackage = facts !== undefined && mayBePackage(asked.query, called, facts);
  const searchesFacts = isForPackage || Boolean(facts?.size) || (called.length === 0 && mayBeNumberedFact(asked.query));
  const searched = distinct([...(searchesFacts ? inventory.all.filter(fits) : candidates), ...members]);
  if (isForPackage)
    noteUpdateGaps(
      survey,
      searched.filter((resource) => hasTag(resource, asked)),
      true,
    );
  // The search for a package has told of the hosts, but not of the containers whose image it found.
  const untold = tagged.filter(({ type }) => !isForPackage || type === "app-container");
  if (asked.has === "updates") noteUpdateGaps(survey, untold, false);
  noteWithheld(survey, searched, asked, searchesFacts);
  const resources = shown.map((match) => ({
    ...toFound(match, asked, survey.now),
    peakCpuPercent: peaks?.get(match.resource.id),
  }));
  const identities = (some: Resource[]): Identity[] | undefined =>
    unlessEmpty(some.map((resource) => identityOf(resource, survey.now)));
  const mostGroups = Math.min(asked.limit || DEFAULT_GROUPS, MAX_GROUPS);
  const groups = identities(allGroups.slice(0, mostGroups));
  const cut =
    allGroups.length > mostGroups &&
    `groups has ${mostGroups} of ${allGroups.length} groups. Narrow the search, or raise limit, up to ${MAX_GROUPS}.`;
  // Only a search by health can be taken for an all-clear.
  const asksAboutHealth = statuses.some((word) => word !== "online" && word !== "offline");
  const head = headOf(survey, { resources: searched, ...(!asksAboutHealth && { limitsOf: [] }) });
  const answer = { ...head, total, resources, groups };
  if (total > 0) return { ...answer, notice: noticeOf(cut) };
  if (groups)
    return { ...answer, notice: noticeOf("Only groups match. Give a group's id as parent, or as resourceId.", cut) };
  if (asked.tag && !inventory.all.some((resource) => hasTag(resource, asked)))
    return { ...answer, notice: noSuchTag(tagIn(asked.tag) ?? asked.tag, inventory).message };
  if (called.length > 0 || !asked.query) return { ...answer, ...whyNone(inventory) };
  if (isIP(asked.query) && !survey.disclosure.addresses)
    return { ...answer, notice: "Addresses were not searched. That needs the flag --reveal-addresses." };
  const nearest = identities(nearestResources(asked.query, pool));
  const notice = nearest
    ? "Nothing matches. nearest has the most similar names."
    : "No name, package, image or version matches.";
  return { ...answer, notice: inventory.whole ? notice : whyNone(inventory).notice, nearest };
}

function periodOf({ period, sortBy }: Asked, now: number): number | undefined {
  if (period === undefined) return sortBy === "idle" ? 7 * DAY : undefined;
  const length = parseLength("period", period, now);
  if (sortBy && !["cpu", "memory", "idle"].includes(sortBy))
    throw invalidArguments("period goes with sortBy cpu, memory or idle.");
  return length;
}

function noteWithheld(
  survey: Survey,
  candidates: Resource[],
  { tag, has, sortBy }: Asked,
  searchesFacts: boolean,
): void {
  const usesDetails = searchesFacts || tag || (has && has !== "muted") || (sortBy && sortBy !== "name");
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

function bookingInWords(booking: Booking, now: number): string {
  if (!("start" in booking)) return "weekly, and not under way";
  const end = isoSeconds(booking.end);
  return booking.start > now ? `booked from ${isoSeconds(booking.start)} to ${end}` : `under way until ${end}`;
}

function toFound(
  { resource, health, mean, facts = [], booking }: Match,
  { sortBy, has }: Asked,
  now: number,
): z.output<typeof Found> {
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
    matched: listed(
      facts.map(({ label, value }) => `${label} ${value}`),
      MAX_MATCHED,
    ),
    ...loadOf(resource),
    parent: row.parentName,
    host: host === row.parentName ? undefined : host,
    cluster: isHost(resource) ? (row.proxmox?.clusterName ?? row.vmware?.clusterName) : undefined,
    cores,
    memoryBytes: resource.memoryBytes,
    memoryFreeBytes: showsFreeMemory ? memory?.free : undefined,
    diskBytes: (fullest ?? disk)?.total ?? row.physicalDisk?.sizeBytes,
    mount: ifDisclosed("paths", fullest?.mount),
    temperature: sortBy === "temperature" ? resource.temperature : undefined,
    uptimeSeconds: sortBy === "uptime" || sortBy === "shortestUptime" ? resource.uptime : undefined,
    updates: has === "updates" ? updatesOf(resource) : undefined,
    restarts: has === "restarts" ? restartsOf(resource) : undefined,
    maintenance: booking && bookingInWords(booking, now),
    networkBytesPerSecond: sortBy === "network" ? rateOf(resource, sortBy) : undefined,
    diskIoBytesPerSecond: sortBy === "diskIo" ? rateOf(resource, sortBy) : undefined,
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
    "List or rank Proxmox VMs, LXC and Docker containers, Kubernetes pods, hosts and storage: running, stopped, with updates, or using most CPU or memory. By default the unwell come first, with why. Disk is the fullest filesystem.",
  input: SearchInput,
  output: SearchResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => findResources(survey, args)) };
  },
});
