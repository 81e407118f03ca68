import { messageOf } from "../../base/failure.ts";
import { writeAtomically } from "../../base/files.ts";
import { CliError, FAILED, usageError } from "../cli-error.ts";
import { readConnection } from "../config/connection.ts";
import { type Options, usesHttp } from "../config/options.ts";
import { insightsFor } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { toolsToApprove, whoIsAsked } from "../setup/approval.ts";
import { gatherChoices } from "../setup/choices.ts";
import { DEFAULT_NAME, putEntry } from "../setup/client-entry.ts";
import { saveEdit, tryEdit } from "../setup/config-file.ts";
import { entryArguments, entryVariables } from "../setup/entry-arguments.ts";
import { entryWarnings, findRivals } from "../setup/entry-warnings.ts";
import { thisMachine } from "../setup/machine.ts";
import { nodePath } from "../setup/node-path.ts";
import { INSIGHT_FLAGS } from "../setup/questions.ts";
import { verify } from "../setup/verify.ts";
import { commandPrefix } from "../setup/wsl.ts";
import { readStoredConnections, secretPaths, storeConnection } from "../stored/connection-files.ts";
import { print, stderrLog } from "../terminal.ts";

const NO_INSIGHTS = `With this entry the model sees no alerts, metrics or backups. To show them, run this again with ${INSIGHT_FLAGS}.`;

export async function setup(invocation: Invocation, script: string): Promise<number> {
  const log = stderrLog();
  refuseContradictions(invocation.options);
  const name = invocation.options.name ?? DEFAULT_NAME;
  const machine = thisMachine();
  const { connections: stored } = readStoredConnections(machine);
  const { client, configPath, options } = await gatherChoices(invocation, name, machine, stored).catch(nothingWritten);
  const readOnly = !options.allowWrites;
  const connection = await readConnection(options, log);
  const paths = secretPaths(machine, configPath, name, connection.baseUrl);
  const variables = options.demo ? {} : entryVariables(options, connection);
  const hasVariables = Object.keys(variables).length > 0;
  const entryOptions = {
    ...client.options,
    ...options,
    readOnly,
    name: name === DEFAULT_NAME ? undefined : name,
    baseUrl: options.demo || variables.PULSE_BASE_URL ? undefined : connection.baseUrl,
    tokenFile: options.demo ? undefined : paths.token,
    environmentFile: hasVariables ? paths.environment : undefined,
  };
  const node = nodePath(script);
  // --confirm off is for an agent that runs with nobody there to approve.
  const approval = options.allowWrites && options.confirm !== "off" ? client.approval : undefined;
  const rulesPath = approval && (approval.path?.(configPath, machine) ?? configPath);
  const insights = await insightsFor(options);
  // The connected Pulse may add to these, once it has been reached.
  let askedTools = toolsToApprove(insights);
  const args = (): string[] => entryArguments({ ...entryOptions, ...(approval && { clientApproves: askedTools }) });
  const addRules = (text: string): string => approval?.edit(text, name, askedTools) ?? text;
  const addEntry = (text: string): string =>
    putEntry(client, text, name, [...commandPrefix(client, machine), node, script, ...args()]);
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
  tryEdit(configPath, edit);
  if (rulesApart) tryEdit(rulesApart, addRules);
  const verified = await verify({ ...options, readOnly }, connection, paths.token, stored).catch(nothingWritten);
  const { token, scopes, manifest } = verified;
  askedTools = toolsToApprove(insights, manifest);
  if (!options.demo) writeAtomically(paths.token, `${token}\n`);
  if (hasVariables) writeAtomically(paths.environment, `${JSON.stringify(variables, null, 2)}\n`);
  // The rules come first, so that a failure leaves no entry that can write without them.
  const rules = rulesApart ? await saveEdit(rulesApart, addRules) : undefined;
  const { changed, backup } = await saveEdit(configPath, edit);
  if (!options.demo)
    storeConnection(machine, {
      client: client.id,
      name,
      configFile: configPath,
      address: connection.baseUrl,
      arguments: args(),
    });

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
      ? whoIsAsked(client, options, rulesPath, askedTools)
      : ["The entry is read-only. To allow changes, run this again with --allow-writes."]),
    !options.insights && NO_INSIGHTS,
    !options.demo &&
      "The commands doctor, report, accept, call and watch can now use this connection, with no token or address.",
  ];
  await print(lines.filter(Boolean).join("\n"));
  for (const warning of [...verified.warnings, ...entryWarnings(client, { configPath, name, node, rivals })])
    log(warning);
  await print(`Restart ${client.title} to use it. Then try asking: "${firstQuestion(options)}"`);
  return 0;
}

function refuseContradictions(options: Invocation["options"]): void {
  if (usesHttp(options))
    throw usageError(
      "setup writes an entry for stdio, so it takes none of the --http options. Leave them out, or see docs/integrating.md for an HTTP entry.",
    );
  if (options.readOnly && options.allowWrites)
    throw usageError("--read-only and --allow-writes contradict each other. Give one.");
}

function nothingWritten(error: unknown): never {
  throw new CliError(`${messageOf(error)} Nothing was written.`, error instanceof CliError ? error.exitCode : FAILED);
}

/** Without the insight tools the model sees no alerts, so it must not be asked whether all is well. */
function firstQuestion({ insights }: Options): string {
  return insights ? "What needs my attention in Pulse?" : "Which machines does Pulse monitor?";
}
