import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Programs that some tests need, and those tests, for each mode of vitest.config.mts. */
export const PROGRAMS = {
  test: {
    script: "the tests that type on a terminal",
    openssl: "the TLS tests",
  },
  release: { pwsh: "the PowerShell installer's tests", mcpb: "the validation of the .mcpb" },
  load: {},
  views: {},
  conformance: { conformance: "the official conformance scenarios" },
  clients: { claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI", opencode: "OpenCode" },
};

export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, WINDOWS ? `${name}.exe` : name))
    .find(existsSync);
}

export const WINDOWS = process.platform === "win32";
