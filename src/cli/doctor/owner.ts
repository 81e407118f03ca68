import type { PulseClient } from "../../pulse/http/client.ts";
import { headerOf } from "../../pulse/http/exchange.ts";
import { findCapability, type Manifest } from "../../pulse/manifest/manifest.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { fetchTokenStatus } from "../../pulse/manifest/token-status.ts";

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
