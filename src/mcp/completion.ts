import { asObject, type JsonObject } from "../base/json.ts";
import type { Caller } from "../runtime/call.ts";
import type { ListedResource, Resources } from "./resources.ts";

/** The most that MCP allows in one answer. */
const MAX_VALUES = 100;

/** Completes an argument that names a resource, in a prompt or in the URI template. Part of a name gives ids. */
export async function complete(resources: Resources, params: JsonObject, caller: Caller): Promise<JsonObject> {
  const { name, value } = asObject(params.argument);
  const takesResource =
    asObject(params.ref).type === "ref/resource" ? name === "id" : /^resource_?id$/i.test(String(name));
  const typed = String(value ?? "")
    .trim()
    .toLowerCase();
  const candidates = takesResource ? await resources.recentFleet(caller) : [];
  const matches = candidates
    .map((resource) => ({ id: resource.id, rank: rankOf(resource, typed) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank);
  return {
    completion: {
      values: matches.slice(0, MAX_VALUES).map(({ id }) => id),
      total: matches.length,
      hasMore: matches.length > MAX_VALUES,
    },
  };
}

/** A lower rank is a closer match, and -1 is no match. */
function rankOf({ id, name }: ListedResource, typed: string): number {
  const known = name.toLowerCase();
  const closestFirst = [
    known === typed,
    known.startsWith(typed),
    known.includes(typed),
    id.toLowerCase().startsWith(typed),
  ];
  return closestFirst.indexOf(true);
}
