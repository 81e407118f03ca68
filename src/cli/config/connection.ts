import type { Log } from "../../base/log.ts";
import { Secrets } from "../../base/secrets.ts";
import { SECOND } from "../../base/time.ts";
import type { Generation } from "../../demo/manifest.ts";
import type { Connection, ProxySettings } from "../../pulse/http/connection.ts";
import { isLoopback } from "../../pulse/http/proxy.ts";
import { CliError, usageError } from "../cli-error.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import { DEFAULT_BASE_URL, DEFAULT_TOKEN_ENV, DEFAULTS, type Options } from "./options.ts";
import { parseUrl, pastedAddress, pastedToken, unescaped } from "./pasted.ts";
import { readSecretSetting } from "./setting-files.ts";
import { readTlsSettings } from "./tls-settings.ts";

/** Turns options and variables into a connection. It has no token if none was given. */
export async function readConnection(given: Options, log: Log): Promise<Connection> {
  const demo = given.demo
    ? await (await import("../../demo/index.ts")).startDemo(demoGeneration(given, log))
    : undefined;
  const options: Options = demo ? { baseUrl: demo.url, org: given.org, timeout: given.timeout } : given;
  const environment = readEnvironment(options, log);
  const { baseUrl, credentials } = pastedAddress(
    givenAddress(options, environment) ?? options.storedAddress ?? DEFAULT_BASE_URL,
    expectsTls(options),
  );
  if (options.storedAddress && baseUrl !== options.storedAddress)
    throw new CliError(
      "The stored connection no longer has the address that its token is for. Run pulse-mcp setup again.",
    );
  const url = new URL(baseUrl);
  if (options.tlsFingerprint && url.protocol === "http:") {
    throw usageError("--tls-fingerprint protects nothing over plain HTTP. Start --base-url with https://.");
  }

  const token = demo?.token ?? readToken(options, environment, log);
  if (token) warnOfPlainHttp(url, log);
  const basic = credentials && Buffer.from(`${credentials.user}:${credentials.password}`).toString("base64");
  const extraHeaders = readHeaders(options, environment);
  const proxy = readProxy(environment);
  const proxyPasswords = [proxy.http, proxy.https].map((address) => unescaped(parseUrl(address ?? "")?.password ?? ""));
  return {
    baseUrl,
    refusesRedirects: options.storedAddress !== undefined,
    token,
    rereadToken: options.tokenFile ? () => rereadToken(options, environment) : undefined,
    headers: {
      ...(basic && { authorization: `Basic ${basic}` }),
      ...(options.org && { "x-pulse-org-id": options.org }),
      ...extraHeaders,
    },
    secrets: new Secrets([token, basic, credentials?.password, ...Object.values(extraHeaders), ...proxyPasswords]),
    tls: await readTlsSettings(options, environment, log),
    proxy,
    timeout: (options.timeout ?? DEFAULTS.timeout) * SECOND,
  };
}

/** The address as the user gave it, in a flag or a variable. Pulse's own programs read PULSE_API_URL. */
export function givenAddress({ baseUrl }: Options, environment: Environment): string | undefined {
  return baseUrl ?? environment("PULSE_BASE_URL") ?? environment("PULSE_API_URL");
}

export function expectsTls({ caFile, tlsFingerprint, clientCert }: Options): boolean {
  return Boolean(caFile ?? tlsFingerprint ?? clientCert);
}

export function warnOfPlainHttp(url: URL, log: Log): void {
  if (url.protocol === "http:" && !isLoopback(url)) {
    log("Warning: the token crosses the network unencrypted, in plain HTTP. Use https:// in --base-url if you can.");
  }
}

export function missingToken({ tokenEnv = DEFAULT_TOKEN_ENV }: Options): CliError {
  return new CliError(
    `No API token. Set ${tokenEnv}, use --token-file, or run pulse-mcp setup on a terminal. Create a token in Pulse under Settings → API Access, or try --demo.`,
  );
}

function readToken(
  { tokenFile, tokenEnv = DEFAULT_TOKEN_ENV }: Options,
  environment: Environment,
  log: Log,
): string | undefined {
  if (!tokenFile) return pastedToken(environment(tokenEnv), tokenEnv);
  const token = pastedToken(readSecretSetting(tokenFile, "--token-file", log), "--token-file");
  if (!token) throw new CliError("The file in --token-file is empty. Put the API token in it.");
  return token;
}

/**
 * Returns `undefined` on any error, because a token file that is being replaced may be missing or empty for a moment.
 */
function rereadToken(options: Options, environment: Environment): string | undefined {
  try {
    return readToken(options, environment, () => {});
  } catch {
    return undefined;
  }
}

function readHeaders({ headerEnv = [] }: Options, environment: Environment): Record<string, string> {
  const entries = headerEnv.map((pair) => {
    const [name = "", variable = ""] = pair.split("=");
    const value = environment(variable);
    // Text that does not look like a variable's name may be the secret itself, so errors do not quote it.
    const shown = /^[A-Z_][A-Z\d_]*$/.test(variable) ? variable : "its variable";
    if (!value) throw new CliError(`--header-env ${name}: ${shown} is not set. Set it to the header's value.`);
    if (!/^[ -~]+$/.test(value)) throw new CliError(`--header-env ${name}: ${shown} must be one line of ASCII text.`);
    return [name.toLowerCase(), value];
  });
  return Object.fromEntries(entries);
}

function readProxy(environment: Environment): ProxySettings {
  const variable = (name: string): string | undefined => environment(name) ?? environment(name.toLowerCase());
  // As in Go, an address may lack its scheme. A `%` that starts no escape is taken to be part of a password.
  const address = (name: string): string | undefined =>
    variable(name)
      ?.replace(/^(?![a-z\d]+:\/\/)/i, "http://")
      .replace(/%(?![\da-f]{2})/gi, "%25");
  return { http: address("HTTP_PROXY"), https: address("HTTPS_PROXY"), bypass: variable("NO_PROXY") ?? "" };
}

function demoGeneration(options: Options, log: Log): Generation | undefined {
  const wanted = readEnvironment(options, log)("PULSE_MCP_DEMO");
  if (wanted === undefined || wanted === "6.3" || wanted === "6.9") return wanted;
  throw usageError("PULSE_MCP_DEMO takes the version that the demo acts as: 6.3 or 6.9.");
}
