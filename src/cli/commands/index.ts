import type { Invocation } from "../program.ts";
import { call } from "./call.ts";
import { doctor } from "./doctor.ts";
import { report } from "./report.ts";
import { setup } from "./setup.ts";
import { tools } from "./tools.ts";
import { watch } from "./watch.ts";

/** Runs one of the commands that are meant for people, and returns its exit code. */
export function runCommand(invocation: Invocation, script: string): Promise<number> {
  const commands = { call, doctor, report, setup, tools, watch };
  return commands[invocation.command as keyof typeof commands](invocation, script);
}
