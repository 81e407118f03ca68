import { isObject, type JsonObject, mapStrings, parseJson, stringifyJson } from "./json.ts";

const MASK = "[redacted]";
const SECRET_NAME =
  /passw|^(pass|pwd|auth|sig)$|passphrase|secret(?!_?ref)|token(?!_?(name|id))|credential|authoriz|cookie|key$/i;
/**
 * Pulse's declarative configuration, which is the argument `document`, also keeps secrets under these plain names. The
 * address of a webhook, for example, is all that is needed to post to it.
 */
const SECRET_NAME_IN_DOCUMENT = new RegExp(
  `${SECRET_NAME.source}|ur[li]$|^(value|targets|headers|customFields|body)$`,
  "i",
);
const ADDRESS_NAME = /host|url|uri|address|endpoint|server/i;
/** Finds credentials in any text: what comes before the host of a URL, or `user:password@` with no scheme. */
const USER_INFO = /(?<=\/\/)[^/\s]*(?=@)|(?<![^\s/])(?!mailto:)[^\s/:]*:(?!\/\/)[^\s]{1,256}(?=@)/g;
/** Finds credentials in a field that holds one address. There, a password may have any character. */
const WHOLE_USER_INFO = /^(?:(?<scheme>[a-z]+:\/\/)|(?![a-z]+:\/\/))[^:@/]*:(?<password>.*)(?=@)/is;
/** A Proxmox API token that was pasted whole, as `user@realm!name=secret`. */
const PROXMOX_SECRET = /(?<=![\w.-]{1,64}=)[\da-f-]{36}/gi;
const PARAMETER = /(?<=[?&;#])([\w.-]{1,64})=([^\s&;#]+)/g;
/** Masking anything shorter would garble ordinary words. */
const MIN_LENGTH = 4;
/**
 * A secret that looks like an ordinary word, such as the password `backup`, is masked only in errors. Masking it
 * everywhere would garble normal results.
 */
const ORDINARY_WORD = /^(.{0,6}|[a-z]{0,11})$/i;

/** The values that must appear in nothing that leaves the adapter. */
export class Secrets {
  private spellings: string[] = [];
  private distinctive: string[] = [];

  constructor(values: (string | undefined)[] = []) {
    for (const value of values) this.add(value);
  }

  add(value: string | undefined): void {
    if (!value || value.length < MIN_LENGTH) return;
    const spellings = spellingsOf(value);
    this.spellings = longestFirst([...this.spellings, ...spellings]);
    if (!ORDINARY_WORD.test(value)) this.distinctive = longestFirst([...this.distinctive, ...spellings]);
  }

  /** Returns these secrets together with those in a request's arguments, because Pulse may quote a request back. */
  with(args: JsonObject | undefined): Secrets {
    const found = secretsIn(args);
    if (found.length === 0) return this;
    const all = Object.assign(new Secrets(), this);
    for (const value of found.slice(0, 100)) all.add(value);
    return all;
  }

  mask(text: string): string {
    return replaceAll(text, this.spellings);
  }

  /** Returns a copy of tool arguments that is safe to show to a user or to write to a log. */
  maskArguments(args: JsonObject): JsonObject {
    const all = this.with(args);
    return mapStrings(maskByName(args, false, SECRET_NAME), (text) => all.mask(maskInText(text))) as JsonObject;
  }

  /**
   * Parses what a server sent, and masks the secrets in its strings. Secrets that look like ordinary words are masked
   * only in an error.
   */
  parse(raw: string, isError = false): { text: string; value: unknown } {
    const present = (isError ? this.spellings : this.distinctive).filter((spelling) => raw.includes(spelling));
    const value = parseJson(raw);
    if (present.length === 0) return { text: raw, value };
    if (value === undefined) return { text: replaceAll(raw, present), value };
    const masked = mapStrings(value, (text, isKey) =>
      replaceAll(text, isError && !isKey ? this.spellings : this.distinctive),
    );
    return { text: stringifyJson(masked), value: masked };
  }
}

function longestFirst(spellings: string[]): string[] {
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

function replaceAll(text: string, spellings: string[]): string {
  return spellings.reduce((masked, spelling) => masked.replaceAll(spelling, MASK), text);
}

/**
 * The ways in which a secret may be written: as it is, escaped for a URL, and escaped for JSON by JavaScript, Go or
 * PHP.
 */
function spellingsOf(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1);
  const byGo = escaped.replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  return [secret, encodeURIComponent(secret.toWellFormed()), escaped, byGo, escaped.replaceAll("/", "\\/")];
}

function maskInText(text: string): string {
  return text
    .replace(PROXMOX_SECRET, MASK)
    .replace(USER_INFO, MASK)
    .replace(PARAMETER, (whole, name: string) => (SECRET_NAME.test(name) ? `${name}=${MASK}` : whole));
}

/**
 * Masks the values of fields whose names suggest a secret. The names are kept, so that a question can list them. A
 * boolean is never a secret.
 */
function maskByName(value: unknown, isSecret: boolean, names: RegExp): unknown {
  if (Array.isArray(value)) return value.map((item) => maskByName(item, isSecret, names));
  if (!isObject(value)) return isSecret && typeof value !== "boolean" ? MASK : value;
  const masked = ([key, item]: [string, unknown]): [string, unknown] => {
    const holdsSecret = isSecret || names.test(key);
    const isAddress = typeof item === "string" && ADDRESS_NAME.test(key) && !holdsSecret;
    return [
      key,
      isAddress
        ? item.replace(WHOLE_USER_INFO, `$<scheme>${MASK}`)
        : maskByName(item, holdsSecret, secretNamesUnder(key, names)),
    ];
  };
  return Object.fromEntries(Object.entries(value).map(masked));
}

function secretNamesUnder(key: string, names: RegExp): RegExp {
  return key === "document" ? SECRET_NAME_IN_DOCUMENT : names;
}

/**
 * Finds the secrets in arguments. Only an address is searched for `user:password@`, because in other text something
 * like `owner:alice@example.com` would be taken for a password and masked in Pulse's answer.
 */
function secretsIn(value: unknown, name = "", names = SECRET_NAME): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => secretsIn(item, name, names));
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, item]) => secretsIn(item, key, secretNamesUnder(key, names)));
  if (typeof value !== "string") return [];
  if (names.test(name)) return [value];
  const password = ADDRESS_NAME.test(name) ? WHOLE_USER_INFO.exec(value)?.groups?.password : undefined;
  const inQuery = [...value.matchAll(PARAMETER)].map(([, key = "", text]) =>
    SECRET_NAME.test(key) ? text : undefined,
  );
  return [password, ...inQuery, ...(value.match(PROXMOX_SECRET) ?? [])].filter((secret) => secret !== undefined);
}
