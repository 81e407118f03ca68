import { delimiter } from "node:path";
import type { Connection } from "../../pulse/http/connection.ts";
import { proxyFor } from "../../pulse/http/proxy.ts";
import { givenAddress } from "../config/connection.ts";
import { readEnvironment } from "../config/environment.ts";
import { OPTIONS, type Options } from "../config/options.ts";
import { parseUrl } from "../config/pasted.ts";
import { absolutePath } from "../config/setting-files.ts";
import { TLS_VARIABLES } from "../config/tls-settings.ts";

/** The arguments of a client entry: every option that was given, with absolute paths. */
export function entryArguments(options: Options): string[] {
  return OPTIONS.flatMap(({ flags }) => {
    const [flag = "", placeholder] = flags.split(" ");
    const key = flag.slice(2).replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()) as keyof Options;
    const value = options[key];
    if (value === undefined || value === false || key === "tokenEnv") return [];
    if (value === true) return [flag];
    const values = key === "headerEnv" ? (value as string[]) : [String(value)];
    return values.flatMap((text) => [flag, placeholder === "<file>" ? absolutePath(text) : text]);
  });
}

/**
 * The variables that the connection was checked with. A desktop client does not pass variables on, and they may hold
 * secrets, so they are saved in an owner-only file and not in the entry.
 */
export function entryVariables(options: Options, connection: Connection): Record<string, string> {
  const environment = readEnvironment(options);
  const url = new URL(connection.baseUrl);
  const secure = url.protocol === "https:";
  const address = givenAddress(options, environment) ?? "";
  const { username, password } = parseUrl(address.includes("://") ? address : `http://${address}`) ?? url;
  const variables: Record<string, string | undefined> = {};
  if (username || password)
    variables.PULSE_BASE_URL = connection.baseUrl.replace("://", () => `://${username}:${password}@`);
  variables[secure ? "HTTPS_PROXY" : "HTTP_PROXY"] = proxyFor(url, connection.proxy);
  for (const name of secure ? TLS_VARIABLES : [])
    variables[name] = environment(name)?.split(delimiter).map(absolutePath).join(delimiter);
  for (const pair of options.headerEnv ?? []) {
    const name = pair.slice(pair.indexOf("=") + 1);
    variables[name] = environment(name);
  }
  const isSet = (variable: [string, string | undefined]): variable is [string, string] => variable[1] !== undefined;
  return Object.fromEntries(Object.entries(variables).filter(isSet));
}
