import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf } from "../../base/failure.ts";
import { writeAtomically } from "../files/write-atomically.ts";

/**
 * Works out an edit, and returns the function that saves it. If the edit is not possible, it throws and changes
 * nothing.
 */
export function prepareEdit(path: string, edit: (text: string) => string): () => { changed: boolean; backup?: string } {
  try {
    // The link's target is edited, so that a link into someone's dotfiles stays a link.
    const target = followLinks(path);
    const original = existsSync(target) ? readFileSync(target) : undefined;
    const edited = edit(new TextDecoder("utf-8", { fatal: true }).decode(original));
    return () => {
      if (original?.equals(Buffer.from(edited))) return { changed: false };
      const backup = original && saveBackup(target, original);
      writeAtomically(target, edited, original && statSync(target));
      return { changed: true, backup };
    };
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
