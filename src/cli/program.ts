import { Command, Option } from "commander";
import { VERSION } from "../base/version.ts";
import { usageError } from "./cli-error.ts";
import { OPTIONS, type Options, parserOf } from "./config/options.ts";
import { sortWords } from "./config/words.ts";

export interface Invocation {
  command: "serve" | "doctor" | "tools" | "call" | "watch" | "report" | "accept" | "setup";
  operands: (string | undefined)[];
  options: Options & {
    connection?: string;
    json?: boolean;
    html?: string;
    since?: string;
    exitCode?: boolean;
    showLocalOnly?: boolean;
    onlyChanges?: boolean;
    nagios?: boolean;
    resource?: string;
    reason?: string;
    for?: string;
    list?: boolean;
    undo?: boolean;
    configFile?: string;
    print?: boolean;
    allowWrites?: boolean;
  };
}

const FIRST_STEPS = `
First steps:
  pulse-mcp --demo report   see it work, on a simulated Pulse
  pulse-mcp setup           connect an MCP client to your Pulse
  pulse-mcp doctor          check the connection that setup stored`;

/** Reads the command line. For `--help`, `--version` and bad usage, commander prints and throws. */
export function parseCommandLine(argv: string[]): Invocation {
  const program = new Command("pulse-mcp")
    .description("MCP server for Pulse. With no command, it serves MCP on stdin and stdout.")
    .version(VERSION)
    .helpCommand(true)
    .showHelpAfterError("Run pulse-mcp --help for the options.")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  for (const spec of OPTIONS) {
    const option = new Option(spec.flags, spec.help);
    program.addOption(option.required ? option.argParser(parserOf(spec)) : option);
  }
  program
    .command("doctor")
    .alias("probe")
    .description("check the connection step by step; safe to paste in a bug report")
    .option("--json", "print JSON");
  program.command("tools").description("list Pulse's capabilities; needs no token").option("--json", "print JSON");
  program.command("call <tool> [json]").description("run one tool; - reads the JSON from stdin");
  program.command("watch").description("print events, one JSON line each");
  program
    .command("report")
    .description("print the morning check: problems, backups, what fills up, updates and changes")
    .option("--since <time>", "the period of backups and changes, such as 7d or a date (default: 24h)")
    .option("--resource <name>", "only this resource or group, with what runs on it")
    .option("--only-changes", "print only what has changed since the last run with this flag, or nothing")
    .option("--nagios", "print one status line, and exit as a monitoring plugin does")
    .option("--json", "print JSON")
    .option("--html <file>", "write one page to mail or print; - prints it")
    .option("--show-local-only", "give the details of local-only resources in the text and the page")
    .option("--exit-code", "exit with 3 if anything is critical, or else 4 if a check failed");
  program
    .command("accept [handle-or-check]")
    .description("leave a known problem out of the verdict until it gets worse; by itself, list what is accepted")
    .option("--reason <text>", "why it is accepted")
    .option("--for <length>", "how long, such as 30d (default: no end)")
    .option("--resource <name>", "with a check: the resource or group, or all for the whole fleet")
    .option("--undo", "stop accepting it")
    .option("--list", "list what is accepted");
  program
    .command("setup [client]")
    .description(
      "add pulse-mcp to claude-desktop, claude-code, opencode, cursor, vscode, codex or gemini; on a terminal, it asks for what is missing",
    )
    .option("--config-file <path>", "edit this file instead of the client's usual one")
    .option("--print", "print the entry, and write nothing")
    .option("--allow-writes", "leave --read-only out, and have the client ask before risky changes");
  for (const command of program.commands.filter((each) => each.name() !== "setup"))
    command.option("--connection <name>", "use this one of the connections that setup stored, such as cursor/pulse");
  program.addHelpText("after", FIRST_STEPS);

  let chosen = program;
  program.allowExcessArguments().action(() => {
    // The error does not quote the stray word, because it may be a token.
    if (program.args.length > 0)
      throw usageError(
        `Unknown command. The commands are ${program.commands.map((command) => command.name()).join(", ")}.`,
      );
  });
  for (const command of program.commands) {
    command.action(() => {
      chosen = command;
    });
  }
  const options = [program, ...program.commands].flatMap((command) => command.options);
  const flagsOf = (valued: boolean): Set<string> =>
    new Set(options.filter(({ required }) => required === valued).map(({ long }) => String(long)));
  const { operands, flags, rest } = sortWords(argv, { switches: flagsOf(false), valued: flagsOf(true) });
  refuseFlagsOfOtherCommands(program, operands[0], flags);
  program.parse([...operands, ...flags, ...rest], { from: "user" });
  // Commander stores "" for an option whose parser found it unset.
  const given = Object.entries(chosen.optsWithGlobals()).filter(([, value]) => value !== "");
  return {
    command: chosen === program ? "serve" : (chosen.name() as Invocation["command"]),
    operands: chosen.processedArgs,
    options: Object.fromEntries(given),
  };
}

/** Commander would call such a flag unknown. `typed` is the command, if one was given. */
function refuseFlagsOfOtherCommands({ commands }: Command, typed: string | undefined, flags: string[]): void {
  const chosen = commands.find((command) => [command.name(), command.alias()].includes(typed ?? ""));
  if (typed !== undefined && !chosen) return;
  for (const flag of flags.map((word) => word.replace(/=.*/s, ""))) {
    const owners = commands.filter(({ options }) => options.some(({ long }) => long === flag));
    if (owners.length > 0 && !owners.some((owner) => owner === chosen))
      throw usageError(`${flag} is only for: ${owners.map((owner) => `pulse-mcp ${owner.name()}`).join(", ")}.`);
  }
}
