import { createHash } from "node:crypto";
import { join } from "node:path";
import { appData, configHome, type Machine } from "./clients.ts";

/** Secrets belong to one configuration and one address, so that none is overwritten, or sent to another server. */
export function secretPaths(
  machine: Machine,
  configPath: string,
  baseUrl: string,
): { token: string; environment: string } {
  const folder = join(machine.platform === "win32" ? appData(machine) : configHome(machine), "pulse-mcp");
  const name = createHash("sha256").update(`${configPath}\n${baseUrl}`).digest("hex").slice(0, 12);
  return { token: join(folder, `${name}.token`), environment: join(folder, `${name}.environment.json`) };
}
