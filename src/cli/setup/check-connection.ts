import { Clock } from "../../base/clock.ts";
import { toFailure } from "../../base/failure.ts";
import { PulseClient } from "../../pulse/http/client.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { fetchManifest } from "../../pulse/manifest/fetch-manifest.ts";
import { MANIFEST_PATH, type Manifest } from "../../pulse/manifest/manifest.ts";
import { fetchTokenStatus, type TokenStatus } from "../../pulse/manifest/token-status.ts";

/** Checks the address without a token, so that a wrong address is found before the user is asked for one. */
export async function checkAddress(connection: Connection): Promise<Manifest> {
  const client = new PulseClient({ ...connection, token: undefined }, new Clock());
  const { manifest } = await fetchManifest(client);
  // This is sent the way a write is, without following redirects, because the entry must have the final address.
  await client.send({ method: "GET", path: MANIFEST_PATH }, true, {});
  return manifest;
}

export async function checkToken(connection: Connection, token: string): Promise<TokenStatus> {
  connection.secrets.add(token);
  const client = new PulseClient({ ...connection, token }, new Clock());
  const status = await fetchTokenStatus(client);
  if (status?.scopes || status?.rejected) return status;
  // If Pulse does not report the token's scopes, only a real read can show that the token works.
  const failure = await client.get("/api/agent/fleet-context").then(() => undefined, toFailure);
  if (failure && failure.info.status !== 401 && failure.code !== "missing_scope") throw failure;
  return { scopes: undefined, rejected: failure?.info.status === 401 };
}
