import { mapConcurrently } from "../../base/concurrently.ts";
import { Failure } from "../../base/failure.ts";
import { distinct } from "../../base/lists.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import type { Alert } from "../model/alert.ts";
import type { Inventory } from "../model/inventory.ts";
import { withoutPart } from "../model/platform-ids.ts";
import { readResource, requireInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";

/** In milliseconds. Reading a large fleet again for every event would leave the tools no requests. */
const KEEP_PER_RESOURCE = 20;

/** The inventory by which alerts get their handle, severity and host. With only a part of it, those would be guesses. */
export class WatchedInventory {
  private kept: { inventory: Inventory; until: number } | undefined;

  /** A whole inventory, in which the resources of `alerts` are as Pulse has them now. Throws if there is none. */
  async for(survey: Survey, alerts: Alert[]): Promise<Inventory> {
    return (await this.refreshKept(survey, alerts)) ?? this.readAnew(survey);
  }

  /** Gives `undefined` if the kept inventory will not do, or if reading all of it again takes fewer requests. */
  private async refreshKept(survey: Survey, alerts: Alert[]): Promise<Inventory | undefined> {
    if (!this.kept || survey.clock.monotonic() >= this.kept.until) return undefined;
    const { inventory } = this.kept;
    const owners = alerts.map(({ subject }) => inventory.get(withoutPart(subject.id ?? "")));
    const ids = distinct(owners.map((owner) => owner?.id));
    if (owners.includes(undefined) || ids.length >= inventory.all.length / RESOURCES.pageSize) return undefined;
    const fresh = await mapConcurrently(ids, (id) => readResource(survey, id));
    return fresh.includes(undefined) ? undefined : inventory.including(distinct(fresh));
  }

  private async readAnew(survey: Survey): Promise<Inventory> {
    survey.reads.forget(RESOURCES.path);
    const inventory = await requireInventory(survey);
    if (!inventory.whole) {
      const why = survey.whyUnread("resources")?.why ?? "";
      throw new Failure("alerts_unavailable", `Alerts are held back until all resources can be read. ${why}`);
    }
    this.kept = { inventory, until: survey.clock.monotonic() + inventory.all.length * KEEP_PER_RESOURCE };
    return inventory;
  }
}
