import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { stringify as stringifyToml } from "smol-toml";
import { expect } from "vitest";
import { execute } from "../support/adapter.ts";
import { scratchFolder } from "../support/files.ts";
import { findProgram } from "../support/programs.ts";
import { listen } from "../support/pulse.ts";

/** A new home with these files, and an empty project. */
export function writeHome(files) {
  const [home, project] = [scratchFolder(), scratchFolder()];
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), file.endsWith(".toml") ? stringifyToml(content) : (JSON.stringify(content) ?? ""));
  }
  return { home, project };
}

export async function runClient(command, { home, project }, env) {
  const refusing = `http://127.0.0.1:${await listen(createServer((request) => request.destroy()))}`;
  const offline = { HTTP_PROXY: refusing, HTTPS_PROXY: refusing, NO_PROXY: "127.0.0.1" };
  const PATH = [dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
  const { code, stdout, stderr } = await execute([findProgram(command[0]), ...command.slice(1)], {
    cwd: project,
    env: { HOME: home, TMPDIR: scratchFolder(), PATH, ...offline, ...env },
  });
  expect(code, stdout + stderr).toBe(0);
}
