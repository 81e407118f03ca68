import { Clock } from "../../base/clock.ts";
import { type Failure, toFailure } from "../../base/failure.ts";
import { asObjects, asText } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { SECOND } from "../../base/time.ts";
import { readStream, STREAM_PATH } from "../../pulse/events/stream.ts";
import { PulseClient } from "../../pulse/http/client.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { proxyFor } from "../../pulse/http/proxy.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { fetchManifest } from "../../pulse/manifest/fetch-manifest.ts";
import { findCapability, type Manifest } from "../../pulse/manifest/manifest.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { fetchTokenStatus, REJECTED_TOKEN } from "../../pulse/manifest/token-status.ts";
import { type MissingScope, missingScopes, NO_OWNER, needsOwner } from "../token-needs.ts";
import { anonymise } from "./anonymise.ts";

export const STEPS = ["address", "tls", "proxy", "manifest", "token", "fleet", "resource", "stream"] as const;
/** How long the stream must stay open. Pulse's heartbeats are 15 s apart, so silence is no fault. */
const STREAM_PROBE = SECOND;

export interface Check {
  name: (typeof STEPS)[number];
  status: "pass" | "fail" | "skip";
  detail: string;
  /** If no stored connection could be chosen, the ones that there are. */
  choices?: string[];
  /** The capabilities that the token's scopes allow. */
  usable?: string[];
  /** The scopes that the other capabilities need. */
  missingScopes?: MissingScope[];
}

/**
 * Checks each step from the address to the event stream, and only reads. The details contain no secret and no name from
 * the fleet, so that they can be pasted into a bug report.
 */
export async function runChecks(connection: Connection, noToken: string, warn: Log): Promise<Check[]> {
  const client = new PulseClient(connection, new Clock());
  const loaded = await fetchManifest(client).then(({ manifest }) => manifest, toFailure);
  const checks = reachChecks(connection, loaded);
  if (!(loaded instanceof Error)) {
    const token = await checkToken(client, loaded, noToken);
    checks.push(token);
    if (token.status !== "fail") {
      checks.push(...(await checkFleet(client, loaded)), await checkStream(client, loaded));
      if (await needsOwner(client, loaded)) warn(NO_OWNER);
    }
  }
  return skippedAfter(checks.map((check) => ({ ...check, detail: anonymise(check.detail, connection) })));
}

export function skippedAfter(checks: Check[]): Check[] {
  return STEPS.map(
    (name) =>
      checks.find((check) => check.name === name) ?? {
        name,
        status: "skip",
        detail: "not checked, because of the failure",
      },
  );
}

/**
 * A request for the manifest passes through the address, TLS and the proxy. Its failure shows which step stopped it.
 */
function reachChecks({ baseUrl, tls, proxy }: Connection, loaded: Manifest | Failure): Check[] {
  const url = new URL(baseUrl);
  const trust = tls.fingerprint ? "the certificate matches --tls-fingerprint" : "the certificate is trusted";
  const passed: Check[] = [
    { name: "address", status: "pass", detail: baseUrl },
    { name: "tls", status: "pass", detail: url.protocol === "https:" ? trust : "not used: plain HTTP" },
    {
      name: "proxy",
      status: "pass",
      detail: proxyFor(url, proxy) ? "through the proxy in the environment" : "none: direct connection",
    },
  ];
  if (!(loaded instanceof Error)) {
    const count = loaded.affordances.tools ? loaded.capabilities.length : 0;
    return [
      ...passed,
      {
        name: "manifest",
        status: count > 0 ? "pass" : "fail",
        detail: [`${count} capabilities.`, ...loaded.warnings].join(" "),
      },
    ];
  }
  const name = failedStep(loaded);
  // If the proxy fails, TLS with Pulse was never tried.
  const firstUntried = STEPS.indexOf(name === "proxy" ? "tls" : name);
  return [...passed.slice(0, firstUntried), failed(name, loaded)];
}

function failedStep({ code, info }: Failure): Check["name"] {
  if (code === "timeout") return "address";
  if (info.status === 407) return "proxy";
  return STEPS.find((step) => step === info.details?.stage) ?? "manifest";
}

async function checkToken(client: PulseClient, { capabilities }: Manifest, noToken: string): Promise<Check> {
  const name = "token";
  if (!client.connection.token) return { name, status: "fail", detail: noToken };
  const { scopes, rejected } = (await fetchTokenStatus(client)) ?? {};
  if (rejected) return { name, status: "fail", detail: REJECTED_TOKEN };
  if (!scopes) return { name, status: "skip", detail: "Pulse does not tell its scopes; the next step tries it" };
  const usable = capabilities.filter(({ scope }) => allowsScope(scopes, scope)).map(({ name }) => name);
  return {
    name,
    status: "pass",
    detail: `scopes ${scopes.join(", ")}; ${usable.length} of ${capabilities.length} capabilities usable`,
    usable,
    missingScopes: missingScopes(
      scopes,
      capabilities.map(({ name, scope }) => ({ name, scopes: [scope] })),
    ),
  };
}

async function checkFleet(client: PulseClient, manifest: Manifest): Promise<Check[]> {
  const [fleet, context] = ["get_fleet_context", "get_resource_context"].map((name) => findCapability(manifest, name));
  if (!fleet || !context)
    return (["fleet", "resource"] as const).map((name) => ({
      name,
      status: "skip",
      detail: "Pulse does not offer it",
    }));
  const rows = await client.get(fleet.path).then(({ resources }) => asObjects(resources), toFailure);
  if (rows instanceof Error) return [failed("fleet", rows)];
  const resourceId = asText(rows[0]?.canonicalId);
  const read = async (): Promise<Check> => {
    if (!resourceId) return { name: "resource", status: "skip", detail: "the fleet is empty" };
    await client.get(fillPath(context.path, { resourceId }));
    return { name: "resource", status: "pass", detail: "read the context of one" };
  };
  return [
    { name: "fleet", status: "pass", detail: `${rows.length} resources` },
    await read().catch((error) => failed("resource", toFailure(error))),
  ];
}

async function checkStream(client: PulseClient, manifest: Manifest): Promise<Check> {
  const probe = new AbortController();
  const handlers = {
    opened: async () => void client.clock.after(STREAM_PROBE, () => probe.abort()),
    event: async () => {},
    skipped: async () => {},
  };
  const idleTimeout = Math.min(client.connection.timeout, 10 * SECOND) + STREAM_PROBE;
  const ended = await readStream(
    client,
    { path: manifest.stream?.path ?? STREAM_PATH, idleTimeout, signal: probe.signal },
    handlers,
  ).catch(toFailure);
  return probe.signal.aborted
    ? { name: "stream", status: "pass", detail: "connected and open" }
    : failed("stream", ended);
}

/** Describes a failed step. The server's own message is left out, because it may name a resource. */
function failed(name: Check["name"], { code, message, info }: Failure): Check {
  if (info.status === undefined) return { name, status: "fail", detail: message };
  // The path of a login page may name the host or the resource that was asked for, so it is removed.
  if (code === "redirected") return { name, status: "fail", detail: message.replace(/(:\/\/[^/\s]+)\/\S+/g, "$1/…") };
  const stableCode = /^[a-z_]+$/.test(code) ? ` (${code})` : "";
  return {
    name,
    status: "fail",
    detail: `Pulse answered HTTP ${info.status}${stableCode}. ${info.advice ?? "Check the logs of Pulse and of any proxy before it."}`,
  };
}
