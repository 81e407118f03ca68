import { readFileSync } from "node:fs";
import { parseJson } from "../../base/json.ts";
import { findEntry } from "./client-entry.ts";
import type { ClientProfile } from "./client-profile.ts";
import { endsWithUpgrade } from "./node-path.ts";
import { parseConfig } from "./read-config.ts";
import { isSwitchedOff, mayWrite, type Rival } from "./rivals.ts";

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
