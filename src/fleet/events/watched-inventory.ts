import { mapConcurrently } from "../../base/concurrently.ts";
import { Failure } from "../../base/failure.ts";
import { distinct } from "../../base/lists.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import type { Alert } from "../model/alert.ts";
import { Inventory } from "../model/inventory.ts";
import { ownerName, withoutPart } from "../model/platform-ids.ts";
import { toResource } from "../model/resource.ts";
import { inventoryAtHand, readResource, requireInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";

/** A fleet of up to this many resources is read whole for every change. */
const SMALL_FLEET = 3 * RESOURCES.pageSize;
/** In a larger one, at most this many resources are read singly, and as many are searched for by name. */
const MAX_SINGLE_READS = 20;
/** In milliseconds. Reading a large fleet again for every event would leave the tools no requests. */
const KEEP_PER_RESOURCE = 20;

/**
 * The inventory by which alerts get their handle, severity and host. With only a part of it, those would be guesses.
 * A large one takes long to read, so the last whole one serves until a new one is whole.
 */
export class WatchedInventory {
  private kept: { inventory: Inventory; renewAt: number } | undefined;

  /** A whole inventory, in which the resources of these alerts are as Pulse has them now. Throws if there is none. */
  async for(survey: Survey, fired: Alert[], ended: Alert[]): Promise<Inventory> {
    const atHand = inventoryAtHand(survey);
    if (atHand?.whole) this.keep(survey, atHand);
    const kept = this.kept?.inventory;
    const isSmall = kept === undefined || kept.all.length <= SMALL_FLEET;
    if (isSmall || atHand?.whole === false) survey.reads.forget(RESOURCES.path);
    if (isSmall) return this.readWhole(survey);

    const isStorm = fired.length + ended.length > MAX_SINGLE_READS;
    const inventory = await refresh(survey, isStorm ? await this.readWhole(survey) : kept, fired, ended);
    const mayBeTooOld = !isStorm && !atHand?.whole && fired.some(({ subject }) => !inventory.ownerOf(subject));
    if (mayBeTooOld) return refresh(survey, await this.readWhole(survey), fired, ended);
    this.renewIfDue(survey);
    return inventory;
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

/** Reads the alerts' resources again, and the hosts of those that ended, which show whether they were lost from sight. */
async function refresh(survey: Survey, inventory: Inventory, fired: Alert[], ended: Alert[]): Promise<Inventory> {
  const ownersOf = (alerts: Alert[]) => distinct(alerts.map(({ subject }) => inventory.ownerOf(subject)));
  const hosts = ownersOf(ended).map((owner) => inventory.hostOf(owner));
  const ids = distinct([...hosts, ...ownersOf([...fired, ...ended])].map((each) => each?.id)).slice(
    0,
    MAX_SINGLE_READS,
  );
  const fresh = await mapConcurrently(ids, (id) => readResource(survey, id));
  const deleted = ids.filter((_, index) => !fresh[index]);

  const isNew = ({ subject }: Alert): boolean => {
    const owner = inventory.get(withoutPart(subject.id ?? ""));
    return !owner || deleted.includes(owner.id);
  };
  const names = distinct(fired.filter(isNew).map(({ subject }) => subject.name && ownerName(subject.name)));
  const found = await mapConcurrently(names.slice(0, MAX_SINGLE_READS), async (q) => {
    return (await survey.api.list(RESOURCES, { q }, 1, survey.limits)).rows.map(toResource);
  });
  const remaining = inventory.all.filter(({ id }) => !deleted.includes(id));
  const base = deleted.length > 0 ? new Inventory(remaining, true) : inventory;
  return base.including([...distinct(fresh), ...found.flat()]);
}
