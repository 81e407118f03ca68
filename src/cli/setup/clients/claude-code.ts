import { basename, dirname, join } from "node:path";
import { asObject, type JsonObject } from "../../../base/json.ts";
import { type ClientProfile, stdioEntry } from "../client-profile.ts";
import { readConfig } from "../config-file.ts";
import { addToJsonList } from "../edit-json.ts";
import { type Machine, systemFolder } from "../machine.ts";

export const claudeCode: ClientProfile = {
  title: "Claude Code",
  format: "json",
  configPath,
  section: "mcpServers",
  entry: (command) => ({ type: "stdio", ...stdioEntry(command) }),
  elicits: true,
  approval: {
    path: settingsPath,
    edit: (text, name, tools) =>
      addToJsonList(
        text,
        ["permissions", "ask"],
        tools.map((tool) => `mcp__${name}__${tool}`),
      ),
  },
  projectFiles: [".mcp.json"],
  projects: (machine) => Object.keys(projects(machine)),
  overrides: (machine) => [
    // `claude mcp add` writes these.
    ...Object.entries(projects(machine)).map(([folder, project]) => ({
      place: `${configPath(machine)}, under the project ${folder}`,
      config: asObject(project),
    })),
    readConfig(join(managedFolder(machine), "managed-mcp.json")),
  ],
};

function configPath({ home, variable }: Machine): string {
  return join(variable("CLAUDE_CONFIG_DIR") ?? home, ".claude.json");
}

/** The rules for a project's entry go in that project's settings. Those for any other entry go in the user's. */
function settingsPath(entryPath: string, { home, variable }: Machine): string {
  if (basename(entryPath) === ".mcp.json") return join(dirname(entryPath), ".claude", "settings.json");
  return join(variable("CLAUDE_CONFIG_DIR") ?? join(home, ".claude"), "settings.json");
}

function projects(machine: Machine): JsonObject {
  return asObject(readConfig(configPath(machine)).config.projects);
}

function managedFolder(machine: Machine): string {
  return machine.platform === "win32"
    ? "C:\\Program Files\\ClaudeCode"
    : systemFolder(machine, "claude-code", "ClaudeCode");
}
