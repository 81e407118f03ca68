import { join } from "node:path";
import { usageError } from "../../cli-error.ts";
import { type ClientProfile, stdioEntry } from "../client-profile.ts";
import { appData } from "../machine.ts";
import { claudeCode } from "./claude-code.ts";
import { claudeDesktop } from "./claude-desktop.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

const cursor: ClientProfile = {
  title: "Cursor",
  format: "jsonc",
  configPath: ({ home }) => join(home, ".cursor", "mcp.json"),
  windowsFile: ".cursor/mcp.json",
  section: "mcpServers",
  entry: stdioEntry,
  projectFiles: [".cursor/mcp.json"],
};

const vscode: ClientProfile = {
  title: "VS Code",
  format: "jsonc",
  configPath: (machine) => join(appData(machine), "Code", "User", "mcp.json"),
  windowsFile: "AppData/Roaming/Code/User/mcp.json",
  section: "servers",
  entry: (command) => ({ type: "stdio", ...stdioEntry(command) }),
  projectFiles: [".vscode/mcp.json"],
};

const PROFILES = {
  "claude-desktop": claudeDesktop,
  "claude-code": claudeCode,
  opencode,
  cursor,
  vscode,
  codex,
  gemini,
};

/** A client's profile, with the short name that the command line has for it. */
export type KnownClient = ClientProfile & { id: string };

export const CLIENTS: KnownClient[] = Object.entries(PROFILES).map(([id, profile]) => ({ ...profile, id }));
export const CLIENT_NAMES = Object.keys(PROFILES).join(", ");

/** Finds a client by its short name or its title, however that is spaced. */
export function findClient(typed: string): KnownClient {
  const letters = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  const client = CLIENTS.find(({ id, title }) => [id, title].map(letters).includes(letters(typed)));
  if (!client) throw usageError(`setup knows these clients: ${CLIENT_NAMES}.`);
  return client;
}
