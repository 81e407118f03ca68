import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { messageOf } from "../../base/failure.ts";
import type { Log } from "../../base/log.ts";
import { CliError } from "../cli-error.ts";

const MIB = 1024 * 1024;

/** No shell stands between a client's configuration and the adapter, so `~` is expanded here. */
export function absolutePath(path: string): string {
  return resolve(path.replace(/^~(?=[/\\]|$)/, () => homedir()));
}

/** `source` is the option or variable that named the file. */
export function readSetting(path: string, source: string, maxBytes: number = 4 * MIB): string {
  try {
    if (statSync(absolutePath(path)).size > maxBytes) throw new Error(`it is over ${maxBytes / MIB} MiB`);
    return new TextDecoder().decode(readFileSync(absolutePath(path)));
  } catch (error) {
    throw new CliError(`Cannot read ${source}: ${messageOf(error)}. Check its path and permissions.`);
  }
}

export function readSecretSetting(path: string, source: string, log: Log): string {
  const text = readSetting(path, source);
  // Read as UTF-8, UTF-16 is full of zeros, and bytes that make no sense become U+FFFD.
  if (text.includes("\0")) throw new CliError(`The file in ${source} is UTF-16, or not text. Save it as UTF-8.`);
  if (text.includes("\ufffd")) throw new CliError(`The file in ${source} is in another encoding. Save it as UTF-8.`);
  // Windows has no such bits, and reports every file as readable by all.
  if (process.platform !== "win32" && statSync(absolutePath(path)).mode & 0o044) {
    log(`Warning: the file in ${source} is readable by other users. Run chmod 600 on it.`);
  }
  return text;
}
