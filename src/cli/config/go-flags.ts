import { usageError } from "../cli-error.ts";
import { pasted } from "./pasted.ts";

/** Rewrites Go's flag syntax as commander's: `-name` for `--name`, and `--switch=false`. */
export function fromGoFlags(argv: string[], switches: Set<string>, valued: Set<string>): string[] {
  let rewritten: string[] = [];
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index] as string;
    if (word === "--") return [...rewritten, ...argv.slice(index)];
    const [, name, value] = /^--?([a-z][\w-]+)(?:=(.*))?$/is.exec(word) ?? [];
    const flag = `--${name}`;
    if (name === undefined) {
      rewritten.push(word);
    } else if (valued.has(flag)) {
      // Without `=`, the next word is the value, even if it looks like a flag.
      const given = value ?? argv[++index];
      rewritten.push(flag);
      if (given !== undefined) rewritten.push(given);
    } else if (/^(api-?)?token$/i.test(name)) {
      throw usageError(
        `There is no ${flag}: arguments are visible to other users. Set PULSE_API_TOKEN, or use --token-file.`,
      );
    } else if (switches.has(flag) && value !== undefined && !isOn(flag, value)) {
      rewritten = rewritten.filter((earlier) => earlier !== flag);
    } else {
      // The value of an unknown flag is dropped. It may be a secret, and commander would print it in its error.
      rewritten.push(flag);
    }
  }
  return rewritten;
}

function isOn(flag: string, text: string): boolean {
  const value = pasted(text);
  // A placeholder that was never expanded counts as off, except for --read-only, where off would allow writes.
  if (value === undefined) return flag === "--read-only";
  if (!/^(true|t|1|false|f|0)$/i.test(value)) throw usageError(`${flag} takes true or false, or no value.`);
  return /^[t1]/i.test(value);
}
