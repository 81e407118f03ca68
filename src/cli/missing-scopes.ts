import { distinct, groupBy } from "../base/lists.ts";
import { allowsScope, type Needed } from "../pulse/manifest/scopes.ts";

/** Pulse's page for tokens has no box for the scopes of actions. It offers this one, which Pulse takes in their place. */
const OFFERED_INSTEAD = "ai:execute";
/** That page shows these labels in place of the scopes' names. Where several will do, the earlier allows less. */
const LABELS = {
  "monitoring:write": "Alert actions (write)",
  "settings:read": "Settings (read)",
  "settings:write": "Settings (write)",
  "ai:execute": "Pulse Intelligence actions",
};

export interface MissingScope {
  /** One scope, or several joined by "or" if any of them will do. */
  scope: string;
  neededBy: string[];
}

/** Finds the scopes that a token lacks, each with the names of the tools or capabilities that need it. */
export function missingScopes(held: string[], users: { name: string; scopes: Needed[] }[]): MissingScope[] {
  const byScope = new Map<string, Set<string>>();
  for (const { name, scopes } of users) {
    for (const needed of scopes.filter((scope) => !allowsScope(held, scope))) {
      const alternative = allowsScope([OFFERED_INSTEAD], needed) ? [OFFERED_INSTEAD] : [];
      const scope = [...new Set([needed, alternative].flat())].join(" or ");
      byScope.set(scope, (byScope.get(scope) ?? new Set<string>()).add(name));
    }
  }
  return [...byScope].map(([scope, names]) => ({ scope, neededBy: [...names] }));
}

/** For each box on Pulse's page for tokens that these tools need, its label and their names. */
export function boxesFor(users: { name: string; scopes: Needed[] }[]): string[] {
  const byLabel = groupBy(
    missingScopes(["monitoring:read"], users),
    ({ scope }) => Object.entries(LABELS).find(([name]) => scope.includes(name))?.[1] ?? scope,
  );
  return [...byLabel].map(
    ([label, scopes]) => `"${label}" for ${distinct(scopes.flatMap(({ neededBy }) => neededBy)).join(", ")}`,
  );
}
