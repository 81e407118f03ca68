import { toFailure } from "../../base/failure.ts";
import { PulseClient } from "../../pulse/http/client.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { fetchManifest } from "../../pulse/manifest/fetch-manifest.ts";
import { MANIFEST_PATH, type Manifest } from "../../pulse/manifest/manifest.ts";
import { fetchTokenStatus, type TokenStatus } from "../../pulse/manifest/token-status.ts";

/** Needs no token, so that a wrong address is found before one is asked for. */
export async function checkAddress(connection: Connection): Promise<Manifest> {
  const client = new PulseClient({ ...connection, token: undefined });
  const { manifest } = await fetchManifest(client);
  // Sent as a write is, which follows no redirect: an entry must have the final address.
  await client.write({ method: "GET", path: MANIFEST_PATH });
  return manifest;
}

export async function checkToken(connection: Connection, token: string): Promise<TokenStatus> {
  const client = new PulseClient({ ...connection, token, secrets: [...connection.secrets, token] });
  const status = await fetchTokenStatus(client);
  if (status?.scopes || status?.rejected) return status;
  // Where Pulse tells no scopes, only a real read proves the token.
  const failure = await client.get("/api/agent/fleet-context").then(() => undefined, toFailure);
  if (failure && failure.info.status !== 401 && failure.code !== "missing_scope") throw failure;
  return { scopes: undefined, rejected: failure?.info.status === 401 };
}
