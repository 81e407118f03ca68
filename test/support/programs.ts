import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Programs that some tests need, and those tests. */
export const PROGRAMS = {
  openssl: "the TLS tests",
  pwsh: "the PowerShell installer's tests",
  mcpb: "the validation of the .mcpb",
  opencode: "the test with the real OpenCode",
};

export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}
