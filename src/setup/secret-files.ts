import { createHash } from "node:crypto";
import { join } from "node:path";
import { appData, configHome, type Machine } from "./clients.ts";
import { OWNER_ONLY, writeAtomically } from "./write-atomically.ts";

/** Each configuration has its own secrets, so that setting up one client never changes another's token. */
export function secretPaths(machine: Machine, configPath: string): { token: string; environment: string } {
  const folder = join(machine.platform === "win32" ? appData(machine) : configHome(machine), "pulse-mcp");
  const name = createHash("sha256").update(configPath).digest("hex").slice(0, 12);
  return { token: join(folder, `${name}.token`), environment: join(folder, `${name}.environment.json`) };
}

export function writeSecret(path: string, content: string): void {
  writeAtomically(path, content, OWNER_ONLY);
}
