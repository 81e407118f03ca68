import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { Clock } from "../../base/clock.ts";
import { messageOf } from "../../base/failure.ts";
import { withFileLock, writeAtomically } from "../../base/files.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { readSetting } from "../config/setting-files.ts";
import type { ConfigSource } from "./client-profile.ts";

type Edit = (text: string) => string;

/** Edits a configuration file, and keeps a backup. Another `setup` that runs at the same moment waits for its turn. */
export async function saveEdit(path: string, edit: Edit): Promise<{ changed: boolean; backup?: string }> {
  // A file that needs no change needs no lock either, and may be in a folder that cannot be written to.
  const { target, isChange } = tryEdit(path, edit);
  if (!isChange) return { changed: false };
  return withFileLock(target, new Clock(), () => {
    const { original, edited } = tryEdit(path, edit);
    const backup = original && saveBackup(target, original);
    writeAtomically(target, edited, original && statSync(target));
    return { changed: true, backup };
  });
}

/** Works out an edit, and writes nothing. It throws if the edit is not possible. */
export function tryEdit(
  path: string,
  edit: Edit,
): { target: string; original: Buffer | undefined; edited: string; isChange: boolean } {
  try {
    // The link's target is edited, so that a link into someone's dotfiles stays a link.
    const target = followLinks(path);
    const original = existsSync(target) ? readFileSync(target) : undefined;
    const edited = edit(new TextDecoder("utf-8", { fatal: true }).decode(original));
    return { target, original, edited, isChange: !original?.equals(Buffer.from(edited)) };
  } catch (error) {
    throw new Error(
      `${path} was left alone: ${messageOf(error)}. Correct that, save it as UTF-8, and run setup again; --print shows the entry.`,
    );
  }
}

/** Unlike `realpath`, it also follows a link to a file that is yet to be written. */
function followLinks(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) return realpathSync(path);
  return lstatSync(path, { throwIfNoEntry: false }) ? followLinks(resolve(dirname(path), readlinkSync(path))) : path;
}

/** Saves a backup under a name that is not taken. Only its owner can read it, since an old entry may hold a token. */
function saveBackup(path: string, content: Buffer): string {
  let backup = `${path}.bak`;
  for (let number = 2; existsSync(backup); number++) backup = `${path}.${number}.bak`;
  writeAtomically(backup, content);
  return backup;
}

/** The limit is high because Claude Code keeps its history in its configuration file. */
const MAX_CONFIG_BYTES = 256 * 1024 * 1024;

/** Parses as much of a configuration as it can, and never throws. */
export function parseConfig(text: string, toml: boolean = false): JsonObject {
  try {
    return asObject(toml ? parseToml(text, { integersAsBigInt: "asNeeded" }) : parseJsonc(text));
  } catch {
    return {};
  }
}

/** A file that cannot be read counts as empty, as it does for the client. */
export function readConfig(path: string, toml: boolean = path.endsWith(".toml")): ConfigSource {
  try {
    return { place: path, config: parseConfig(readSetting(path, path, MAX_CONFIG_BYTES), toml) };
  } catch {
    return { place: path, config: {} };
  }
}
