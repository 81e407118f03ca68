import type { JsonObject } from "../../base/json.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import { hasHostName, hasVmid, isSpeltLike, nameContains, vmidIn } from "../model/names.ts";
import { type Resource, toResource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import type { Disclosure } from "../present/redact.ts";
import { HOSTS, readResource, requireInventory } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";
import { looseMatches } from "./loose-names.ts";
import { type Fact, matchingFacts } from "./matching-facts.ts";

const MAX_EXTRA_PAGES = 10;

/** The whole fleet. Where the inventory is cut, Pulse is asked for `text` as well, so that a name beyond it is found. */
export async function readSearchScope(survey: Survey, text: string): Promise<Scope> {
  const inventory = await requireInventory(survey);
  if (inventory.whole || !text) return new Scope(inventory);
  const what = "resources of that name";
  const read = async (filter: JsonObject): Promise<Resource[]> =>
    (await survey.list(what, RESOURCES, filter, MAX_EXTRA_PAGES))?.rows.map(toResource) ?? [];
  const byId = isCanonicalId(text)
    ? await survey.attempt({ source: "resources", what }, readResource(survey, text))
    : undefined;
  // Pulse searches only the display name, so a host's other names have to be compared here.
  const found = byId ? [byId] : (await Promise.all([read({ q: text }), read(HOSTS)])).flat();
  return new Scope(inventory.including(found));
}

export function isCalledExactly(resource: Resource, text: string): boolean {
  return (
    hasVmid(resource, vmidIn(text)) ||
    resource.id === text ||
    isSpeltLike(resource.name, text) ||
    hasHostName(resource, text)
  );
}

export interface Hits {
  resources: Resource[];
  /** For those that have facts which fit the text. */
  facts: Map<Resource, Fact[]>;
}

/** What a search finds: all that has the text in its name or its facts or, failing that, what the text may mean. */
export function searchIn(pool: Resource[], text: string, disclosure: Disclosure): Hits {
  const facts = matchingFacts(pool, text, disclosure);
  const found = pool.filter((each) => isCalledExactly(each, text) || nameContains(each.name, text) || facts.has(each));
  return { resources: found.length > 0 ? found : looseMatches(text, pool), facts };
}
