import { existsSync } from "node:fs";
import { join } from "node:path";
import { asObject } from "../../../base/json.ts";
import type { ClientProfile } from "../client-profile.ts";
import { parseConfig, readConfig } from "../config-file.ts";
import { setLastInJson } from "../edit-json.ts";
import { configHome, systemFolder } from "../machine.ts";

const FILES = ["opencode.json", "opencode.jsonc"];

export const opencode: ClientProfile = {
  title: "OpenCode",
  format: "jsonc",
  configPath(machine) {
    const path = join(configHome(machine), "opencode", "opencode.json");
    return existsSync(`${path}c`) ? `${path}c` : path;
  },
  section: "mcp",
  entry: (command) => ({ type: "local", command }),
  elicits: false,
  approval: { edit: (text, name, tools) => tools.map((tool) => `${name}_${tool}`).reduce(askBefore, text) },
  projectFiles: [...FILES, ...FILES.map((file) => `.opencode/${file}`)],
  overrides(machine) {
    const { home, variable } = machine;
    const folders = [join(home, ".opencode"), variable("OPENCODE_CONFIG_DIR"), systemFolder(machine, "opencode")];
    const files = folders.flatMap((folder) => (folder ? FILES.map((file) => join(folder, file)) : []));
    return [
      ...[variable("OPENCODE_CONFIG") ?? [], files].flat().map((file) => readConfig(file)),
      { place: "OPENCODE_CONFIG_CONTENT", config: parseConfig(variable("OPENCODE_CONFIG_CONTENT") ?? "") },
    ];
  },
};

/**
 * OpenCode follows the last rule that matches a tool. If that rule denies the tool, it must not be relaxed to "ask".
 */
function askBefore(text: string, tool: string): string {
  const { tools, permission } = parseConfig(text);
  const forAll = typeof permission === "string" ? { "*": permission } : undefined;
  const rules = [...Object.entries(asObject(tools)), ...Object.entries(forAll ?? asObject(permission))];
  const [, rule] = rules.findLast(([pattern]) => matches(pattern, tool)) ?? [];
  const action = asObject(rule)["*"] ?? rule;
  if (action === "ask" || action === "deny" || action === false) return text;
  return setLastInJson(forAll ? setLastInJson(text, ["permission"], forAll) : text, ["permission", tool], "ask");
}

/** Matches a name against a pattern with the wildcards `*` and `?`. */
function matches(pattern: string, name: string): boolean {
  const positions = Array.from({ length: name.length + 1 }, (_, index) => index);
  let reached = [0];
  for (const mark of pattern) {
    reached =
      mark === "*"
        ? positions.slice(reached[0] ?? Infinity)
        : reached.filter((index) => mark === "?" || name[index] === mark).map((index) => index + 1);
  }
  return reached.includes(name.length);
}
