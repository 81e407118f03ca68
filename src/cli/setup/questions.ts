import { messageOf } from "../../base/failure.ts";
import { CliError } from "../cli-error.ts";
import { promptFor } from "../commands/prompt.ts";
import { readConnection } from "../config/connection.ts";
import { DEFAULT_BASE_URL, type Options } from "../config/options.ts";
import { pasted } from "../config/pasted.ts";
import { say, stderrLog } from "../terminal.ts";
import { checkAddress } from "./check-connection.ts";
import { CLIENTS, findClient, type KnownClient } from "./clients/index.ts";

const MAX_TRIES = 3;
export const INSIGHT_FLAGS = "--insights --toolsets daily";
export const INSIGHT_OPTIONS: Options = { insights: true, toolsets: ["daily"] };

/** Whether a person can both see a question and answer it. */
export function isInteractive(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/**
 * Asks until `read` accepts the answer, which is `undefined` if it was empty. `read` refuses one by throwing an error
 * that says why. Ctrl-C and Ctrl-D end the setup.
 */
export async function ask<Answer>(
  question: string,
  read: (typed: string | undefined) => Answer | Promise<Answer>,
  { hidden = false }: { hidden?: boolean } = {},
): Promise<Answer> {
  for (let tries = 1; ; tries++) {
    const typed = await promptFor(question, { hidden });
    if (typed === undefined) throw new CliError("Setup was cancelled.");
    try {
      return await read(pasted(typed));
    } catch (error) {
      if (tries === MAX_TRIES) throw error;
      stderrLog()(messageOf(error));
    }
  }
}

export function askYesOrNo(question: string): Promise<boolean> {
  return ask(`${question} [Y/n] `, (typed = "yes") => {
    if (!/^(y|yes|n|no)$/i.test(typed)) throw new CliError("Answer y or n.");
    return /^y/i.test(typed);
  });
}

export function askForClient(): Promise<KnownClient> {
  say("Which MCP client do you use?", ...CLIENTS.map(({ title }, index) => `  ${index + 1}. ${title}`));
  return ask("Its number or name: ", (typed = "") => CLIENTS[Number.parseInt(typed, 10) - 1] ?? findClient(typed));
}

/** Asks for an address at which Pulse answers. An empty answer takes `suggestion`. */
export function askForAddress(options: Options, suggestion: string = DEFAULT_BASE_URL): Promise<string> {
  say("Where is Pulse? Give the address that you open in a browser, with its port if it has one.");
  return ask(`Address [${suggestion}]: `, async (baseUrl = suggestion) => {
    // Warnings are dropped here, because they are given when the connection is read for the entry.
    await checkAddress(await readConnection({ ...options, baseUrl }, () => {}));
    return baseUrl;
  });
}

export function askAboutInsights(): Promise<boolean> {
  say(
    `${INSIGHT_FLAGS} shows the model, and so its provider, your alerts, metrics, backups and storage, through a short list of tools.`,
  );
  return askYesOrNo("Turn that on?");
}
