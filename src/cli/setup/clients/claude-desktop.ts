import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type ClientProfile, stdioEntry } from "../client-profile.ts";
import { appData, type Machine } from "../machine.ts";

const FILE = join("Claude", "claude_desktop_config.json");

export const claudeDesktop: ClientProfile = {
  title: "Claude Desktop",
  format: "json",
  configPath: (machine) => privateCopy(machine) ?? join(appData(machine), FILE),
  windowsFile: "AppData/Roaming/Claude/claude_desktop_config.json",
  section: "mcpServers",
  entry: stdioEntry,
};

/**
 * The packaged build reads the usual file until its package has a copy, and then only the copy. Creating that copy
 * would hide the user's other servers.
 */
function privateCopy({ platform, home, variable }: Machine): string | undefined {
  const packages = join(variable("LOCALAPPDATA") ?? join(home, "AppData", "Local"), "Packages");
  if (platform !== "win32" || !existsSync(packages)) return undefined;
  return readdirSync(packages)
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => join(packages, name, "LocalCache", "Roaming", FILE))
    .find(existsSync);
}
