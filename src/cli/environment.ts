import { asText, isObject, parseJson } from "../base/json.ts";
import type { Log } from "../base/log.ts";
import { CliError } from "./cli-error.ts";
import { readSecretSetting } from "./files.ts";
import type { Options } from "./options.ts";
import { pasted } from "./pasted.ts";

/** Gives a variable's value, or `undefined` if it is unset, empty or unexpanded. */
export type Environment = (name: string) => string | undefined;

/** The process's variables, under those of `--environment-file`. */
export function readEnvironment({ environmentFile }: Options, log: Log): Environment {
  const stored = environmentFile ? parseJson(readSecretSetting(environmentFile, "--environment-file", log)) : {};
  if (!isObject(stored)) throw new CliError('--environment-file must hold one JSON object, such as {"NAME":"value"}.');
  return (name) => pasted(asText(stored[name]) ?? process.env[name]);
}
