// How many alerts the fleet and each resource have. This is read with no flags, for calls that are otherwise one
// request, so it reads as little as it can, and gives away nothing but counts.
import { mapConcurrently } from "../../base/concurrently.ts";
import { toFailure } from "../../base/failure.ts";
import { asText, type JsonObject } from "../../base/json.ts";
import { byId, distinct, groupBy } from "../../base/lists.ts";
import { ATTENTION } from "../../pulse/monitoring/alerts.ts";
import { FLEET_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { ACTIVE_ALERTS, STATE_SUMMARY } from "../../pulse/monitoring/settings.ts";
import { Inventory, type Subject } from "../model/inventory.ts";
import { ownerName } from "../model/platform-ids.ts";
import { toResource } from "../model/resource.ts";
import { SEVERITIES, type Severity, severityOf } from "../model/severity.ts";
import { MAX_ALERT_PAGES, readAlerts } from "../read/alerts.ts";
import { HOSTS, inventoryAtHand, readInventory } from "../read/inventory.ts";
import { readOwnAlerts } from "../read/own-alerts.ts";
import { SHARE_FOR } from "../read/shared-reads.ts";
import { Survey } from "../read/survey.ts";

const MAX_SEARCH_PAGES = 10;
const OWNERS = { source: "resources", what: "the resources that the alerts are about" } as const;
/** The types that alerts spell differently from resources. */
const RESOURCE_TYPES = new Map([
  ["node", "agent"],
  ["container", "system-container"],
  ["proxmox-disk", "physical_disk"],
]);

/** A severity that no alert has is left out. */
export type Tally = { total: number } & Partial<Record<Severity, number>>;

export interface AlertCounts {
  fleet: Tally;
  /** By the resource's id. Pulse's alerts about itself, for example, count only for the fleet. */
  byResource: Map<string, Tally>;
  /** Why some alerts may be missing from the counts. */
  unchecked: string | undefined;
}

interface Counted {
  subject: Subject;
  severity: Severity;
}

/** Throws if the alerts cannot be read. `overview` saves a request, where the caller is reading that anyway. */
export async function countAlerts(survey: Survey, overview?: Promise<JsonObject[]>): Promise<AlertCounts> {
  const { counts } = await survey.share({
    // With this key, whatever outdates the list of alerts outdates the counts too.
    key: `${ATTENTION.path} counted`,
    async read(limits) {
      const ofAllCallers = new Survey(survey.options, survey.reads, limits);
      return { counts: await count(ofAllCallers, overview), asOf: ofAllCallers.asOf };
    },
    keepFor: ({ counts, asOf }) => (counts.unchecked ? 0 : asOf + SHARE_FOR - survey.now),
  });
  return counts;
}

async function count(survey: Survey, overview: Promise<JsonObject[]> | undefined): Promise<AlertCounts> {
  const alerts = await readUnresolved(survey);
  const subjects = alerts.map(({ subject }) => subject).filter(({ id }) => id !== undefined);
  const placing = subjects.length > 0 && survey.attempt(OWNERS, findOwners(survey, subjects, overview));
  const owners = (await placing) || undefined;
  const byResource = new Map<string, Tally>();
  for (const [id, own] of groupBy(alerts, ({ subject }) => owners?.get(subject))) {
    if (id !== undefined) byResource.set(id, tally(own));
  }
  const unchecked = survey.unchecked()?.map(({ what, why }) => `Not all read: ${what}. ${why}`);
  return { fleet: tally(alerts), byResource, unchecked: unchecked?.join(" ") };
}

function tally(alerts: Counted[]): Tally {
  const counts: Tally = { total: alerts.length };
  for (const severity of SEVERITIES) {
    const ofSeverity = alerts.filter((alert) => alert.severity === severity);
    if (ofSeverity.length > 0) counts[severity] = ofSeverity.length;
  }
  return counts;
}

async function readUnresolved(survey: Survey): Promise<Counted[]> {
  try {
    // The readers below share both reads, but would only note a failure of the first.
    const summary = survey.get(STATE_SUMMARY).catch(() => undefined);
    await Promise.all([survey.getPages(ATTENTION, { filter: "all" }, MAX_ALERT_PAGES), summary]);
  } catch (error) {
    if (toFailure(error).code !== "route_unavailable") throw error;
    // Pulse 6.0 has only this list, which is many times as large.
    return (await survey.get(ACTIVE_ALERTS)).map(({ resourceId, resourceName, level }) => ({
      subject: { id: resourceId, name: resourceName },
      severity: severityOf(level),
    }));
  }
  const [alerts, ofPulseItself = []] = await Promise.all([readAlerts(survey), readOwnAlerts(survey)]);
  return [...(alerts?.open ?? []), ...ofPulseItself.map(({ severity }) => ({ subject: { id: undefined }, severity }))];
}

/**
 * Most alerts have a platform's id for their resource, which only the full row of that resource repeats. The overview
 * settles those whose name and type are unique, so that rows are read only for the rest.
 */
async function findOwners(
  survey: Survey,
  subjects: Subject[],
  overview: Promise<JsonObject[]> | undefined,
): Promise<Map<Subject, string | undefined>> {
  const atHand = inventoryAtHand(survey);
  if (atHand?.whole) return new Map(subjects.map((subject) => [subject, atHand.ownerOf(subject)?.id]));

  const listed: JsonObject[] = (await overview) ?? (await survey.get(FLEET_CONTEXT)).resources;
  // Indexing all of a large fleet would take longer than the rest of the call.
  const sought = new Set<unknown>(subjects.flatMap(({ id, name = "" }) => [id, name, ownerName(name)]));
  const rows = listed.filter((row) => sought.has(row.canonicalId) || sought.has(row.resourceName));
  const ids = new Set(rows.map(({ canonicalId }) => canonicalId));
  const byName = groupBy(rows, ({ resourceName }) => resourceName);
  const plainOwner = ({ id = "", name = "", type = "" }: Subject): string | undefined => {
    if (ids.has(id)) return id;
    const wanted = RESOURCE_TYPES.get(type) ?? type.toLowerCase();
    const namesakes = (byName.get(name) ?? byName.get(ownerName(name)))?.filter((row) => row.resourceType === wanted);
    return namesakes?.length === 1 ? asText(namesakes[0]?.canonicalId) : undefined;
  };
  const owners = new Map(subjects.map((subject) => [subject, plainOwner(subject)]));
  const unsettled = subjects.filter((subject) => !owners.get(subject));
  if (unsettled.length === 0) return owners;
  const candidates = await readCandidates(survey, unsettled, listed.length);
  for (const subject of unsettled) owners.set(subject, candidates.ownerOf(subject)?.id);
  return owners;
}

/** The hosts and all that has a subject's name, or the whole inventory if that takes no more requests. */
async function readCandidates(survey: Survey, subjects: Subject[], fleetSize: number): Promise<Inventory> {
  const names = distinct(subjects.map(({ name }) => name && ownerName(name)));
  const filters = [HOSTS, ...names.map((name) => ({ q: name }))];
  if (filters.length >= fleetSize / RESOURCES.pageSize) return readInventory(survey);
  const listings = await mapConcurrently(filters, (filter) =>
    survey.list(OWNERS.what, RESOURCES, filter, MAX_SEARCH_PAGES),
  );
  const rows = byId(listings.flatMap((listing) => listing?.rows ?? []));
  const hasEveryCandidate = listings.every((listing) => listing && !listing.cut);
  return new Inventory([...rows.values()].map(toResource), hasEveryCandidate);
}
