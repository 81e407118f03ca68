import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { findClient } from "../../../src/cli/setup/clients/index.ts";
import { findRivals } from "../../../src/cli/setup/entry-warnings.ts";
import { scratchFolder } from "../../support/files.ts";

const entry = { pulse: { command: "x" } };
const toml = '[mcp_servers.pulse]\ncommand = "x"\n';

/** The places, below the home folder, of the entries that win when setup runs in a/b. */
function rivals(name, files, written = undefined) {
  const home = scratchFolder();
  for (const [file, content] of Object.entries(files(home))) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), typeof content === "string" ? content : JSON.stringify(content));
  }
  const variables = { GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, "system"), OPENCODE_CONFIG: join(home, "custom") };
  const machine = { platform: "linux", home, cwd: join(home, "a", "b"), variable: (key) => variables[key] };
  const client = findClient(name);
  const found = findRivals(client, machine, written ? join(home, written) : client.configPath(machine), "pulse");
  return found.map(({ place }) => place.replaceAll(home, "~").replaceAll("\\", "/"));
}

test("every entry that wins is found: here, above, in a known project, and the administrator's", () => {
  const claude = (home) => ({
    ".claude.json": { mcpServers: entry, projects: { [join(home, "c")]: { mcpServers: entry } } },
    "a/.mcp.json": { mcpServers: entry },
    "a/b/.mcp.json": { mcpServers: { other: entry.pulse } },
    "c/.mcp.json": { mcpServers: entry },
  });
  const local = "~/.claude.json, under the project ~/c";
  expect(rivals("Claude Code", claude)).toEqual(["~/a/.mcp.json", "~/c/.mcp.json", local]);
  expect(rivals("claude_code", claude, "c/.mcp.json")).toEqual([local]);
  expect(
    rivals("codex", () => ({
      ".codex/config.toml": toml,
      "a/.codex/config.toml": toml,
      "a/b/.codex/config.toml": "[",
    })),
  ).toEqual(["~/a/.codex/config.toml"]);
  for (const [name, section, files] of [
    ["gemini-cli", "mcpServers", ["a/b/.gemini/settings.json", "system"]],
    ["OpenCode", "mcp", ["a/b/opencode.jsonc", "a/.opencode/opencode.json", ".opencode/opencode.json", "custom"]],
    ["cursor", "mcpServers", ["a/.cursor/mcp.json"]],
    ["VS Code", "servers", ["a/b/.vscode/mcp.json"]],
  ]) {
    const contents = Object.fromEntries(files.map((file) => [file, { [section]: entry }]));
    expect(rivals(name, () => contents)).toEqual(files.map((file) => `~/${file}`));
  }
});

test.each([
  ["{}", { p_go: "ask" }],
  ['{"permission":"allow"}', { "*": "allow", p_go: "ask" }],
  ['{"permission":{"p_go":"ask", /* note */ "p_*":"allow",}}', { "p_*": "allow", p_go: "ask" }],
  ['{"permission":{"p_g?":"deny","q_*":"allow"}}', { "p_g?": "deny", "q_*": "allow" }],
  ['{"permission":{"*":{"*":"deny"}}}', { "*": { "*": "deny" } }],
  ['{"tools":{"p*":false},"permission":{}}', {}],
])("OpenCode's rule comes last, and loosens no denial: %s", (text, permission) => {
  const edit = (source) => findClient("opencode").approval.edit(source, "p", ["go"]);
  expect(Object.entries(parse(edit(text)).permission)).toEqual(Object.entries(permission));
  expect(edit(edit(text))).toBe(edit(text));
  expect(edit(text).includes("note")).toBe(text.includes("note"));
});

test("a list of rules keeps what it had, and gets each rule once", () => {
  const edit = (text) => findClient("gemini").approval.edit(text, "p", ["a", "b"]);
  const edited = edit('{"tools":{"confirmationRequired":[\n// note\n"mcp_p_b", "mine"]}}');
  expect(parse(edited).tools.confirmationRequired).toEqual(["mcp_p_b", "mine", "mcp_p_a"]);
  expect([edit(edited), edited.includes("// note")]).toEqual([edited, true]);
  expect(parse(edit('{"tools":null}')).tools.confirmationRequired).toEqual(["mcp_p_a", "mcp_p_b"]);
  expect(() => edit('{"tools":{"confirmationRequired":"x"}}')).toThrow("not a list");
});

test("Claude Code's rules go where it reads them for that entry", () => {
  const rulesFor = (entryPath, folder) =>
    findClient("claude-code").approval.path(entryPath, { home: "home", variable: () => folder });
  expect([rulesFor("a/.mcp.json"), rulesFor("a/other.json"), rulesFor("b/.claude.json", "b")]).toEqual(
    ["a/.claude", "home/.claude", "b"].map((folder) => join(folder, "settings.json")),
  );
});

test("packaged Claude Desktop's own copy of the file is edited only if it exists", () => {
  const home = scratchFolder();
  const machine = { platform: "win32", home, cwd: home, variable: () => undefined };
  const file = "Roaming/Claude/claude_desktop_config.json";
  const copy = join(home, "AppData/Local/Packages/Claude_abc/LocalCache", file);
  mkdirSync(dirname(copy), { recursive: true });
  expect(findClient("claude-desktop").configPath(machine)).toBe(join(home, "AppData", file));
  writeFileSync(copy, "{}");
  expect(findClient("claude-desktop").configPath(machine)).toBe(copy);
});
