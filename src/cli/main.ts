import { CommanderError } from "commander";
import { messageOf } from "../base/failure.ts";
import { BAD_USAGE, CliError, FAILED } from "./cli-error.ts";
import { type Invocation, parseCommandLine } from "./program.ts";
import { print, say, stderrLog } from "./terminal.ts";

const PLUGIN_UNKNOWN = 3;

interface Launcher {
  /** The file that a client must run to start this program. */
  script: string;
  /** Called once a command's code has been loaded. */
  onLoaded(): void;
  /**
   * Called once the code for serving has been loaded. Only that code is worth saving in the code cache. `started`
   * settles when the first request for the manifest has ended.
   */
  onServing(started: Promise<void>): void;
}

/** Runs the program and then ends the process, so that no leftover timer or socket can keep it alive. */
export async function main(launcher: Launcher): Promise<void> {
  let command: Invocation["command"] | undefined;
  process.stdout.on("error", (error) => onOutputError(error, command));
  let code: number;
  try {
    const invocation = parseCommandLine(process.argv.slice(2));
    command = invocation.command;
    code = await run(invocation, launcher);
  } catch (error) {
    code = isPlugin() ? await reportToMonitor(error) : report(error);
  }
  if (process.stdout.writableLength > 0) await new Promise((flushed) => process.stdout.write("", flushed));
  // A write that has failed says so only in a later turn of the event loop.
  await new Promise(setImmediate);
  process.exit(code);
}

function onOutputError(error: NodeJS.ErrnoException, command: Invocation["command"] | undefined): void {
  const hasReaderLeft = error.code === "EPIPE";
  // These two run for as long as someone reads. Any other command goes on, so that `| head` keeps its exit code.
  if (command === "serve" || (command === "watch" && hasReaderLeft)) process.exit(0);
  if (hasReaderLeft) return;
  stderrLog()(`Cannot write the output: ${messageOf(error)}. Check the file or device that it is redirected to.`);
  process.exit(isPlugin() ? PLUGIN_UNKNOWN : FAILED);
}

async function run(invocation: Invocation, launcher: Launcher): Promise<number> {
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
  if (!(error instanceof CliError)) return FAILED;
  say(...error.choices.map((choice) => `  ${choice}`));
  return error.exitCode;
}

/** It looks at the words themselves, since a command line with a wrong flag cannot be parsed. */
function isPlugin(): boolean {
  return process.argv.some((word) => /^--?nagios(=(true|t|1))?$/i.test(word));
}

/** A monitor reads only stdout, and would take the usual codes for a warning and for a critical fault. */
async function reportToMonitor(error: unknown): Promise<number> {
  const hasPrintedHelp = error instanceof CommanderError && error.exitCode === 0;
  const { pluginLine } = await import("../views/report/nagios.ts");
  if (!hasPrintedHelp) await print(pluginLine("UNKNOWN", messageOf(error)).line);
  return PLUGIN_UNKNOWN;
}
