import { distinct, groupBy } from "../base/lists.ts";
import type { PulseClient } from "../pulse/http/client.ts";
import { headerOf } from "../pulse/http/exchange.ts";
import { findCapability, type Manifest } from "../pulse/manifest/manifest.ts";
import { allowsScope, type Needed } from "../pulse/manifest/scopes.ts";
import { fetchTokenStatus } from "../pulse/manifest/token-status.ts";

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

export const NO_OWNER =
  "Warning: the token has no owner, so Pulse will refuse to approve or execute actions with it (403), whatever its scopes. " +
  "Sign in to Pulse as a user, and create a new token under Settings → API Access.";

/** Whether the token has the scopes to act, but belongs to no user. */
export async function needsOwner(client: PulseClient, manifest: Manifest): Promise<boolean> {
  const fleet = findCapability(manifest, "get_fleet_context");
  const scopes = (await fetchTokenStatus(client))?.scopes;
  const mayAct = ["decide_action", "execute_action"]
    .map((name) => findCapability(manifest, name))
    .some((capability) => capability && allowsScope(scopes, capability.scope));
  if (!fleet || !mayAct) return false;
  const reply = await client.read({ method: "GET", path: fleet.path }).catch(() => undefined);
  // Pulse names the caller in each answer: the token's owner, or else the token itself.
  return reply !== undefined && headerOf(reply, "x-authenticated-user")?.startsWith("token:") === true;
}
