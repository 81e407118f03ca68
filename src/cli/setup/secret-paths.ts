import { createHash } from "node:crypto";
import { join } from "node:path";
import { DEFAULT_NAME } from "./client-entry.ts";
import { appData, configHome, type Machine } from "./machine.ts";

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
