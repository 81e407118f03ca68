import { CommanderError } from "commander";
import { messageOf } from "../base/failure.ts";
import { BAD_USAGE, CliError, FAILED } from "./cli-error.ts";
import { parseCommandLine } from "./program.ts";
import { stderrLog } from "./terminal.ts";

interface Launcher {
  /** The file that a client must run to start this program. */
  script: string;
  /** Called once a command's code has been loaded. */
  onLoaded(): void;
  /** Called once the code for serving has been loaded. Only that code is worth saving in the code cache. */
  onServing(): void;
}

/** Runs the program and then ends the process, so that no leftover timer or socket can keep it alive. */
export async function main(launcher: Launcher): Promise<void> {
  // An error on stdout means that the reader has gone, so there is nothing left to do.
  process.stdout.on("error", () => process.exit(0));
  const code = await run(launcher).catch(report);
  if (process.stdout.writableLength > 0) await new Promise((flushed) => process.stdout.write("", flushed));
  process.exit(code);
}

async function run(launcher: Launcher): Promise<number> {
  const invocation = parseCommandLine(process.argv.slice(2));
  if (invocation.command === "serve") {
    const { serve } = await import("./serve.ts");
    await serve(invocation.options, launcher.onServing);
    return 0;
  }
  const { runCommand } = await import("./commands/index.ts");
  launcher.onLoaded();
  return runCommand(invocation, launcher.script);
}

function report(error: unknown): number {
  // Commander has already printed its help, its version or its complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  stderrLog()(messageOf(error));
  return error instanceof CliError ? error.exitCode : FAILED;
}
