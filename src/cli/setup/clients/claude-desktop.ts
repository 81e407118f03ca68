import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type ClientProfile, stdioEntry } from "../client-profile.ts";
import { appData, type Machine } from "../machine.ts";

export const claudeDesktop: ClientProfile = {
  title: "Claude Desktop",
  format: "json",
  configPath: (machine) => join(storeFolder(machine) ?? join(appData(machine), "Claude"), "claude_desktop_config.json"),
  section: "mcpServers",
  entry: stdioEntry,
};

/** The Microsoft Store build of Claude Desktop keeps its own copy of AppData. */
function storeFolder({ platform, home, variable }: Machine): string | undefined {
  const packages = join(variable("LOCALAPPDATA") ?? join(home, "AppData", "Local"), "Packages");
  const name =
    platform === "win32" && existsSync(packages)
      ? readdirSync(packages).find((folder) => folder.startsWith("Claude_"))
      : undefined;
  return name && join(packages, name, "LocalCache", "Roaming", "Claude");
}
