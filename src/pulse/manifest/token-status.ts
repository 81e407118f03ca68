import * as z from "zod";
import { asObject } from "../../base/json.ts";
import type { PulseClient } from "../http/client.ts";
import { flag, list, text } from "../monitoring/lenient.ts";

const SECURITY_STATUS = z.object({ tokenScopes: list(text), detailLevel: text, requiresAuth: flag });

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
  const { tokenScopes: scopes, detailLevel, requiresAuth } = SECURITY_STATUS.parse(asObject(reply.value));
  const rejected = detailLevel === "public" && requiresAuth !== false;
  if (rejected && client.renewToken()) return fetchTokenStatus(client);
  return { scopes: scopes.length > 0 ? scopes : undefined, rejected };
}

export const REJECTED_TOKEN = "Pulse does not accept the API token. Create one in Pulse under Settings → API Access.";
