import { listedWords } from "../../base/text.ts";
import { parseDuration, SECOND } from "../../base/time.ts";
import type { PushOptions } from "../../mcp/push.ts";
import { MIN_BUDGET } from "../../runtime/paging/pager.ts";
import { type ConfirmMode, DEFAULT_BUDGET } from "../../runtime/settings.ts";
import { usageError } from "../cli-error.ts";
import { isUnexpanded, parseUrl, pasted } from "./pasted.ts";

export const DEFAULT_BASE_URL = "http://localhost:7655";
export const DEFAULT_TOKEN_ENV = "PULSE_API_TOKEN";
export const DEFAULTS = { timeout: 30, streamIdleTimeout: 45, confirm: "ask" } as const;
const MAX_SECONDS = 86400;
/** Without one of these the adapter would do more, or record less, than its user asked for. */
const GUARDS = ["--org", "--toolsets", "--confirm", "--audit-log", "--tls-fingerprint"];

/** The options that were given, checked and cleaned. Times are in seconds. */
export interface Options {
  baseUrl?: string;
  tokenEnv?: string;
  tokenFile?: string;
  environmentFile?: string;
  org?: string;
  name?: string;
  caFile?: string;
  tlsFingerprint?: string;
  clientCert?: string;
  clientKey?: string;
  headerEnv?: string[];
  timeout?: number;
  readOnly?: boolean;
  toolsets?: string[];
  confirm?: ConfirmMode;
  clientApproves?: string[];
  auditLog?: string;
  insights?: boolean;
  revealAddresses?: boolean;
  maxResultBytes?: number;
  emitNotifications?: boolean;
  channel?: boolean;
  streamIdleTimeout?: number;
  http?: ListenAddress;
  httpTokenFile?: string;
  httpAllowedHosts?: string[];
  demo?: boolean;
  /** No flag sets this. It marks a connection that `setup` stored, and is the one address that its secrets may go to. */
  storedAddress?: string;
}

interface OptionSpec {
  flags: string;
  help: string;
  /** Checks a value. Its errors never quote the value, which may be a secret in the wrong place. */
  parse?(value: string, flag: string): unknown;
  /** The option may be given more than once, and its values are then joined. */
  list?: true;
}

export const OPTIONS: OptionSpec[] = [
  {
    flags: "--base-url <url>",
    help: `Pulse's address; also --api-url (default: $PULSE_BASE_URL, else $PULSE_API_URL, else ${DEFAULT_BASE_URL})`,
  },
  {
    flags: "--token-env <variable>",
    help: `variable that holds the API token (default: ${DEFAULT_TOKEN_ENV})`,
    parse: variableName,
  },
  { flags: "--token-file <file>", help: "file that holds the API token; wins over the variable" },
  { flags: "--environment-file <file>", help: "JSON object of further variables, for clients that pass none" },
  { flags: "--org <id>", help: "organisation to work in", parse: matching(/^[\w.@-]{1,128}$/, "an organisation's id") },
  {
    flags: "--name <name>",
    help: "what to call this Pulse, if you have several; with setup, the entry's name (default: pulse)",
    // Clients put an entry's name in front of each tool's name, and the two may have 64 characters together. Gemini CLI
    // misreads an underscore in it.
    parse: matching(
      /^[a-z][a-z\d-]{0,23}$/i,
      "a letter and then letters, digits or hyphens, 24 at most, such as pulse-lab",
    ),
  },
  { flags: "--ca-file <file>", help: "also trust the certificates in this PEM file" },
  {
    flags: "--tls-fingerprint <sha256>",
    help: "trust exactly the certificate with this fingerprint",
    parse: fingerprint,
  },
  { flags: "--client-cert <file>", help: "client certificate, in PEM" },
  { flags: "--client-key <file>", help: "its private key, in PEM" },
  {
    flags: "--header-env <name=variable>",
    help: "send a header whose value is in a variable; repeatable",
    parse: headerPair,
    list: true,
  },
  { flags: "--timeout <seconds>", help: `limit for one request (default: ${DEFAULTS.timeout})`, parse: seconds },
  { flags: "--read-only", help: "list and run only read tools" },
  {
    flags: "--toolsets <names>",
    help: "only these toolsets or tools, separated by commas; daily is a short list",
    parse: listedWords,
    list: true,
  },
  { flags: "--confirm <mode>", help: `ask, require or off (default: ${DEFAULTS.confirm})`, parse: confirmMode },
  {
    flags: "--client-approves <tools>",
    help: "tools for which the client's own prompt counts as the user's yes; setup fills this in",
    parse: listedWords,
    list: true,
  },
  { flags: "--audit-log <file>", help: "append a JSON line for each write attempt" },
  { flags: "--insights", help: "add tools for alerts, resources, metrics, backups and storage" },
  { flags: "--reveal-addresses", help: "let those tools show IP addresses, VMIDs and mount paths" },
  {
    flags: "--max-result-bytes <bytes>",
    help: `page larger results; 0 for no limit (default: ${DEFAULT_BUDGET})`,
    parse: budget,
  },
  { flags: "--emit-notifications", help: "re-emit Pulse's events as JSON-RPC notifications" },
  { flags: "--channel", help: "push events as Claude Code channel messages" },
  {
    flags: "--stream-idle-timeout <seconds>",
    help: `reconnect a silent event stream (default: ${DEFAULTS.streamIdleTimeout})`,
    parse: seconds,
  },
  {
    flags: "--http <[host:]port>",
    help: "serve Streamable HTTP at /mcp instead of stdio, on loopback unless a host is given",
    parse: listenAddress,
  },
  {
    flags: "--http-token-file <file>",
    help: "file that holds the secret for HTTP clients; wins over $PULSE_MCP_HTTP_TOKEN",
  },
  {
    flags: "--http-allowed-hosts <names>",
    help: "further names for Host and Origin, such as a proxy's, separated by commas",
    parse: hostNames,
    list: true,
  },
  { flags: "--demo", help: "use a simulated Pulse; needs no server and no token" },
];

