import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { writeAtomically } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { CliError } from "../cli-error.ts";
import type { Options } from "../config/options.ts";
import { readSetting } from "../config/setting-files.ts";
import { parseCommandLine } from "../program.ts";
import type { Machine } from "../setup/machine.ts";
import { CONNECTION_SUFFIX, connectionPath, secretPaths, storeFolder } from "../setup/secret-paths.ts";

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
