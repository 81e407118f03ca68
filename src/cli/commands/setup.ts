import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { messageOf } from "../../base/failure.ts";
import { parseJson } from "../../base/json.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { REJECTED_TOKEN } from "../../pulse/manifest/token-status.ts";
import { unknownToolsets } from "../../tools/policy.ts";
import { CliError, usageError } from "../cli-error.ts";
import { missingToken, readConnection, warnOfPlainHttp } from "../connection.ts";
import { readEnvironment } from "../environment.ts";
import { absolutePath, readSetting } from "../files.ts";
import type { Options } from "../options.ts";
import { pasted, pastedToken } from "../pasted.ts";
import type { Invocation } from "../program.ts";
import { checkAddress, checkToken } from "../setup/check-connection.ts";
import { CLIENTS, type Client, type Machine } from "../setup/clients.ts";
import { prepareEdit } from "../setup/config-file.ts";
import { nodePath } from "../setup/node-path.ts";
import { secretPaths } from "../setup/secret-paths.ts";
import { print, stderrLog } from "../terminal.ts";
import { writeAtomically } from "../write-atomically.ts";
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
  const paths = secretPaths(machine, configPath, connection.baseUrl);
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
  const addEntry = (text: string): string => client.edit(text, [nodePath(script), script, ...args]);

  if (options.print) {
    await print(addEntry("").trimEnd());
    if (!options.demo)
      log(
        `Nothing was written. This entry needs ${hasVariables ? "the files that it names" : `the token in ${paths.token}`}.`,
      );
    return 0;
  }
  // A trial first, so that a file that cannot be parsed costs no token and leaves nothing behind.
  prepareEdit(configPath, addEntry);
  const { token, scopes } = await verify(options, connection, paths.token).catch((error) => {
    throw new CliError(`${messageOf(error)} Nothing was written.`);
  });
  if (!options.demo) writeAtomically(paths.token, `${token}\n`);
  if (hasVariables) writeAtomically(paths.environment, `${JSON.stringify(variables, null, 2)}\n`);
  const { changed, backup } = prepareEdit(configPath, addEntry)();
  if (client.strictJson && parseJson(readFileSync(configPath, "utf8")) === undefined) {
    log(
      `Warning: ${configPath} has comments or trailing commas. They were kept, but ${client.title} may not read them.`,
    );
  }

  const lines = [
    `Connected to Pulse${scopes ? `; the token has ${scopes.join(", ")}` : ""}.`,
    !options.demo && `The token is in ${paths.token}`,
    changed ? `Wrote the entry "pulse" to ${configPath}` : `The entry "pulse" in ${configPath} is already up to date.`,
    backup && `The earlier file, with any earlier arguments and variables of that entry, is kept as ${backup}`,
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

/** Checks all that the entry will rely on, and gives a token that Pulse accepts. */
async function verify(
  options: Options,
  connection: Connection,
  storedAt: string,
): Promise<{ token: string; scopes: string[] | undefined }> {
  if (options.auditLog && !existsSync(dirname(absolutePath(options.auditLog))))
    throw new Error("The folder of --audit-log does not exist.");
  const [typo] = unknownToolsets(await checkAddress(connection), options.toolsets);
  if (typo) throw new Error(typo);
  const stored = (): string | undefined =>
    existsSync(storedAt) ? readSetting(storedAt, "the stored token").trim() : undefined;
  let refusal: Error = missingToken(options);
  for (const source of connection.token ? [() => connection.token] : [stored, () => askForToken(connection)]) {
    const token = await source();
    if (!token) continue;
    const { scopes, rejected } = await checkToken(connection, token);
    if (!rejected) return { token, scopes };
    refusal = new Error(REJECTED_TOKEN);
  }
  throw refusal;
}

async function askForToken({ baseUrl }: Connection): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  warnOfPlainHttp(new URL(baseUrl), stderrLog());
  return pastedToken(await promptFor(`API token for ${baseUrl} (not shown): `, { hidden: true }), "The answer");
}
