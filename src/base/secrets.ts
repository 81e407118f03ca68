import { isObject, type JsonObject, mapStrings, parseJson, stringifyJson } from "./json.ts";

const MASK = "[redacted]";
const SECRET_NAME = /passw|passphrase|secret|token(?!_?(name|id))|credential|authoriz|cookie|key$/i;
/** What comes before the host of an address, and `user:password@` where there is no scheme. */
const USER_INFO = /(?<=\/\/)[^/\s]*(?=@)|(?<![^\s/])[^\s/:]*:(?!\/\/)[^\s]{1,256}(?=@)/g;
const PARAMETER = /(?<=[?&;#])([\w.-]{1,64})=([^\s&;#]+)/g;
/** Masking anything shorter would garble ordinary words. */
const MIN_LENGTH = 4;
/** A header's value may be `true` or `production`, and a password `admin`: an honest answer can hold those too. */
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

  /** These, and those in a request's arguments, which Pulse may quote back. */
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

  /** A copy of tool arguments that is fit to show or to keep. */
  maskArguments(args: JsonObject): JsonObject {
    const all = this.with(args);
    return mapStrings(maskByName(args), (text) => all.mask(maskInAddress(text))) as JsonObject;
  }

  /** Parses what a server sent, with the secrets in its strings masked. In a good answer, ordinary words stay. */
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

/** As it is, in a URL, inside a JSON string, and inside one that Go wrote. */
function spellingsOf(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1);
  const byGo = escaped.replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  return [secret, encodeURIComponent(secret.toWellFormed()), escaped, byGo];
}

function maskInAddress(text: string): string {
  return text
    .replace(USER_INFO, MASK)
    .replace(PARAMETER, (whole, name: string) => (SECRET_NAME.test(name) ? `${name}=${MASK}` : whole));
}

function maskByName(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(maskByName);
  if (!isObject(value)) return value;
  const hidden = (key: string, item: unknown): boolean => SECRET_NAME.test(key) && typeof item !== "boolean";
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, hidden(key, item) ? MASK : maskByName(item)]),
  );
}

function secretsIn(value: unknown, name = ""): string[] {
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, item]) => secretsIn(item, key));
  if (typeof value !== "string") return [];
  if (SECRET_NAME.test(name)) return [value];
  const passwords = (value.match(USER_INFO) ?? []).map((info) => /:(.*)/.exec(info)?.[1] ?? "");
  return [
    ...passwords,
    ...[...value.matchAll(PARAMETER)].flatMap(([, key, text]) => (SECRET_NAME.test(key ?? "") ? (text ?? []) : [])),
  ];
}
