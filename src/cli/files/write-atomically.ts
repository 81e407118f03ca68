import { chmodSync, chownSync, mkdirSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { removeLeftovers, temporaryPath } from "./leftovers.ts";

const OWNER_ONLY = 0o600;

/**
 * Replaces a file in one step, so that a reader never sees half of it. The file gets the owner and the mode of `like`,
 * or else is readable by its owner only.
 */
export function writeAtomically(path: string, content: string | Buffer, like?: Stats): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  removeLeftovers(dirname(path));
  const temporary = temporaryPath(path);
  try {
    writeFileSync(temporary, content, { mode: OWNER_ONLY, flag: "wx", flush: true });
    if (like) chmodSync(temporary, like.mode & 0o777);
    if (like && like.uid !== statSync(temporary).uid) chownSync(temporary, like.uid, like.gid);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
