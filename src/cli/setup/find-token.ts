import { existsSync } from "node:fs";
import type { Connection } from "../../pulse/http/connection.ts";
import { REJECTED_TOKEN } from "../../pulse/manifest/token-status.ts";
import { CliError } from "../cli-error.ts";
import { missingToken, warnOfPlainHttp } from "../config/connection.ts";
import type { Options } from "../config/options.ts";
import { pastedToken } from "../config/pasted.ts";
import { readSetting } from "../config/setting-files.ts";
import { labelOf, type StoredConnection } from "../stored/connection-files.ts";
import { say, stderrLog } from "../terminal.ts";
import { checkToken } from "./check-connection.ts";
import { ask, askYesOrNo, isInteractive } from "./questions.ts";

export interface AcceptedToken {
  token: string;
  /** `undefined` where Pulse does not say. */
  scopes: string[] | undefined;
}

interface TokenSearch {
  options: Options;
  connection: Connection;
  /** The file in which an earlier run stored this entry's token for this address. */
  storedAt: string;
  /** The connections of all entries. Pulse shows a token only once, so a second client is offered the first one's. */
  stored: StoredConnection[];
  /** Whether a token with these scopes can do none of the writes that the entry is meant to allow. */
  isTooWeak(scopes: string[] | undefined): boolean;
  /** What to tick in Pulse for those writes. */
  writeBoxes: string[];
}

/** Finds a token that Pulse accepts: the one that was given, or else one that is stored, or else one that is typed. */
export async function findToken(search: TokenSearch): Promise<AcceptedToken> {
  const { options, connection, storedAt, isTooWeak, writeBoxes } = search;
  if (connection.token) return mustAccept(connection, connection.token);

  const hasOwn = existsSync(storedAt);
  const path = hasOwn ? storedAt : await offerAnotherEntrysToken(search);
  const kept = path ? await accept(connection, readSetting(path, "the stored token").trim()) : undefined;
  if (kept && !(isInteractive() && isTooWeak(kept.scopes))) return kept;
  if (!process.stdin.isTTY) throw hasOwn ? new CliError(REJECTED_TOKEN) : missingToken(options);

  if (kept) say("The stored token cannot change anything. Give one that can, or press Enter to keep it.");
  else if (path) say("Pulse no longer accepts the stored token.");
  say('Create a token in Pulse under Settings → API Access. To read the fleet, it needs "Monitoring & alerts (read)".');
  if (writeBoxes.length > 0) say("For changes, also tick those that you want:", ...writeBoxes.map((box) => `  ${box}`));
  warnOfPlainHttp(new URL(connection.baseUrl), stderrLog());
  const read = async (typed: string | undefined): Promise<AcceptedToken> => {
    const token = pastedToken(typed, "The answer");
    if (token) return mustAccept(connection, token);
    if (kept) return kept;
    throw missingToken(options);
  };
  return ask(`API token for ${connection.baseUrl} (not shown): `, read, { hidden: true });
}

async function offerAnotherEntrysToken({ connection, stored }: TokenSearch): Promise<string | undefined> {
  const other = stored.find(({ address, options }) => address === connection.baseUrl && existsSync(options.tokenFile));
  if (!other || !isInteractive()) return undefined;
  const agreed = await askYesOrNo(`Use the token that is stored for ${labelOf(other)} at this address?`);
  return agreed ? other.options.tokenFile : undefined;
}

async function accept(connection: Connection, token: string): Promise<AcceptedToken | undefined> {
  if (!token) return undefined;
  const { scopes, rejected } = await checkToken(connection, token);
  return rejected ? undefined : { token, scopes };
}

async function mustAccept(connection: Connection, token: string): Promise<AcceptedToken> {
  const accepted = await accept(connection, token);
  if (!accepted) throw new CliError(REJECTED_TOKEN);
  return accepted;
}
