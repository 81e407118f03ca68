import { Failure } from "../../base/failure.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { membersOf } from "../model/inventory.ts";
import type { Resolved } from "../model/names.ts";
import { isShown } from "../model/privacy.ts";
import { GUEST_TYPES } from "../model/types.ts";
import { requireInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";

const RUNNING_TYPES = [...GUEST_TYPES, "app-container", "pod"];

export interface Guest extends Resolved {
  /** Whether its chain of parents leads to the host. A pod's leads to its cluster, and not to its node. */
  isDescendant: boolean;
  isLocalOnly: boolean;
}

/** All that runs on a host now, at any depth. A write rests on this, so it throws unless every resource was read. */
export async function guestsOf(survey: Survey, hostId: string): Promise<Guest[]> {
  survey.reads.forget(RESOURCES.path);
  const inventory = await requireInventory(survey);
  const host = inventory.get(hostId);
  if (!inventory.whole || !host) {
    const why = survey.whyUnread("resources")?.why ?? "The host is not in Pulse's list of resources.";
    throw new Failure("unexpected_response", `Nothing was changed, because not all guests could be listed. ${why}`);
  }
  const guests = membersOf(host, inventory).filter(({ type }) => RUNNING_TYPES.includes(type));
  return guests.map((guest) => ({
    id: guest.id,
    name: guest.name,
    isLocalOnly: !isShown(guest),
    isDescendant: inventory.ancestorsOf(guest).includes(host),
  }));
}
