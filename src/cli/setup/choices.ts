import { asTexts, type JsonObject } from "../../base/json.ts";
import { usageError } from "../cli-error.ts";
import { givenAddress } from "../config/connection.ts";
import { readEnvironment } from "../config/environment.ts";
import type { Options } from "../config/options.ts";
import { pasted } from "../config/pasted.ts";
import { absolutePath } from "../config/setting-files.ts";
import type { Invocation } from "../program.ts";
import { connectionPath, type StoredConnection } from "../stored/connection-files.ts";
import { stderrLog } from "../terminal.ts";
import { findEntry } from "./client-entry.ts";
import { CLIENT_NAMES, findClient, type KnownClient } from "./clients/index.ts";
import { readConfig } from "./config-file.ts";
import { entryArguments } from "./entry-arguments.ts";
import type { Machine } from "./machine.ts";
import { askAboutInsights, askForAddress, askForClient, INSIGHT_OPTIONS, isInteractive } from "./questions.ts";
import { refuseLinuxFile } from "./wsl.ts";

export interface Choices {
  client: KnownClient;
  configPath: string;
  options: Invocation["options"];
}

/** Takes the user's choices from the command line. On a terminal, it asks for those that are missing. */
export async function gatherChoices(
  { operands: [typed], options: given }: Invocation,
  name: string,
  machine: Machine,
  stored: StoredConnection[],
): Promise<Choices> {
  if (typed === undefined && !isInteractive())
    throw usageError(`Name the client, as in: pulse-mcp setup CLIENT --base-url URL. The clients are ${CLIENT_NAMES}.`);
  const client = typed === undefined ? await askForClient() : findClient(typed);
  if (!given.configFile && !given.print) refuseLinuxFile(client, machine);
  const configPath = given.configFile ? absolutePath(given.configFile) : client.configPath(machine);
  const kept = guardsToKeep(findEntry(client, readConfig(configPath, client.format === "toml").config, name), given);
  if (Object.keys(kept).length > 0)
    stderrLog()(
      `Keeping ${entryArguments(kept).join(" ")} from the present entry. To drop one, delete it in ${configPath}`,
    );
  const options = { ...kept, ...given };
  if (!isInteractive() || options.print) return { client, configPath, options };

  const environment = readEnvironment(options);
  if (!options.demo && !givenAddress(options, environment)) {
    const own = stored.find(({ path }) => path === connectionPath(machine, configPath, name));
    options.baseUrl = await askForAddress(options, (own ?? stored[0])?.address);
  }
  if (!options.insights && !options.toolsets && (await askAboutInsights())) Object.assign(options, INSIGHT_OPTIONS);
  return { client, configPath, options };
}

/**
 * An entry is written anew each time, and people run setup again for a new token or a new Node. The guards that they
 * chose earlier must not be lost then, because nothing would show that they were.
 */
function guardsToKeep({ command, args }: JsonObject, given: Options): Options {
  const words = asTexts([command, args].flat()).flatMap((word) =>
    word.startsWith("-") ? word.split(/=(.*)/s, 2) : word,
  );
  const valueOfFlag = (flag: string): string | undefined =>
    pasted(words.findLast((_, index) => [`--${flag}`, `-${flag}`].includes(words[index - 1] ?? "")));
  const earlier = {
    org: valueOfFlag("org"),
    auditLog: valueOfFlag("audit-log"),
    confirm: valueOfFlag("confirm") === "require" ? "require" : undefined,
  };
  return Object.fromEntries(Object.entries(earlier).filter(([key, value]) => value && !(key in given)));
}
