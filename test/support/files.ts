import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SCRATCH = process.env.PULSE_MCP_TEST_SCRATCH ?? tmpdir();

export const scratchFolder = () => mkdtempSync(join(SCRATCH, "t-"));

export function scratchFile(content, mode = 0o600) {
  const path = join(scratchFolder(), "file");
  writeFileSync(path, content, { mode });
  return path;
}
