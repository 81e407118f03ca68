import { join } from "node:path";
import { expect } from "vitest";
import { BIN, ENV, launch, run } from "./adapter.ts";
import { scratchFolder } from "./files.ts";
import { findProgram, WINDOWS } from "./programs.ts";
import { startPulse, TOKEN } from "./pulse.ts";

export const HAS_TERMINAL = Boolean(findProgram("script")) && process.platform === "linux";

/** A Pulse, and someone with an empty home folder whose shell has no token. */
export async function newUser(pulseOptions = {}) {
  const pulse = await startPulse(pulseOptions);
  const home = scratchFolder();
  const shell = { HOME: home, USERPROFILE: home, PULSE_API_TOKEN: "" };
  const command = (args, env = {}) => run(args, { env: { ...shell, ...env }, cwd: home });
  return {
    pulse,
    home,
    shell,
    store: join(home, WINDOWS ? "AppData/Roaming" : ".config", "pulse-mcp"),
    command,
    /** Runs a `setup` that must succeed, off a terminal and with the token. */
    async setup(args, env = {}) {
      const result = await command(["setup", "--base-url", pulse.url, ...args], { PULSE_API_TOKEN: TOKEN, ...env });
      expect(result.code, result.stderr).toBe(0);
      return result;
    },
    /** Runs a command on a pseudo-terminal. Each step waits for a prompt, and types its keys. */
    async converse(line, steps) {
      const env = { ...ENV, ...shell, PATH: process.env.PATH, NODE: process.execPath, BIN };
      const script = [findProgram("script"), "-qec", `"$NODE" "$BIN" ${line}`, "/dev/null"];
      const { child, output, done } = launch(script, { env, cwd: home });
      let answered = 0;
      for (const [prompt, keys] of steps) {
        await expect.poll(() => output.stdout.slice(answered)).toContain(prompt);
        answered = output.stdout.length;
        child.stdin.write(keys);
      }
      return done;
    },
  };
}
