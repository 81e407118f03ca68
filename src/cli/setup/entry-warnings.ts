import { readFileSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { asTexts, type JsonObject, parseJson } from "../../base/json.ts";
import { findEntry } from "./client-entry.ts";
import type { ClientProfile } from "./client-profile.ts";
import { parseConfig, readConfig } from "./config-file.ts";
import type { Machine } from "./machine.ts";
import { endsWithUpgrade } from "./node-path.ts";

export interface Rival {
  place: string;
  entry: JsonObject;
}

/**
 * Finds entries with the same name that the client would use instead of the one in the file `written`. It looks in the
 * current project, in the other projects that the client knows, and in settings that apply everywhere.
 */
export function findRivals(client: ClientProfile, machine: Machine, written: string, name: string): Rival[] {
  const { projectFiles = [] } = client;
  const usual = client.configPath(machine);
  // If the entry was written to a project's file, only files within that project can override it.
  const own = written === usual ? undefined : projectFiles.findLast((file) => written.endsWith(join(sep, file)));
  const scope = own ? written.slice(0, -own.length) : "";
  const folders = [machine.cwd, ...(client.projects?.(machine) ?? [])].flatMap(withParents);
  const files = new Set(folders.flatMap((folder) => projectFiles.map((file) => join(folder, file))));
  const sources = [...files].filter((file) => file.startsWith(scope)).map((file) => readConfig(file));
  const seen = new Set([written, usual].map(identity));
  const rivals: Rival[] = [];
  for (const { place, config } of [...sources, ...(client.overrides?.(machine) ?? [])]) {
    const entry = findEntry(client, config, name);
    if (Object.keys(entry).length === 0 || seen.has(identity(place))) continue;
    seen.add(identity(place));
    rivals.push({ place, entry });
  }
  return rivals;
}

export function isSwitchedOff({ enabled, disabled }: JsonObject): boolean {
  return enabled === false || disabled === true;
}

/** Whether an entry allows writes. One with no command or URL does not: it only adds settings to the entry below it. */
export function mayWrite({ command, args, url, httpUrl }: JsonObject): boolean {
  const readOnly = asTexts([command, args].flat()).some((word) => /^--?read-only(=(true|t|1))?$/i.test(word));
  return (command ?? args ?? url ?? httpUrl) !== undefined && !readOnly;
}

function withParents(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...withParents(dirname(folder))];
}

function identity(place: string): string {
  try {
    return realpathSync(place);
  } catch {
    return place;
  }
}

interface Written {
  configPath: string;
  name: string;
  node: string;
  rivals: Rival[];
}

/** What may keep the client from using the entry as it was written. */
export function entryWarnings(client: ClientProfile, { configPath, name, node, rivals }: Written): string[] {
  const text = readFileSync(configPath, "utf8");
  const entry = findEntry(client, parseConfig(text, client.format === "toml"), name);
  const warnings = [
    client.format === "json" &&
      parseJson(text) === undefined &&
      `${configPath} has comments or trailing commas. They were kept, but ${client.title} may not read them.`,
    isSwitchedOff(entry) &&
      `the entry has ${entry.disabled ? "disabled = true" : "enabled = false"}, so ${client.title} will not start it. Remove that from ${configPath}`,
    ...rivals.map((rival) => rivalWarning(name, rival)),
    endsWithUpgrade(node) && `the entry runs ${node}, which an upgrade of Node may remove. Run setup again after one.`,
  ];
  return warnings.flatMap((warning) => (warning ? [`Warning: ${warning}`] : []));
}

function rivalWarning(name: string, { place, entry }: Rival): string {
  let effect = "";
  if (isSwitchedOff(entry)) effect = ", and is switched off";
  else if (mayWrite(entry)) effect = ", and is not read-only";
  return `another entry "${name}" wins over this one${effect}. It is in ${place}. Remove it there.`;
}
