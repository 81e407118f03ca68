import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { messageOf } from "../base/failure.ts";
import { OWNER_ONLY, writeAtomically } from "./write-atomically.ts";

/** Works out an edit, and gives the function that saves it. Throws, having touched nothing, if it cannot be made. */
export function prepareEdit(path: string, edit: (text: string) => string): () => { changed: boolean; backup?: string } {
  try {
    // A link into someone's dotfiles stays a link.
    const target = existsSync(path) ? realpathSync(path) : path;
    const original = existsSync(target) ? readFileSync(target) : undefined;
    const edited = edit(new TextDecoder("utf-8", { fatal: true }).decode(original));
    return () => {
      if (original?.equals(Buffer.from(edited))) return { changed: false };
      const backup = original && saveBackup(target, original);
      writeAtomically(target, edited, original ? statSync(target).mode & 0o777 : OWNER_ONLY);
      return { changed: true, backup };
    };
  } catch (error) {
    throw new Error(
      `${path} was left alone: ${messageOf(error)}. Correct that, save it as UTF-8, and run setup again; --print shows the entry.`,
    );
  }
}

/** No backup is ever overwritten. It is owner-only, since the entry that it keeps may hold a token. */
function saveBackup(path: string, content: Buffer): string {
  let backup = `${path}.bak`;
  for (let number = 2; existsSync(backup); number++) backup = `${path}.${number}.bak`;
  writeFileSync(backup, content, { mode: OWNER_ONLY, flag: "wx", flush: true });
  return backup;
}
