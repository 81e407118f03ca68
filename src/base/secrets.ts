import { isObject } from "./json.ts";

const MASK = "[redacted]";
const SECRET_NAME = /passw|passphrase|secret|token(?!_?(name|id))|credential|authoriz|cookie|key$/i;
const URL_CREDENTIALS = /(?<=\/\/)[^/\s]*@/g;
/** Masking anything shorter would garble ordinary words. */
const MIN_SECRET_LENGTH = 4;

export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap(spellings)
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** As it is, inside a JSON string, and inside one that Go wrote. */
function spellings(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1);
  return [secret, escaped, escaped.replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`)];
}

/** A copy of tool arguments without passwords, tokens and the like, at any depth. */
export function maskSecrets(value: unknown): unknown {
  if (typeof value === "string") return value.replace(URL_CREDENTIALS, `${MASK}@`);
  if (Array.isArray(value)) return value.map(maskSecrets);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, SECRET_NAME.test(key) ? MASK : maskSecrets(item)]),
  );
}

/** The passwords, tokens and the like in tool arguments. */
export function secretsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    typeof item === "string" && SECRET_NAME.test(key) ? [item] : secretsIn(item),
  );
}
