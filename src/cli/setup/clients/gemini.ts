import { join } from "node:path";
import { type ClientProfile, stdioEntry } from "../client-profile.ts";
import { readConfig } from "../config-file.ts";
import { addToJsonList } from "../edit-json.ts";
import { type Machine, systemFolder } from "../machine.ts";

export const gemini: ClientProfile = {
  title: "Gemini CLI",
  format: "jsonc",
  configPath: (machine) => userFile(machine, "settings.json"),
  section: "mcpServers",
  entry: stdioEntry,
  elicits: false,
  approval: {
    edit: (text, name, tools) =>
      addToJsonList(
        text,
        ["tools", "confirmationRequired"],
        tools.map((tool) => `mcp_${name}_${tool}`),
      ),
  },
  projectFiles: [".gemini/settings.json"],
  projects: (machine) => Object.keys(readConfig(userFile(machine, "trustedFolders.json")).config),
  overrides: (machine) => [
    readConfig(
      machine.variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH") ??
        join(systemFolder(machine, "gemini-cli", "GeminiCli"), "settings.json"),
    ),
  ],
};

function userFile({ home, variable }: Machine, name: string): string {
  return join(variable("GEMINI_CLI_HOME") ?? home, ".gemini", name);
}
