import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { messageOf } from "../../base/failure.ts";
import type { Log } from "../../base/log.ts";
import { CliError } from "../cli-error.ts";

const MIB = 1024 * 1024;

/** Clients start the adapter without a shell, so a leading `~` has to be expanded here. */
export function absolutePath(path: string): string {
  return resolve(path.replace(/^~(?=[/\\]|$)/, () => homedir()));
}

/** Reads a file. `source` is the option or variable that named it, for the error message. */
export function readSettingBytes(path: string, source: string, maxBytes: number = 4 * MIB): Buffer {
  // The error would quote the path, and here that may be a key.
  if (path.includes("-----BEGIN")) throw new CliError(`${source} takes the path of a file. Save the text in one.`);
  try {
    if (statSync(absolutePath(path)).size > maxBytes) throw new Error(`it is over ${maxBytes / MIB} MiB`);
    return readFileSync(absolutePath(path));
  } catch (error) {
    throw new CliError(`Cannot read ${source}: ${messageOf(error)}. Check its path and permissions.`);
  }
}

export function readSetting(path: string, source: string, maxBytes?: number): string {
  return new TextDecoder().decode(readSettingBytes(path, source, maxBytes));
}

export function readSecretSetting(path: string, source: string, log: Log): string {
  const text = readSetting(path, source);
  // When it is read as UTF-8, a UTF-16 file is full of zero bytes, and other encodings produce U+FFFD.
  if (text.includes("\0")) throw new CliError(`The file in ${source} is UTF-16, or not text. Save it as UTF-8.`);
  if (text.includes("\ufffd")) throw new CliError(`The file in ${source} is in another encoding. Save it as UTF-8.`);
  warnIfReadable(path, source, log);
  return text;
}

export function warnIfReadable(path: string, source: string, log: Log): void {
  // Windows has no permission bits, and reports every file as readable by all.
  if (process.platform !== "win32" && statSync(absolutePath(path)).mode & 0o044) {
    log(`Warning: the file in ${source} is readable by other users. Run chmod 600 on it.`);
  }
}
