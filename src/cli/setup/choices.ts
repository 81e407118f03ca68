import { usageError } from "../cli-error.ts";
import { givenAddress } from "../config/connection.ts";
import { readEnvironment } from "../config/environment.ts";
import { absolutePath } from "../config/setting-files.ts";
import type { Invocation } from "../program.ts";
import type { StoredConnection } from "../stored/connection-files.ts";
import { CLIENT_NAMES, findClient, type KnownClient } from "./clients/index.ts";
import type { Machine } from "./machine.ts";
import { askAboutInsights, askForAddress, askForClient, INSIGHT_OPTIONS, isInteractive } from "./questions.ts";
import { connectionPath } from "./secret-paths.ts";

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
  const configPath = given.configFile ? absolutePath(given.configFile) : client.configPath(machine);
  const options = { ...given };
  if (!isInteractive() || options.print) return { client, configPath, options };

  // Warnings about the environment file are dropped here, because reading the connection gives them.
  const environment = readEnvironment(options, () => {});
  if (!options.demo && !givenAddress(options, environment)) {
    const own = stored.find(({ path }) => path === connectionPath(machine, configPath, name));
    options.baseUrl = await askForAddress(options, (own ?? stored[0])?.address);
  }
  if (!options.insights && !options.toolsets && (await askAboutInsights())) Object.assign(options, INSIGHT_OPTIONS);
  return { client, configPath, options };
}
