import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { messageOf } from "../../base/failure.ts";
import type { Connection } from "../../pulse/http/connection.ts";
import { REJECTED_TOKEN } from "../../pulse/manifest/token-status.ts";
import { candidatesOf } from "../../runtime/catalogue.ts";
import { unknownToolsets } from "../../runtime/policy.ts";
import { toolsOf } from "../../tools/index.ts";
import { CliError, usageError } from "../cli-error.ts";
import { missingToken, readConnection, warnOfPlainHttp } from "../config/connection.ts";
import type { Options } from "../config/options.ts";
import { usesHttp } from "../config/options.ts";
import { pasted, pastedToken } from "../config/pasted.ts";
import { absolutePath, readSetting } from "../config/setting-files.ts";
import { writeAtomically } from "../files/write-atomically.ts";
import { insightsFor, settingsOf } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { RISKY_TOOLS, whoIsAsked } from "../setup/approval.ts";
import { checkAddress, checkToken } from "../setup/check-connection.ts";
import { entryName, putEntry } from "../setup/client-entry.ts";
import { findClient } from "../setup/clients/index.ts";
import { prepareEdit } from "../setup/config-file.ts";
import { entryWarnings } from "../setup/entry-warnings.ts";
import type { Machine } from "../setup/machine.ts";
import { nodePath } from "../setup/node-path.ts";
import { findRivals } from "../setup/rivals.ts";
import { secretPaths } from "../setup/secret-paths.ts";
import { print, stderrLog } from "../terminal.ts";
import { entryArguments, entryVariables } from "./entry.ts";
import { promptFor } from "./prompt.ts";

export async function setup({ operands: [typed = ""], options }: Invocation, script: string): Promise<number> {
  const log = stderrLog();
  const client = findClient(typed);
  const name = entryName(options.name);
  if (usesHttp(options))
    throw usageError(
      "setup writes an entry for stdio, so it takes none of the --http options. Leave them out, or see docs/http.md for an HTTP entry.",
    );
  if (options.readOnly && options.allowWrites)
    throw usageError("--read-only and --allow-writes contradict each other. Give one.");
  const machine: Machine = {
    platform: process.platform,
    home: homedir(),
    cwd: process.cwd(),
    variable: (variable) => pasted(process.env[variable]),
  };
  const configPath = options.configFile ? absolutePath(options.configFile) : client.configPath(machine);
  const connection = await readConnection(options, log);
  const paths = secretPaths(machine, configPath, name, connection.baseUrl);
  const variables = options.demo ? {} : entryVariables(options, connection);
  const hasVariables = Object.keys(variables).length > 0;
  const args = entryArguments({
    ...client.options,
    ...options,
    readOnly: !options.allowWrites,
    baseUrl: options.demo || variables.PULSE_BASE_URL ? undefined : connection.baseUrl,
    tokenFile: options.demo ? undefined : paths.token,
    environmentFile: hasVariables ? paths.environment : undefined,
  });
  const node = nodePath(script);
  // --confirm off is for an agent that runs with nobody there to approve.
  const approval = options.allowWrites && options.confirm !== "off" ? client.approval : undefined;
  const rulesPath = approval && (approval.path?.(configPath, machine) ?? configPath);
  const addRules = (text: string): string => approval?.edit(text, name, RISKY_TOOLS) ?? text;
  const addEntry = (text: string): string => putEntry(client, text, name, [node, script, ...args]);
  const edit = rulesPath === configPath ? (text: string): string => addRules(addEntry(text)) : addEntry;
  const rulesApart = rulesPath === configPath ? undefined : rulesPath;

  if (options.print) {
    await print(edit("").trimEnd());
    if (!options.demo)
      log(
        `Nothing was written. This entry needs ${hasVariables ? "the files that it names" : `the token in ${paths.token}`}.`,
      );
    if (rulesApart)
      log(
        `For ${client.title} to ask before a risky change, add to ${rulesApart}: ${JSON.stringify(JSON.parse(addRules("")))}`,
      );
    return 0;
  }
  // Try the edits first, so that a file that cannot be parsed fails before a token is asked for or anything is written.
  prepareEdit(configPath, edit);
  if (rulesApart) prepareEdit(rulesApart, addRules);
  const { token, scopes } = await verify(options, connection, paths.token).catch((error) => {
    throw new CliError(`${messageOf(error)} Nothing was written.`);
  });
  if (!options.demo) writeAtomically(paths.token, `${token}\n`);
  if (hasVariables) writeAtomically(paths.environment, `${JSON.stringify(variables, null, 2)}\n`);
  // The rules come first, so that a failure leaves no entry that can write without them.
  const rules = rulesApart ? prepareEdit(rulesApart, addRules)() : undefined;
  const { changed, backup } = prepareEdit(configPath, edit)();

  const rivals = findRivals(client, machine, configPath, name);
  const lines = [
    `Connected to Pulse${scopes ? `; the token has ${scopes.join(", ")}` : ""}.`,
    !options.demo && `The token is in ${paths.token}`,
    changed
      ? `Wrote the entry "${name}" to ${configPath}`
      : `The entry "${name}" in ${configPath} is already up to date.`,
    backup && `The earlier file, with any earlier arguments and variables of that entry, is kept as ${backup}`,
    rules?.backup && `The earlier settings are kept as ${rules.backup}`,
    rivals.length > 0 && `What follows holds only where ${client.title} uses this entry and no other; see the warning.`,
    ...(options.allowWrites
      ? whoIsAsked(client, options, rulesPath)
      : ["The entry is read-only. To allow changes, run this again with --allow-writes."]),
    `Restart ${client.title} to use it.`,
  ];
  await print(lines.filter(Boolean).join("\n"));
  for (const warning of entryWarnings(client, { configPath, name, node, rivals })) log(warning);
  return 0;
}

/** Checks everything that the entry will rely on, and returns a token that Pulse accepts. */
async function verify(
  options: Options,
  connection: Connection,
  storedAt: string,
): Promise<{ token: string; scopes: string[] | undefined }> {
  if (options.auditLog && !existsSync(dirname(absolutePath(options.auditLog))))
    throw new Error("The folder of --audit-log does not exist.");
  const manifest = await checkAddress(connection);
  const candidates = candidatesOf(toolsOf(manifest, await insightsFor(options)), manifest);
  const [typo] = unknownToolsets(candidates, settingsOf(options));
  if (typo) throw new Error(typo);
  const stored = (): string | undefined =>
    existsSync(storedAt) ? readSetting(storedAt, "the stored token").trim() : undefined;
  let refusal: Error = missingToken(options);
  const tokenSources = connection.token ? [() => connection.token] : [stored, () => askForToken(connection)];
  for (const source of tokenSources) {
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
