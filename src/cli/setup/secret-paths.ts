import { createHash } from "node:crypto";
import { join } from "node:path";
import { DEFAULT_NAME } from "./client-entry.ts";
import { appData, configHome, type Machine } from "./machine.ts";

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
  const folder = join(machine.platform === "win32" ? appData(machine) : configHome(machine), "pulse-mcp");
  const owner = [configPath, baseUrl, ...(entry === DEFAULT_NAME ? [] : [entry])];
  const name = createHash("sha256").update(owner.join("\n")).digest("hex").slice(0, 12);
  return { token: join(folder, `${name}.token`), environment: join(folder, `${name}.environment.json`) };
}
