import { chmodSync, chownSync, mkdirSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { removeLeftovers, temporaryPath } from "./leftovers.ts";

const OWNER_ONLY = 0o600;

/** A reader sees the old file or the new one, never a part. It has the owner and mode of `like`, or is owner-only. */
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
