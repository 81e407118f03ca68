import { asObject, asTexts } from "../../base/json.ts";
import type { PulseClient } from "../http/client.ts";

export interface TokenStatus {
  /** `undefined` where Pulse does not say. */
  scopes: string[] | undefined;
  rejected: boolean;
}

/**
 * Gives `undefined` if Pulse cannot be asked. It answers a wrong token with 200 and its public details,
 * so the status code says nothing.
 */
export async function fetchTokenStatus(client: PulseClient): Promise<TokenStatus | undefined> {
  const reply = await client.send({ method: "GET", path: "/api/security/status" }, false, {}).catch(() => undefined);
  if (!reply) return undefined;
  const status = asObject(reply.value);
  const scopes = asTexts(status.tokenScopes);
  const rejected = status.detailLevel === "public" && status.requiresAuth !== false;
  if (rejected && client.renewToken()) return fetchTokenStatus(client);
  return { scopes: scopes.length > 0 ? scopes : undefined, rejected };
}

export const REJECTED_TOKEN = "Pulse does not accept the API token. Create one in Pulse under Settings → API Access.";
