import { mapConcurrently } from "../../base/concurrently.ts";
import { Failure, toFailure } from "../../base/failure.ts";
import { distinct } from "../../base/lists.ts";
import { SECOND } from "../../base/time.ts";
import { fillPath } from "../../pulse/http/route.ts";
import type { Listing } from "../../pulse/monitoring/api.ts";
import { FLEET_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Route } from "../../pulse/monitoring/lenient.ts";
import { RESOURCES, type ResourceRow } from "../../pulse/monitoring/resources.ts";
import { Inventory } from "../model/inventory.ts";
import { type Resource, toResource } from "../model/resource.ts";
import { keepListFor, Survey } from "./survey.ts";

/** Filters for Pulse's list of resources, with the types as it spells them. */
export const HOSTS = { type: "agent,docker-host,pbs,pmg" };
export const GUESTS = { type: "vm,system-container" };
const MAX_RESOURCE_PAGES = 200;
/** Beyond this, pages that overlap would cost several more requests than checking the list against the overview. */
const MAX_ROWS_WITH_OVERLAP = 2000;
/** Each row that was skipped costs a request. */
const MAX_SKIPPED = 20;
/** Longer than other reads, because it is the most costly, and a question about one resource reads that afresh. */
const KEEP_INVENTORY_FOR = 30 * SECOND;
/** The inventory stops this long before the call's deadline, since other reads have to wait for it. */
const TIME_FOR_THE_REST = 15 * SECOND;

interface InventoryRead extends Listing<ResourceRow> {
  inventory: Inventory;
}

/** Every resource, as far as they can be read. It throws if not even the first page can. */
export async function requireInventory(survey: Survey): Promise<Inventory> {
  if (survey.reads.changedResources.size > 0) await catchUp(survey);
  const { inventory, cut, failure } = await survey.share<InventoryRead>({
    key: RESOURCES.path,
    async read(limits, unfinished) {
      if (!unfinished) survey.reads.changedResources.clear();
      const timeLeft = limits.deadline - survey.clock.monotonic();
      const deadline = limits.deadline - Math.min(TIME_FOR_THE_REST, timeLeft / 2);
      const ofAllCallers = new Survey(survey.options, survey.reads, { ...limits, deadline });
      const listing = await listResources(ofAllCallers, unfinished);
      return { ...listing, inventory: new Inventory(listing.rows.map(toResource), !listing.cut) };
    },
    keepFor: ({ rows }) => keepListFor(rows.length, KEEP_INVENTORY_FOR),
    failureOf: ({ failure }) => failure,
  });
  if (cut) survey.note({ source: "resources", code: "cut", what: "resources", why: cut, failure });
  return inventory;
}

async function listResources(survey: Survey, unfinished?: Listing<ResourceRow>): Promise<Listing<ResourceRow>> {
  const { api, limits } = survey;
  const route = { ...RESOURCES, maxRowsWithOverlap: MAX_ROWS_WITH_OVERLAP };
  const listing = await api.list(route, {}, MAX_RESOURCE_PAGES, limits, unfinished);
  if (listing.cut || listing.total <= MAX_ROWS_WITH_OVERLAP) return listing;
  try {
    return { ...listing, rows: [...listing.rows, ...(await readSkipped(survey, listing.rows))] };
  } catch (error) {
    const failure = toFailure(error);
    return { ...listing, cut: `A row may be missing. ${failure.message}`, failure };
  }
}

/** The rows that a list lacks, going by Pulse's overview, which has every id at one moment. */
async function readSkipped(survey: Survey, rows: ResourceRow[]): Promise<ResourceRow[]> {
  const { api, limits } = survey;
  const read = new Set(rows.map(({ id }) => id));
  const overview = await survey.get(FLEET_CONTEXT);
  const missing = overview.resources.filter(({ canonicalId }) => !read.has(canonicalId));
  // The list joins some hosts that the overview keeps apart, so it has the last word on which hosts there are.
  const others = missing.filter(({ resourceType }) => resourceType !== "agent");
  const hosts =
    others.length < missing.length ? await api.list(RESOURCES, HOSTS, MAX_RESOURCE_PAGES, limits) : undefined;
  if (hosts?.cut || others.length > MAX_SKIPPED)
    throw new Failure("unexpected_response", "The list changed while it was read. Ask again.");
  const found = await mapConcurrently(others, ({ canonicalId }) =>
    unlessGone(api.get(routeOf(canonicalId), {}, limits)),
  );
  return distinct([...(hosts?.rows ?? []), ...found]).filter(({ id }) => !read.has(id));
}

function routeOf(id: string): Route<ResourceRow> {
  return { ...RESOURCES, path: fillPath(`${RESOURCES.path}/{id}`, { id }) };
}

/** Pulse's "not found" is plain text, just like its answer for a route that it lacks. */
function unlessGone(reading: Promise<ResourceRow>): Promise<ResourceRow | undefined> {
  return reading.catch((error) => (toFailure(error).code === "route_unavailable" ? undefined : Promise.reject(error)));
}

/** The same for an answer that has something to say even without resources. */
export async function readInventory(survey: Survey): Promise<Inventory> {
  return (
    (await survey.attempt({ source: "resources", what: "resources" }, requireInventory(survey))) ??
    new Inventory([], false)
  );
}

/** The inventory that an earlier call has read, if it is still good. */
export function inventoryAtHand(survey: Survey): Inventory | undefined {
  return survey.reads.peek<InventoryRead>(RESOURCES.path)?.inventory;
}

/** One resource as Pulse has it now. The shared inventory takes it over, so that no older figure follows a newer. */
export async function readResource(survey: Survey, id: string): Promise<Resource | undefined> {
  const row = await unlessGone(survey.getFresh(routeOf(id)));
  const inventory = inventoryAtHand(survey);
  if (!row) {
    // An update may have given the container's name to a new one, which the inventory lacks.
    if (inventory?.get(id)?.type === "app-container") survey.reads.forget();
    return undefined;
  }
  const resource = toResource(row);
  const isNewToInventory = inventory?.whole && !inventory.get(id);
  if (isNewToInventory) survey.reads.forget();
  else inventory?.adopt(resource);
  return resource;
}

/** The containers whose names contain `name`, on any host, as Pulse has them now. It throws if some may be missing. */
export async function readContainersLike(survey: Survey, name: string): Promise<Resource[]> {
  const filter = { q: name, type: "app-container" };
  const { rows, cut, failure } = await survey.api.list(RESOURCES, filter, MAX_RESOURCE_PAGES, survey.limits);
  if (cut) throw failure ?? new Failure("unexpected_response", cut);
  return rows.map(toResource);
}

/** Reads the resources that have changed, or drops the inventory if reading all of it takes no more requests. */
async function catchUp(survey: Survey): Promise<void> {
  const { reads } = survey;
  const { inventory, failure } = reads.peek<InventoryRead>(RESOURCES.path) ?? {};
  // An inventory that is still being read may have the old rows, so the ids stay until there is one to correct.
  if (!inventory || failure) return;
  const ids = [...reads.changedResources];
  reads.changedResources.clear();
  const isCheaper = ids.length < inventory.all.length / RESOURCES.pageSize;
  const listed = ids.filter((id) => inventory.get(id));
  const fresh = isCheaper && (await mapConcurrently(listed, (id) => readResource(survey, id).catch(() => undefined)));
  if (!fresh || fresh.includes(undefined)) reads.forget(RESOURCES.path);
}
