import type { Log } from "../../base/log.ts";
import { CliError } from "../cli-error.ts";
import { readEnvironment } from "./environment.ts";
import type { Options } from "./options.ts";
import { pastedToken } from "./pasted.ts";
import { readSecretSetting } from "./setting-files.ts";

const VARIABLE = "PULSE_MCP_HTTP_TOKEN";
const FLAG = "--http-token-file";
const MIN_LENGTH = 16;
const HOW = "Make one with: openssl rand -hex 32";

/** What a client must send as its bearer token. */
export function readSecret(options: Options, log: Log): string {
  const { httpTokenFile: file } = options;
  // Warnings about the environment file are dropped here, because reading the connection gives them.
  const text = file ? readSecretSetting(file, FLAG, log) : readEnvironment(options, () => {})(VARIABLE);
  const secret = pastedToken(text, file ? FLAG : VARIABLE);
  if (!secret) throw new CliError(`--http needs a secret for its clients, in ${VARIABLE} or ${FLAG}. ${HOW}`);
  if (secret.length < MIN_LENGTH)
    throw new CliError(`The secret for --http has under ${MIN_LENGTH} characters, and could be guessed. ${HOW}`);
  return secret;
}
