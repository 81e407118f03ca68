import { mapConcurrently } from "../../base/concurrently.ts";
import { Failure } from "../../base/failure.ts";
import { distinct } from "../../base/lists.ts";
import { SECOND } from "../../base/time.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import type { Alert } from "../model/alert.ts";
import { Inventory } from "../model/inventory.ts";
import { ownerName, withoutPart } from "../model/platform-ids.ts";
import { toResource } from "../model/resource.ts";
import { isGuest, isHost } from "../model/types.ts";
import { inventoryAtHand, readResource, requireInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";

/** A fleet of up to this many resources is read whole for every change. */
const SMALL_FLEET = 3 * RESOURCES.pageSize;
/** In a larger one, resources are read singly up to this many, or up to as many as the inventory has pages. */
const FEW_READS = 20;
/** How long an event waits for the first inventory, before it makes do with the rows of its own resources. */
const PATIENCE = 2 * SECOND;
/** In milliseconds. Reading a large fleet again for every event would leave the tools no requests. */
const KEEP_PER_RESOURCE = 20;

/**
 * The inventory by which alerts get their handle, severity and host. With only a part of it, those would be guesses.
 * A large one takes long to read, so the last whole one serves until a new one is whole.
 */
export class WatchedInventory {
  private kept: { inventory: Inventory; renewAt: number } | undefined;

  private firstRead: Promise<Inventory> | undefined;

  /**
   * An inventory in which the resources of these alerts are as Pulse has them now. It is whole, unless the first one is
   * still being read and the alerts need no more than their own resources. Throws if there is none.
   */
  async for(survey: Survey, fired: Alert[], ended: Alert[]): Promise<Inventory> {
    const atHand = inventoryAtHand(survey);
    if (atHand?.whole) this.keep(survey, atHand);
    const kept = this.kept?.inventory;
    if (!kept) return this.first(survey, fired, ended);
    const isSmall = kept.all.length <= SMALL_FLEET;
    if (isSmall || atHand?.whole === false) survey.reads.forget(RESOURCES.path);
    if (isSmall) return this.readWhole(survey);

    const singleReads = idsToRefresh(kept, fired, ended).length + newNames(kept, fired).length;
    const isStorm = singleReads > Math.max(FEW_READS, kept.all.length / RESOURCES.pageSize);
    const inventory = isStorm
      ? await refresh(survey, await this.readWhole(survey), fired, ended)
      : await refresh(survey, kept, fired, ended, Math.max(FEW_READS, singleReads));
    const mayBeTooOld = !isStorm && !atHand?.whole && fired.some(({ subject }) => !inventory.ownerOf(subject));
    if (mayBeTooOld) return refresh(survey, await this.readWhole(survey), fired, ended);
    this.renewIfDue(survey);
    return inventory;
  }

  private async first(survey: Survey, fired: Alert[], ended: Alert[]): Promise<Inventory> {
    const isUnderWay = this.firstRead !== undefined;
    if (!isUnderWay) survey.reads.forget(RESOURCES.path);
    this.firstRead ??= this.readWhole(survey).finally(() => {
      this.firstRead = undefined;
    });
    const reading = this.firstRead;
    const whole = await survey.clock.within(reading, isUnderWay ? 0 : PATIENCE, survey.limits.signal);
    if (whole && !isUnderWay) return whole;
    const part = whole || ended.length > 0 ? undefined : await readOwners(survey, fired);
    return part ?? refresh(survey, await reading, fired, ended);
  }

  private async readWhole(survey: Survey): Promise<Inventory> {
    const inventory = await requireInventory(survey);
    if (!inventory.whole) {
      const why = survey.whyUnread("resources")?.why ?? "";
      throw new Failure("alerts_unavailable", `Alerts are held back until all resources can be read. ${why}`);
    }
    this.keep(survey, inventory);
    return inventory;
  }

  private keep({ clock }: Survey, inventory: Inventory): void {
    if (inventory === this.kept?.inventory) return;
    this.kept = { inventory, renewAt: clock.monotonic() + inventory.all.length * KEEP_PER_RESOURCE };
  }

  /** No event waits for this read. If it fails, the old inventory stays, and the next change tries again. */
  private renewIfDue(survey: Survey): void {
    if (!this.kept || survey.clock.monotonic() < this.kept.renewAt) return;
    const pages = this.kept.inventory.all.length / RESOURCES.pageSize;
    if (survey.api.allowance.left(RESOURCES.path, { bulk: true }) > pages) this.readWhole(survey).catch(() => {});
  }
}

/** The alerts' resources, and first the hosts of those that ended, which show whether they were lost from sight. */
function idsToRefresh(inventory: Inventory, fired: Alert[], ended: Alert[]): string[] {
  const ownersOf = (alerts: Alert[]) => distinct(alerts.map(({ subject }) => inventory.ownerOf(subject)));
  const hosts = ownersOf(ended).map((owner) => inventory.hostOf(owner));
  return distinct([...hosts, ...ownersOf([...fired, ...ended])].map((each) => each?.id));
}

/** The names of the alerts' resources that the inventory lacks. */
function newNames(inventory: Inventory, fired: Alert[], deleted: string[] = []): string[] {
  const isNew = ({ subject }: Alert): boolean => {
    const owner = inventory.get(withoutPart(subject.id ?? ""));
    return !owner || deleted.includes(owner.id);
  };
  return distinct(fired.filter(isNew).map(({ subject }) => subject.name && ownerName(subject.name)));
}

/**
 * Only the resources of some alerts, with their hosts. That is enough for a guest's or a host's alert. Any other may be
 * a part of a workload's or a pool's problem, and gives `undefined`.
 */
async function readOwners(survey: Survey, fired: Alert[]): Promise<Inventory | undefined> {
  if (fired.length > FEW_READS) return undefined;
  const found = await refresh(survey, new Inventory([], false), fired, []);
  const owners = fired.map(({ subject }) => found.ownerOf(subject));
  if (!owners.every((owner) => owner && (isGuest(owner) || isHost(owner)))) return undefined;
  const parentIds = distinct(owners.map((owner) => owner?.links.parentId));
  return found.including(distinct(await mapConcurrently(parentIds, (id) => readResource(survey, id))));
}

/** The inventory with up to `most` of the alerts' resources read again, and as many searched for by name. */
async function refresh(
  survey: Survey,
  inventory: Inventory,
  fired: Alert[],
  ended: Alert[],
  most = FEW_READS,
): Promise<Inventory> {
  const ids = idsToRefresh(inventory, fired, ended).slice(0, most);
  const fresh = await mapConcurrently(ids, (id) => readResource(survey, id));
  const deleted = ids.filter((_, index) => !fresh[index]);

  const found = await mapConcurrently(newNames(inventory, fired, deleted).slice(0, most), async (q) => {
    return (await survey.api.list(RESOURCES, { q }, 1, survey.limits)).rows.map(toResource);
  });
  const remaining = inventory.all.filter(({ id }) => !deleted.includes(id));
  const base = deleted.length > 0 ? new Inventory(remaining, true) : inventory;
  return base.including([...distinct(fresh), ...found.flat()]);
}
