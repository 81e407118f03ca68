import { visit } from "jsonc-parser";
import { asText, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { CliError } from "../cli-error.ts";
import type { Options } from "./options.ts";
import { pasted } from "./pasted.ts";
import { readSecretSetting } from "./setting-files.ts";

/** Returns a variable's value, or `undefined` if it is unset, empty, or a placeholder such as `$TOKEN`. */
export type Environment = (name: string) => string | undefined;

/**
 * Reads the process's variables. A variable in `--environment-file` takes precedence. A stored connection has only
 * the variables in its file, so that no address, proxy or certificate in the shell can divert its secrets.
 * Only the reading of the connection gives a `log`, so that each warning comes once.
 */
export function readEnvironment({ environmentFile, storedAddress }: Options, log: Log = () => {}): Environment {
  const stored = environmentFile ? parseVariables(readSecretSetting(environmentFile, "--environment-file", log)) : {};
  const inherited = storedAddress ? {} : process.env;
  return (name) => pasted(asText(stored[name]) ?? inherited[name]);
}

/** Errors give the number of a line but never quote it, because it may hold a secret. */
function parseVariables(text: string): JsonObject {
  const refuse = (line: number, fault: string): never => {
    throw new CliError(`Line ${line + 1} of --environment-file ${fault}.`);
  };
  const shape = 'The file must hold one JSON object, such as {"NAME":"value"}, and nothing else';
  const comment = "has a comment, which JSON does not allow. Remove it";
  if (!text.trim()) throw new CliError(`--environment-file is empty. ${shape}.`);
  visit(text, {
    onComment: (_offset, _length, line) => refuse(line, comment),
    onError(_code, offset, _length, line) {
      if (text[offset] === "#") refuse(line, comment);
      if (text[offset] === "}" && text.slice(0, offset).trimEnd().endsWith(","))
        refuse(line, "ends the object after a comma, which JSON does not allow. Remove the last comma");
      refuse(line, `is not JSON. ${shape}`);
    },
    onArrayBegin: (_offset, _length, line) => refuse(line, `holds a list. ${shape}`),
    onObjectBegin(_offset, _length, line, _column, path) {
      if (path().length > 0) refuse(line, `holds an object inside another. ${shape}`);
    },
    onLiteralValue(value, _offset, _length, line) {
      if (typeof value !== "string" && value !== null)
        refuse(line, `holds a ${typeof value}, and a variable is text. Put it in double quotes`);
    },
  });
  const variables = parseJson(text);
  return isObject(variables) ? variables : refuse(0, `is no object. ${shape}`);
}
