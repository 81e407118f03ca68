import { usageError } from "../cli-error.ts";
import { pasted } from "./pasted.ts";

/** Flags that people bring from Pulse's own programs, each with what to do in its place. */
const NOT_OFFERED: [flag: RegExp, advice: string][] = [
  [/^--(api-?)?token$/i, "arguments are visible to other users. Set PULSE_API_TOKEN, or use --token-file."],
  [/^--profile$/, "pulse-mcp cannot read what pulse auth login saved. Run pulse-mcp setup, which stores a connection."],
];
const ALIASES: Record<string, string> = { "--api-url": "--base-url" };

export interface KnownFlags {
  switches: Set<string>;
  valued: Set<string>;
}

interface Words {
  /** The command and its arguments. */
  operands: string[];
  /** Each is `--name`, `--name=value`, or a single letter such as `-h`. */
  flags: string[];
  /** `--` and all that follows it. */
  rest: string[];
}

/**
 * Sorts a command line, so that a flag means the same before and after the command. It also rewrites Go's syntax as
 * commander's: `-name` for `--name`, and `--switch=false`.
 */
export function sortWords(argv: string[], known: KnownFlags): Words {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const words: Words = { operands: [], flags: [], rest: argv.slice(end) };
  for (let index = 0; index < end; index++) {
    const word = argv[index] as string;
    const { flag, value } = splitFlag(word);
    if (flag === undefined) {
      (/^-./.test(word) ? words.flags : words.operands).push(word);
    } else if (known.valued.has(flag)) {
      words.flags.push(`${flag}=${value ?? valueAfter(flag, argv[++index], known)}`);
    } else if (known.switches.has(flag) && value !== undefined && !isOn(flag, value)) {
      words.flags = words.flags.filter((earlier) => earlier !== flag);
    } else {
      const [, advice] = NOT_OFFERED.find(([pattern]) => pattern.test(flag)) ?? [];
      if (advice) throw usageError(`There is no ${flag}: ${advice}`);
      // The value of an unknown flag is dropped. It may be a secret, and commander would print it in its error.
      words.flags.push(flag);
    }
  }
  return words;
}

function splitFlag(word: string): { flag?: string; value?: string } {
  const [, name, value] = /^--?([a-z][\w-]+)(?:=(.*))?$/is.exec(word) ?? [];
  return name === undefined ? {} : { flag: ALIASES[`--${name}`] ?? `--${name}`, value };
}

/** Taking a flag as a value would also lose that flag, which may be a guard such as `--read-only`. */
function valueAfter(flag: string, next: string | undefined, { switches, valued }: KnownFlags): string {
  if (next === undefined) throw usageError(`${flag} needs a value.`);
  const { flag: named = "" } = splitFlag(next);
  // Word processors turn two hyphens into a dash. A value may begin with one hyphen, as in `--since -7d`.
  const isFlag = /^(--|[\u2013\u2014]|-(h|V|help)$)/.test(next) || switches.has(named) || valued.has(named);
  if (isFlag)
    throw usageError(`${flag} needs a value, but another flag follows it. If that is the value, write ${flag}=VALUE.`);
  return next;
}

function isOn(flag: string, text: string): boolean {
  const value = pasted(text);
  // A placeholder that was never expanded counts as off, except for --read-only, where off would allow writes.
  if (value === undefined) return flag === "--read-only";
  if (!/^(true|t|1|false|f|0)$/i.test(value)) throw usageError(`${flag} takes true or false, or no value.`);
  return /^[t1]/i.test(value);
}
