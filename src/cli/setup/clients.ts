import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../../base/json.ts";
import { editJson } from "./edit-json.ts";
import { editToml } from "./edit-toml.ts";

/** The name that Pulse's own instructions use, so that an entry for the Go adapter is replaced. */
const ENTRY_NAME = "pulse";

export interface Machine {
  platform: string;
  home: string;
  variable(name: string): string | undefined;
}

export interface Client {
  title: string;
  /** Whether it reads plain JSON only. */
  strictJson?: true;
  configPath(machine: Machine): string;
  /** The configuration with an entry that runs `command`. Throws if `text` cannot be parsed. */
  edit(text: string, command: string[]): string;
}

export const CLIENTS = new Map<string, Client>([
  [
    "claude-desktop",
    {
      title: "Claude Desktop",
      strictJson: true,
      configPath: (machine) =>
        join(storeFolder(machine) ?? join(appData(machine), "Claude"), "claude_desktop_config.json"),
      edit: jsonEntry("mcpServers", {}),
    },
  ],
  [
    "claude-code",
    {
      title: "Claude Code",
      strictJson: true,
      configPath: ({ home, variable }) => join(variable("CLAUDE_CONFIG_DIR") ?? home, ".claude.json"),
      edit: jsonEntry("mcpServers", { type: "stdio" }),
    },
  ],
  [
    "opencode",
    {
      title: "OpenCode",
      configPath(machine) {
        const path = join(configHome(machine), "opencode", "opencode.json");
        return existsSync(`${path}c`) ? `${path}c` : path;
      },
      edit: (text, command) => editJson(text, ["mcp", ENTRY_NAME], { type: "local", command }),
    },
  ],
  [
    "cursor",
    { title: "Cursor", configPath: ({ home }) => join(home, ".cursor", "mcp.json"), edit: jsonEntry("mcpServers", {}) },
  ],
  [
    "vscode",
    {
      title: "VS Code",
      configPath: (machine) => join(appData(machine), "Code", "User", "mcp.json"),
      edit: jsonEntry("servers", { type: "stdio" }),
    },
  ],
  [
    "codex",
    {
      title: "Codex",
      configPath: ({ home, variable }) => join(variable("CODEX_HOME") ?? join(home, ".codex"), "config.toml"),
      edit: (text, [command, ...args]) => editToml(text, ["mcp_servers", ENTRY_NAME], { command, args }),
    },
  ],
]);

function jsonEntry(key: string, fields: JsonObject): Client["edit"] {
  return (text, [command, ...args]) => editJson(text, [key, ENTRY_NAME], { ...fields, command, args });
}

export function configHome({ home, variable }: Machine): string {
  return variable("XDG_CONFIG_HOME") ?? join(home, ".config");
}

export function appData(machine: Machine): string {
  const { platform, home, variable } = machine;
  if (platform === "win32") return variable("APPDATA") ?? join(home, "AppData", "Roaming");
  return platform === "darwin" ? join(home, "Library", "Application Support") : configHome(machine);
}

/** The Microsoft Store build of Claude Desktop keeps its own copy of AppData. */
function storeFolder({ platform, home, variable }: Machine): string | undefined {
  const packages = join(variable("LOCALAPPDATA") ?? join(home, "AppData", "Local"), "Packages");
  const name =
    platform === "win32" && existsSync(packages)
      ? readdirSync(packages).find((folder) => folder.startsWith("Claude_"))
      : undefined;
  return name && join(packages, name, "LocalCache", "Roaming", "Claude");
}
