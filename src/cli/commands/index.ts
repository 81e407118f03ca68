import type { Invocation } from "../program.ts";
import { call } from "./call.ts";
import { doctor } from "./doctor.ts";
import { report } from "./report.ts";
import { setup } from "./setup.ts";
import { tools } from "./tools.ts";
import { watch } from "./watch.ts";

/** The commands for people. They are a bundle of their own, which serving never loads. Gives the exit code. */
export function runCommand(invocation: Invocation, script: string): Promise<number> {
  const commands = { call, doctor, report, setup, tools, watch };
  return commands[invocation.command as keyof typeof commands](invocation, script);
}

// For scripts/install.js.
export { removeLeftovers } from "../files/leftovers.ts";
export { nodePath } from "../setup/node-path.ts";
