import { join } from "node:path";
import { asObject } from "../../../base/json.ts";
import { type ClientProfile, stdioEntry } from "../client-profile.ts";
import { readConfig } from "../config-file.ts";
import { editToml } from "../edit-toml.ts";
import type { Machine } from "../machine.ts";

export const codex: ClientProfile = {
  title: "Codex",
  format: "toml",
  configPath,
  section: "mcp_servers",
  // Codex waits about a second for the tools of a server that is not required, and then starts without them.
  entry: (command, earlier) => ({ ...stdioEntry(command), required: earlier.required ?? true }),
  // Codex cuts the middle out of a longer result but keeps its cursor, so paging would skip rows.
  options: { maxResultBytes: 10_000 },
  elicits: true,
  approval: {
    edit: (text, name, risky) =>
      editToml(text, ["mcp_servers", name], (entry) => {
        const tools = asObject(entry.tools);
        const asking = risky.map((tool) => [tool, { ...asObject(tools[tool]), approval_mode: "prompt" }]);
        return { ...entry, tools: { ...tools, ...Object.fromEntries(asking) } };
      }),
  },
  projectFiles: [".codex/config.toml"],
  projects: (machine) => Object.keys(asObject(readConfig(configPath(machine)).config.projects)),
  overrides: () => [readConfig("/etc/codex/managed_config.toml")],
};

function configPath({ home, variable }: Machine): string {
  return join(variable("CODEX_HOME") ?? join(home, ".codex"), "config.toml");
}
