import { CliError, usageError } from "../cli-error.ts";

/** `${user_config.token}`, `{env:X}`, `$X` or `%X%`, as a client leaves a variable that it did not expand. */
const UNEXPANDED = /^(\$\{[^}]*\}|\{(env|file):[^}]*\}|\$[A-Z_][A-Z\d_]*|%[A-Z_][A-Z\d_]*%)$/;
/**
 * The start of a line that sets a secret, in a shell, an `.env` file, cmd or PowerShell. The name must be like
 * `PULSE_API_TOKEN` or `MCP_SECRET`, because a secret in base64 may itself look like a name and an equals sign.
 */
const ASSIGNMENT = /^(export\s+|set\s+|\$env:)?\w+_(TOKEN|SECRET)\s*=/i;

/**
 * Removes the spaces and quotes that come with pasting. An empty value or an unexpanded placeholder counts as unset.
 */
export function pasted(text: string | undefined): string | undefined {
  const value = text
    ?.trim()
    .replace(/^["'`\u201c\u2018](.*)["'`\u201d\u2019]$/s, "$1")
    .trim();
  return value && !UNEXPANDED.test(value) ? value : undefined;
}

/** Whether a client failed to fill in a variable. Claude Desktop leaves `${user_config.x}` for a field that is blank. */
export function isUnexpanded(text: string): boolean {
  return UNEXPANDED.test(text.trim()) && !text.includes("{user_config.");
}

/** Reads a token, also from a pasted header or assignment. `source` says where it came from, for the error message. */
export function pastedToken(text: string | undefined, source: string): string | undefined {
  const withoutVariable = pasted(text)?.replace(ASSIGNMENT, "");
  const withoutHeader = pasted(withoutVariable)?.replace(/^((authorization|x-api-token):\s*)?(bearer\s+)?/i, "");
  const token = pasted(withoutHeader);
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    throw new CliError(
      `${source} holds more than a token: it has spaces, line breaks or other characters. Give the token alone, as UTF-8.`,
    );
  }
  return token;
}

export interface Address {
  baseUrl: string;
  /** From `user:password@`. */
  credentials: { user: string; password: string } | undefined;
}

/** Reads Pulse's address as people paste it. `expectTls` says that a TLS option was given. */
export function pastedAddress(text: string, expectTls: boolean): Address {
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const url = parseUrl(hasScheme ? text : `http://${text}`);
  // A raw "/", "?" or "#" in a password ends the host early, and the rest would go out as a path.
  if (/^[^/?#@:]*:[^/?#@]*[/?#].*@/.test(text.replace(/^[a-z]+:\/\//i, ""))) {
    throw usageError("The password in --base-url must be percent-encoded: %2F for /, %3F for ? and %23 for #.");
  }
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw usageError("--base-url is not an http or https address. Give Pulse's host and port, as in the browser.");
  }
  // Without a scheme, an address with a port other than 443 or 8443 is probably Pulse itself, which speaks plain HTTP,
  // and so is a local one. Any other is probably a reverse proxy, which speaks HTTPS.
  const hasPlainPort = /^[^/]*:(?!8?443\b)\d+(\/|$)/.test(text);
  const isLocal = /^(localhost|127\.)/i.test(text);
  const guessesHttps = !hasScheme && (expectTls || !(hasPlainPort || isLocal));
  const { origin } = guessesHttps ? (parseUrl(`https://${text}`) ?? url) : url;
  const path = url.pathname.replace(/\/+/g, "/").replace(/\/$/, "");
  const page = /^(.*?)\/(settings|login)(\/|$)/.exec(path);
  if (page) throw usageError(`--base-url is the address of a page in Pulse. Use --base-url ${origin}${page[1]}`);
  return {
    baseUrl: origin + path.replace(/\/api(\/agent(\/capabilities)?)?$/, ""),
    credentials:
      url.username || url.password ? { user: unescaped(url.username), password: unescaped(url.password) } : undefined,
  };
}

export function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** Decodes percent escapes. A `%` that starts no escape is kept, as in a password that was pasted unencoded. */
export function unescaped(text: string): string {
  return new URLSearchParams(`v=${text.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("v") ?? text;
}
