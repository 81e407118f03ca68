import { mapConcurrently } from "../../base/concurrently.ts";
import { type Failure, toFailure } from "../../base/failure.ts";
import { SECOND } from "../../base/time.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { Inventory } from "../model/inventory.ts";
import { type Resource, toResource } from "../model/resource.ts";
import { keepListFor, type Survey } from "./survey.ts";

/** Filters for Pulse's list of resources, with the types as it spells them. */
export const HOSTS = { type: "agent,docker-host,pbs,pmg" };
export const GUESTS = { type: "vm,system-container" };
const MAX_RESOURCE_PAGES = 200;
/** Longer than other reads, because it is the most costly, and a question about one resource reads that afresh. */
const KEEP_INVENTORY_FOR = 30 * SECOND;
/** The inventory stops this long before the call's deadline, since other reads have to wait for it. */
const TIME_FOR_THE_REST = 15 * SECOND;

interface InventoryRead {
  inventory: Inventory;
  cut: string | undefined;
  failure: Failure | undefined;
}

/** Every resource, as far as they can be read. It throws if not even the first page can. */
export async function requireInventory(survey: Survey): Promise<Inventory> {
  if (survey.reads.changedResources.size > 0) await catchUp(survey);
  const { inventory, cut, failure } = await survey.share<InventoryRead>({
    key: RESOURCES.path,
    async read(limits) {
      survey.reads.changedResources.clear();
      const timeLeft = limits.deadline - survey.clock.monotonic();
      const deadline = limits.deadline - Math.min(TIME_FOR_THE_REST, timeLeft / 2);
      const { rows, cut, failure } = await survey.api.list(RESOURCES, {}, MAX_RESOURCE_PAGES, { ...limits, deadline });
      return { inventory: new Inventory(rows.map(toResource), !cut), cut, failure };
    },
    keepFor: ({ inventory, failure }) => keepListFor(inventory.all.length, failure, KEEP_INVENTORY_FOR),
  });
  if (cut) survey.note({ source: "resources", code: "cut", what: "resources", why: cut, failure });
  return inventory;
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
  try {
    const path = fillPath(`${RESOURCES.path}/{id}`, { id });
    const resource = toResource(await survey.getFresh({ ...RESOURCES, path }));
    const inventory = inventoryAtHand(survey);
    const isNewToInventory = inventory?.whole && !inventory.get(id);
    if (isNewToInventory) survey.reads.forget();
    else inventory?.adopt(resource);
    return resource;
  } catch (error) {
    // Pulse's "not found" is plain text, just like its answer for a route that it lacks.
    if (toFailure(error).code === "route_unavailable") return undefined;
    throw error;
  }
}

/** Reads the resources that have changed, or drops the inventory if reading all of it takes no more requests. */
async function catchUp(survey: Survey): Promise<void> {
  const { reads } = survey;
  const inventory = inventoryAtHand(survey);
  // An inventory that is being read now may have the old rows, so the ids stay until there is one to correct.
  if (!inventory) return;
  const ids = [...reads.changedResources];
  reads.changedResources.clear();
  const isCheaper = ids.length < inventory.all.length / RESOURCES.pageSize;
  const listed = ids.filter((id) => inventory.get(id));
  const fresh = isCheaper && (await mapConcurrently(listed, (id) => readResource(survey, id).catch(() => undefined)));
  if (!fresh || fresh.includes(undefined)) reads.forget(RESOURCES.path);
}