export function pushOptionsOf({ emitNotifications = false, channel = false }: Options): PushOptions {
  return { emitNotifications, channel };
}

/** Gives commander's parser for an option that takes a value. */
export function parserOf({ flags, parse, list }: OptionSpec): (text: string, previous: unknown) => unknown {
  const flag = flags.replace(/ .*/, "");
  return (text, previous) => {
    if (GUARDS.includes(flag) && isUnexpanded(text))
      throw usageError(
        `${flag} was given a variable that was not expanded. Write its value out, or leave the flag out.`,
      );
    const given = pasted(text);
    if (given === undefined) return previous;
    const value = parse ? parse(given, flag) : given;
    return list ? [previous ?? [], value].flat() : value;
  };
}

function matching(pattern: RegExp, expected: string): (value: string, flag: string) => string {
  return (value, flag) => {
    if (!pattern.test(value)) throw usageError(`${flag} takes ${expected}.`);
    return value;
  };
}

function variableName(value: string, flag: string): string {
  return matching(/^(?![\da-f]{32,}$)[a-z_][\w.-]*$/i, "the name of an environment variable, not its value")(
    value,
    flag,
  );
}

function headerPair(value: string, flag: string): string {
  const [name = "", variable = ""] = value.split(/=(.*)/s).map((part) => part.trim());
  const header = /^(?!(host|connection|content-.*|transfer-encoding|upgrade|expect|keep-alive|x-api-token)$)[\w-]+$/i;
  matching(header, "NAME=VARIABLE, with a header that is not the adapter's or HTTP's own")(name, flag);
  return `${name}=${variableName(variable, flag)}`;
}

function fingerprint(value: string, flag: string): string {
  const digits = value
    .toLowerCase()
    .replace(/^sha-?256( fingerprint)?\s*[:=/ ]/, "")
    .replace(/[\s:]/g, "");
  return matching(/^[\da-f]{64}$/, "a SHA-256 fingerprint: 64 hex digits, with or without colons")(digits, flag);
}

function seconds(value: string, flag: string): number {
  const amount = /^[\d.]+$/.test(value) ? Number(value) : (parseDuration(value) ?? 0) / SECOND;
  if (!(amount > 0 && amount <= MAX_SECONDS))
    throw usageError(`${flag} takes seconds, above 0 and up to ${MAX_SECONDS}, such as 30 or 2m.`);
  return amount;
}

function confirmMode(value: string, flag: string): string {
  return matching(/^(ask|require|off)$/, "ask, require or off")(value.toLowerCase(), flag);
}

function budget(value: string, flag: string): number {
  const bytes = Number(matching(/^\d+([,_]\d{3})*$/, "a whole number of bytes")(value, flag).replace(/\D/g, ""));
  if (bytes !== 0 && bytes < MIN_BUDGET) throw usageError(`${flag} takes at least ${MIN_BUDGET}, or 0 for no limit.`);
  return bytes;
}

export function usesHttp({ http, httpTokenFile, httpAllowedHosts }: Options): boolean {
  return Boolean(http ?? httpTokenFile ?? httpAllowedHosts);
}

const MAX_PORT = 65535;

export interface ListenAddress {
  /** The host as a URL spells it, with brackets around an IPv6 address. */
  host: string;
  port: number;
}

/** Reads `PORT`, `HOST:PORT`, or the URL that clients are given. Without a host, it listens only on loopback. */
export function listenAddress(value: string, flag: string): ListenAddress {
  const [, given, port] = /^(?:http:\/\/)?(?:(\[[\da-f:.]+\]|[\w.-]*):)?(\d+)(?:\/(?:mcp\/?)?)?$/i.exec(value) ?? [];
  const host = parseUrl(`http://${given || "127.0.0.1"}`)?.hostname;
  if (!host || !(Number(port) <= MAX_PORT))
    throw usageError(`${flag} takes PORT or HOST:PORT, such as 8765, 0.0.0.0:8765 or [::1]:8765.`);
  return { host, port: Number(port) };
}

/** Reads a list of host names. A scheme or a port on a name is ignored. */
export function hostNames(value: string, flag: string): string[] {
  return listedWords(value).map((word) => {
    const name = parseUrl(word.includes("://") ? word : `http://${word}`)?.hostname;
    if (!name || name.includes("*"))
      throw usageError(`${flag} takes whole host names, separated by commas, such as mcp.example.com.`);
    return name;
  });
}
