import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { writeAtomically } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { CliError } from "../cli-error.ts";
import type { Options } from "../config/options.ts";
import { readSetting } from "../config/setting-files.ts";
import { parseCommandLine } from "../program.ts";
import { DEFAULT_NAME } from "../setup/client-entry.ts";
import { appData, configHome, type Machine } from "../setup/machine.ts";

/** The format of `ENTRY.connection.json`, which docs/installing.md describes. It holds no secret. */
const ConnectionFile = z.object({
  client: z.string(),
  name: z.string(),
  configFile: z.string(),
  address: z.string(),
  arguments: z.array(z.string()),
});
type ConnectionFile = z.infer<typeof ConnectionFile>;

/** How one entry that `setup` wrote connects to Pulse. */
export interface StoredConnection {
  path: string;
  /** The name of its file, which tells apart two entries that have the same client and name. */
  id: string;
  client: string;
  name: string;
  address: string;
  options: Options & { tokenFile: string };
}

export function storeConnection(machine: Machine, file: ConnectionFile): void {
  writeAtomically(connectionPath(machine, file.configFile, file.name), `${JSON.stringify(file, null, 2)}\n`);
}

/** Reads every stored connection. The files that cannot be understood are named in `damaged`. */
export function readStoredConnections(machine: Machine): { connections: StoredConnection[]; damaged: string[] } {
  const connections: StoredConnection[] = [];
  const damaged: string[] = [];
  for (const path of connectionFiles(machine)) {
    try {
      connections.push(readConnectionFile(machine, path));
    } catch {
      damaged.push(path);
    }
  }
  return { connections: connections.sort((a, b) => labelOf(a).localeCompare(labelOf(b))), damaged };
}

export function labelOf({ client, name }: StoredConnection): string {
  return `${client}/${name}`;
}

export function damagedConnection(path: string): CliError {
  return new CliError(
    `The connection in '${path}' is damaged, or a file that it needs is gone. Run pulse-mcp setup again, or delete that file.`,
  );
}

function connectionFiles(machine: Machine): string[] {
  const folder = storeFolder(machine);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(CONNECTION_SUFFIX)).map((name) => join(folder, name));
}

function readConnectionFile(machine: Machine, path: string): StoredConnection {
  const file = ConnectionFile.parse(parseJson(readSetting(path, path)));
  const { client, name, configFile, address } = file;
  const { options } = parseCommandLine(file.arguments);
  // The names of the secret files follow from the address, so an address that was edited leads to no secret.
  const secrets = secretPaths(machine, configFile, name, address);
  return {
    path,
    id: basename(path, CONNECTION_SUFFIX),
    client,
    name,
    address,
    options: { ...options, tokenFile: secrets.token, environmentFile: options.environmentFile && secrets.environment },
  };
}

export const CONNECTION_SUFFIX = ".connection.json";

export function storeFolder(machine: Machine): string {
  return join(machine.platform === "win32" ? appData(machine) : configHome(machine), "pulse-mcp");
}

/**
 * Each entry and address gets its own files. One setup then cannot overwrite another's token, and a stored token is
 * never sent to a different server.
 */
export function secretPaths(
  machine: Machine,
  configPath: string,
  entry: string,
  baseUrl: string,
): { token: string; environment: string } {
  const id = idOf([configPath, baseUrl, ...(entry === DEFAULT_NAME ? [] : [entry])]);
  const folder = storeFolder(machine);
  return { token: join(folder, `${id}.token`), environment: join(folder, `${id}.environment.json`) };
}

/** This name leaves the address out, so that an entry that moves to a new address leaves no old connection behind. */
export function connectionPath(machine: Machine, configPath: string, entry: string): string {
  return join(storeFolder(machine), idOf([configPath, entry]) + CONNECTION_SUFFIX);
}

function idOf(parts: string[]): string {
  return createHash("sha256").update(parts.join("\n")).digest("hex").slice(0, 12);
}
