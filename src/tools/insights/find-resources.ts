import { asText } from "../../base/json.ts";
import { listedWords } from "../../base/text.ts";
import { countBy, type Insight, objectSchema, rankIn, type Sources } from "./insight.ts";
import { TRUNCATED } from "./monitoring-api.ts";
import { identityOf, type Resource, usageOf } from "./resource.ts";

const STATUSES = ["offline", "warning", "unknown", "online"];

export function findResources({ inventory }: Sources): Insight {
  return {
    name: "find_resources",
    description:
      "Find resources by name, type or status, or rank them by CPU, memory or disk use. Without sortBy, the unhealthy come first.",
    buildsOn: "get_fleet_context",
    inputSchema: objectSchema({
      query: { type: "string", description: "Part of a name, or an id." },
      type: {
        type: "string",
        description: "Such as vm, system-container, app-container, agent (a host) or storage. Commas allow several.",
      },
      status: { type: "string", description: `${STATUSES.join(", ")}. Commas allow several.` },
      sortBy: { type: "string", enum: ["cpu", "memory", "disk", "name"], description: "Highest use first." },
    }),
    async answer(args) {
      const fleet = await inventory.list();
      const query = asText(args.query)?.trim().toLowerCase() ?? "";
      const types = listedWords(asText(args.type) ?? "");
      const statuses = listedWords(asText(args.status) ?? "");
      const found = fleet.all
        .filter(({ id, name }) => id === query || name.toLowerCase().includes(query))
        .filter(
          ({ type, status }) =>
            (types.length === 0 || types.includes(type)) && (statuses.length === 0 || statuses.includes(status)),
        )
        .sort(comparer(asText(args.sortBy)));
      return {
        asOf: fleet.asOf,
        total: found.length,
        resources: found.map((resource) => ({
          ...identityOf(resource),
          ...usageOf(resource),
          parent: fleet.match(resource.parentId)?.name,
        })),
        // A mistyped type must not read as "there are none".
        ...(found.length === 0 && {
          notice: "Nothing matches. fleet has the types and statuses that exist.",
          fleet: {
            types: countBy(fleet.all, ({ type }) => type),
            statuses: countBy(fleet.all, ({ status }) => status),
          },
        }),
        ...(fleet.truncated && { notice: TRUNCATED }),
      };
    },
  };
}

function comparer(sortBy: string | undefined): (a: Resource, b: Resource) => number {
  if (sortBy === "cpu" || sortBy === "memory" || sortBy === "disk")
    return (a, b) => (b.usage[sortBy] ?? -1) - (a.usage[sortBy] ?? -1);
  if (sortBy === "name") return (a, b) => a.name.localeCompare(b.name);
  return (a, b) => rankIn(STATUSES, a.status) - rankIn(STATUSES, b.status);
}
