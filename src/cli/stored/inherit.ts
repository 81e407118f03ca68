import type { Options } from "../config/options.ts";
import { pastedAddress } from "../config/pasted.ts";
import { readSetting } from "../config/setting-files.ts";
import { DEFAULT_NAME } from "../setup/client-entry.ts";
import { entryArguments } from "../setup/entry-arguments.ts";
import { damagedConnection, type StoredConnection } from "./connection-files.ts";

/** The options that decide who gets to see the stored secrets. A command can neither change nor add one. */
const FIXED = ["caFile", "tlsFingerprint", "clientCert", "clientKey", "headerEnv", "environmentFile"] as const;
/** A command may add one of these guards, but cannot change one that is stored. */
const GUARDS = ["readOnly", "org", "auditLog", "confirm"] as const;
/** A command's own flag replaces one of these. */
const PREFERENCES = ["insights", "toolsets", "timeout", "streamIdleTimeout"] as const;

/**
 * The options that a command takes over from an entry. The others, such as `--max-result-bytes`, `--reveal-addresses`
 * and `--confirm off`, were chosen for one client's model, and not for a person or a mail.
 */
function inheritedFrom({ options }: StoredConnection): Options {
  const { confirm, ...others } = options;
  const source: Options = confirm === "require" ? options : others;
  const keys = [...FIXED, ...GUARDS, ...PREFERENCES].filter((key) => source[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, source[key]]));
}

/** The options of a command that uses `stored`. `address` is the one that the user gave for it, if any. */
export function inherit(stored: StoredConnection, given: Options, address: string | undefined): Options {
  // The stored address may have a password. It gives way only to another password.
  const hasPassword = address !== undefined && pastedAddress(address, false).credentials !== undefined;
  return {
    ...inheritedFrom(stored),
    name: stored.name === DEFAULT_NAME ? undefined : stored.name,
    ...given,
    baseUrl: hasPassword ? address : stored.options.baseUrl,
    tokenFile: stored.options.tokenFile,
    storedAddress: stored.address,
  };
}

/** The flags in `given` that would change how `stored` connects, or replace one of its guards. */
export function conflicts(stored: StoredConnection, given: Options): string[] {
  const inherited = inheritedFrom(stored);
  return [...FIXED, ...GUARDS.filter((key) => inherited[key] !== undefined)].flatMap((key) => {
    const [wanted = [], kept = []] = [given, inherited].map((options) => entryArguments({ [key]: options[key] }));
    return wanted.join("\n") === kept.join("\n") ? [] : wanted.slice(0, 1);
  });
}

/** Two connections are identical if this is the same for both. It holds their secrets, so it is never shown. */
export function identityOf(stored: StoredConnection): string {
  const { environmentFile, ...options } = inheritedFrom(stored);
  try {
    const secrets = [stored.options.tokenFile, environmentFile].map((path) => path && readSetting(path, path).trim());
    return JSON.stringify([stored.address, entryArguments(options), secrets]);
  } catch {
    throw damagedConnection(stored.path);
  }
}

/** The address, and the flags that a command inherits. Of their values, only the organisation is shown. */
export function summaryOf(stored: StoredConnection): string {
  const { environmentFile: _, ...options } = inheritedFrom(stored);
  const flags = Object.entries(options).map(([key, value]) =>
    key === "org" ? `--org ${value}` : entryArguments({ [key]: value })[0],
  );
  return flags.length > 0 ? `${stored.address}, with ${flags.join(", ")}` : stored.address;
}
