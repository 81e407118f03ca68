import { homedir } from "node:os";
import { PulseClient } from "../../pulse/client.ts";
import type { Connection } from "../../pulse/connection.ts";
import { fetchManifest } from "../../pulse/fetch-manifest.ts";
import { fetchTokenStatus, REJECTED_TOKEN } from "../../pulse/token-status.ts";
import { CLIENTS, type Client, type Machine } from "../../setup/clients.ts";
import { prepareEdit } from "../../setup/config-file.ts";
import { secretPaths, writeSecret } from "../../setup/secret-files.ts";
import { CliError, usageError } from "../cli-error.ts";
import { missingToken, readConnection, warnOfPlainHttp } from "../connection.ts";
import { readEnvironment } from "../environment.ts";
import { absolutePath } from "../files.ts";
import { pasted, pastedToken } from "../pasted.ts";
import type { Invocation } from "../program.ts";
import { print, stderrLog } from "../terminal.ts";
import { entryArguments, entryVariables } from "./entry.ts";
import { promptFor } from "./prompt.ts";

export async function setup({ operands: [name = ""], options }: Invocation, script: string): Promise<number> {
  const log = stderrLog();
  const client = findClient(name);
  if (options.readOnly && options.allowWrites)
    throw usageError("--read-only and --allow-writes contradict each other. Give one.");
  const machine: Machine = {
    platform: process.platform,
    home: homedir(),
    variable: (variable) => pasted(process.env[variable]),
  };
  const configPath = options.configFile ? absolutePath(options.configFile) : client.configPath(machine);
  const connection = await readConnection(options, log);
  const paths = secretPaths(machine, configPath);
  const variables = options.demo
    ? {}
    : entryVariables(
        options,
        connection,
        readEnvironment(options, () => {}),
      );
  const hasVariables = Object.keys(variables).length > 0;
  const args = entryArguments({
    ...options,
    readOnly: !options.allowWrites,
    baseUrl: options.demo || variables.PULSE_BASE_URL ? undefined : connection.baseUrl,
    tokenFile: options.demo ? undefined : paths.token,
    environmentFile: hasVariables ? paths.environment : undefined,
  });
  const command = [process.execPath, script, ...args];

  if (options.print) {
    await print(client.edit("", command).trimEnd());
    if (!options.demo)
      log(
        `Nothing was written. This entry needs ${hasVariables ? "the files that it names" : `the token in ${paths.token}`}.`,
      );
    return 0;
  }
  // The file is read first, so that one that cannot be parsed costs no token and leaves nothing behind.
  prepareEdit(configPath, (text) => client.edit(text, command));
  const token = connection.token ?? (await askForToken(connection));
  if (!token) throw missingToken(options);
  const scopes = await checkConnection({ ...connection, token, secrets: [...connection.secrets, token] });
  if (!options.demo) writeSecret(paths.token, `${token}\n`);
  if (hasVariables) writeSecret(paths.environment, `${JSON.stringify(variables, null, 2)}\n`);
  const { changed, backup } = prepareEdit(configPath, (text) => client.edit(text, command))();

  const lines = [
    `Connected to Pulse${scopes ? `; the token has ${scopes.join(", ")}` : ""}.`,
    !options.demo && `The token is in ${paths.token}`,
    changed ? `Wrote the entry "pulse" to ${configPath}` : `The entry "pulse" in ${configPath} is already up to date.`,
    backup && `The earlier file is kept as ${backup}`,
    !options.allowWrites && "The entry is read-only. To allow changes, run this again with --allow-writes.",
    `Restart ${client.title} to use it.`,
  ];
  await print(lines.filter(Boolean).join("\n"));
  return 0;
}

function findClient(name: string): Client {
  const client = CLIENTS.get(
    name
      .trim()
      .toLowerCase()
      .replace(/[\s_]+/g, "-")
      .replace("vs-code", "vscode"),
  );
  if (!client) throw usageError(`setup knows these clients: ${[...CLIENTS.keys()].join(", ")}.`);
  return client;
}

async function askForToken({ baseUrl }: Connection): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  warnOfPlainHttp(new URL(baseUrl), stderrLog());
  return pastedToken(await promptFor(`API token for ${baseUrl} (not shown): `, { hidden: true }), "The answer");
}

/** Gives the token's scopes, where Pulse tells them. */
async function checkConnection(connection: Connection): Promise<string[] | undefined> {
  const client = new PulseClient(connection);
  try {
    await fetchManifest(client);
    const { scopes, rejected } = await fetchTokenStatus(client, {}).catch(() => ({
      scopes: undefined,
      rejected: false,
    }));
    if (rejected) throw new Error(REJECTED_TOKEN);
    // The manifest needs no token, so without scopes only a real read proves this one.
    if (!scopes)
      await client
        .get("/api/agent/fleet-context")
        .catch((error) => error.code === "missing_scope" || Promise.reject(error));
    return scopes;
  } catch (error) {
    throw new CliError(`${(error as Error).message} Nothing was written.`);
  }
}
