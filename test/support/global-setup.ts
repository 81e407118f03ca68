import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./files.ts";
import { findProgram, PROGRAMS } from "./programs.ts";
import { hasRecordings } from "./recordings.ts";

export default function setup({ vite }) {
  // The `mode` of vitest's own config is "test", whatever `--mode` says.
  const { mode } = vite.config;
  const missing = Object.entries(PROGRAMS[mode] ?? PROGRAMS.test).filter(([name]) => !findProgram(name));
  if (missing.length > 0 && process.env.PULSE_MCP_REQUIRE_TOOLS)
    throw new Error(`Missing: ${missing.map(([name]) => name)}`);
  // On macOS the temporary folder is behind a link, and on Windows it may have a short name.
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "pulse-mcp-test-")));
  process.env.PULSE_MCP_TEST_SCRATCH = scratch;
  fillCodeCache(scratch);
  return () => {
    rmSync(scratch, { recursive: true, force: true });
    if (mode === "test" && !hasRecordings)
      console.log("Skipped test/contract: there are no recordings in ../shared/pulse.");
    for (const [name, tests] of missing) console.log(`Skipped ${tests}: ${name} is not on the PATH.`);
  };
}

/** Only a process that has served saves the code cache, and most of those that the tests start are commands. */
function fillCodeCache(scratch) {
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_attention" } };
  spawnSync(process.execPath, [join(ROOT, "bin", "pulse-mcp.js"), "--demo", "--insights"], {
    env: { XDG_CACHE_HOME: scratch, HOME: scratch },
    input: `${JSON.stringify(request)}\n`,
  });
}
