// What follows when a name is a group's.

import { Failure } from "../../base/failure.ts";
import { distinct } from "../../base/lists.ts";
import { nearest } from "../../base/text.ts";
import { MonitoringApi } from "../../pulse/monitoring/api.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { groupOfTag, tagsOf } from "../model/groups.ts";
import { Inventory, membersOf } from "../model/inventory.ts";
import { isNamed, MAX_CANDIDATES, quoted, tidy } from "../model/names.ts";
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

/** The "prod" of "tag:prod" or "tag=prod", which can mean nothing but a tag. */
export function tagIn(text: string): string | undefined {
  const typed = /^tags? ?[:=](.+)/i.exec(text)?.[1];
  return typed && tidy(typed);
}

/** The group of the tag that the text names, as "tag:prod", "everything tagged prod" and "prod" all do. */
export function tagNamed(text: string, inventory: Inventory): Resource | undefined {
  const tag = (tagIn(text) ?? tidy(text.replace(/^(?:(?:all |everything )?tagged|tag) /i, ""))).toLowerCase();
  const members = inventory.all.filter((resource) => tagsOf(resource).includes(tag));
  return members.length > 0 ? groupOfTag(tag, members) : undefined;
}

/** The local-only resources that a user could have tagged. Secrets are local-only by their kind, and would always count. */
export function withheldFromTags(inventory: Inventory): Resource[] {
  return inventory.all.filter((resource) => !isShown(resource) && !resource.type.endsWith("-secret"));
}

export function noSuchTag(tag: string, inventory: Inventory): Failure {
  // Only a plain word is suggested, since any other tag may hold an address or a path.
  const words = distinct(inventory.all.flatMap(tagsOf)).filter((each) => /^\p{L}[\p{L}\d_-]*$/u.test(each));
  const guess = nearest(tag, words);
  const sentences = [
    `No resource${inventory.whole ? "" : " that could be read"} has the tag ${quoted(tag)}.`,
    guess && `The nearest tag is ${quoted(guess)}.`,
    withheldFromTags(inventory).length > 0 && "The tags of local-only resources are withheld.",
  ];
  return new Failure("resource_not_found", sentences.filter(Boolean).join(" "));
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
