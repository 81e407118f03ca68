import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Clock } from "../../base/clock.ts";
import { PulseClient } from "../../pulse/http/client.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { findCapability, type Manifest } from "../../pulse/manifest/manifest.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { candidatesOf } from "../../runtime/catalogue.ts";
import { exclusionOf, unknownToolsets } from "../../runtime/policy.ts";
import { toolsOf } from "../../tools/index.ts";
import type { Options } from "../config/options.ts";
import { absolutePath } from "../config/setting-files.ts";
import { insightsFor, settingsOf } from "../open-runtime.ts";
import type { StoredConnection } from "../stored/connection-files.ts";
import { boxesFor, type MissingScope, missingScopes, NO_OWNER, needsOwner } from "../token-needs.ts";
import { checkAddress } from "./check-connection.ts";
import { type AcceptedToken, findToken } from "./find-token.ts";

const NEW_TOKEN =
  "in Pulse under Settings → API Access, and run setup again with it in PULSE_API_TOKEN or --token-file.";

/**
 * Checks everything that an entry with these options will rely on. It returns a token that Pulse accepts, and
 * warnings about what that token cannot do.
 */
export async function verify(
  options: Options,
  connection: Connection,
  storedAt: string,
  stored: StoredConnection[],
): Promise<AcceptedToken & { manifest: Manifest; warnings: string[] }> {
  if (options.auditLog && !existsSync(dirname(absolutePath(options.auditLog))))
    throw new Error("The folder of --audit-log does not exist.");
  const manifest = await checkAddress(connection);
  const settings = settingsOf(options);
  const candidates = candidatesOf(toolsOf(manifest, await insightsFor(options)), manifest);
  const [typo] = unknownToolsets(candidates, settings);
  if (typo) throw new Error(typo);

  const writes = candidates.filter((each) => each.tool.risk !== "read" && !exclusionOf(each, settings, undefined));
  const isTooWeak = (scopes: string[] | undefined): boolean =>
    writes.length > 0 && writes.every((each) => each.scopes.some((needed) => !allowsScope(scopes, needed)));
  const writers = writes.map(({ tool, scopes }) => ({ name: tool.name, scopes }));
  const writeBoxes = boxesFor(writers);
  const { token, scopes } = await findToken({ options, connection, storedAt, stored, isTooWeak, writeBoxes });

  const client = new PulseClient({ ...connection, token }, new Clock());
  const warnings = [
    readingWarning(manifest, scopes),
    scopes && writingWarning(missingScopes(scopes, writers), isTooWeak(scopes)),
    writes.length > 0 && (await needsOwner(client, manifest)) && NO_OWNER,
  ];
  return { token, scopes, manifest, warnings: warnings.filter((warning) => typeof warning === "string") };
}

/** The token of one of Pulse's own agents is accepted too, but it can read nothing. */
function readingWarning(manifest: Manifest, scopes: string[] | undefined): string | undefined {
  const needed = findCapability(manifest, "get_fleet_context")?.scope;
  if (allowsScope(scopes, needed)) return undefined;
  return `Warning: the token lacks the scope ${needed}, so the model cannot see the fleet. Create a token that has it ${NEW_TOKEN}`;
}

function writingWarning(missing: MissingScope[], allowsNone: boolean): string | undefined {
  if (missing.length === 0) return undefined;
  const effect = allowsNone ? "the token can change nothing" : "the token allows only some changes";
  const lacks = missing.map(({ scope, neededBy }) => `${scope} (for ${neededBy.join(", ")})`).join("; ");
  return `Warning: despite --allow-writes, ${effect}. It lacks these scopes: ${lacks}. Create a token with those that you want ${NEW_TOKEN}`;
}
