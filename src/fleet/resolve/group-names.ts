// What follows when a name is a group's.

import { Failure } from "../../base/failure.ts";
import { MonitoringApi } from "../../pulse/monitoring/api.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { Inventory, membersOf } from "../model/inventory.ts";
import { isNamed, MAX_CANDIDATES, quoted } from "../model/names.ts";
import { isShown } from "../model/privacy.ts";
import { type Resource, toResource } from "../model/resource.ts";
import { identityOf } from "../present/identity.ts";
import { limitsOf } from "../read/deadline.ts";
import type { FleetOptions } from "../read/options.ts";

const MAX_PAGES_OF_NODES = 5;

/** The groups with no row of their own that have this id or name. */
export function groupsNamed(text: string, inventory: Inventory): Resource[] {
  return inventory.groups.unlisted.filter(({ id, name, links }) =>
    [id, name, ...links.hostNames].some((each) => isNamed(each, text)),
  );
}

/** The error for a call that needs one resource, and was given a group. */
export function needsMember(group: Resource, inventory: Inventory, now: number): Failure {
  const members = membersOf(group, inventory).filter(isShown);
  return chooseMember(
    group,
    members.slice(0, MAX_CANDIDATES).map((member) => identityOf(member, now)),
  );
}

/**
 * The same without the insight tools, or `undefined` if the text names no cluster or vCenter. The manifest's routes
 * know nothing of those, so this reads Pulse's list of nodes, but only to explain a refusal.
 */
export async function needsNode(
  { http, clock }: FleetOptions,
  text: string,
  signal: AbortSignal | undefined,
): Promise<Failure | undefined> {
  const listing = await new MonitoringApi(http, clock)
    .list(RESOURCES, { type: "agent" }, MAX_PAGES_OF_NODES, limitsOf(clock, signal))
    .catch(() => undefined);
  const nodes = new Inventory(listing?.rows.map(toResource) ?? [], false);
  const groups = groupsNamed(text, nodes);
  const members = groups.flatMap((group) => membersOf(group, nodes).filter(isShown)).slice(0, MAX_CANDIDATES);
  const candidates = members.map(({ id, name, type }) => ({ id, name, type }));
  return groups[0] && chooseMember(groups[0], candidates);
}

function chooseMember({ name, type }: Resource, candidates: object[]): Failure {
  const message = `${quoted(name)} is a group (${type}), and this needs one resource. Call again with the id of a member.`;
  return new Failure("ambiguous_resource", message, { details: { candidates } });
}
