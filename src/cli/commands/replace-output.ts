import {
  appendFileSync,
  chownSync,
  existsSync,
  readFileSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { writeAtomically } from "../../base/files.ts";

/** The file can be written to, but not replaced: its folder is closed, it is another user's, or it is a mount. */
const CANNOT_BE_REPLACED = ["EACCES", "EPERM", "EROFS", "EBUSY"];

/** Writes a file that the user named as a shell's `>` would, except that a failure leaves the old content whole. */
export function replaceOutput(path: string, content: string): void {
  const isNew = !existsSync(path);
  // This gives a new file the permissions that the user's umask asks for, and fails if its folder is missing.
  if (isNew) appendFileSync(path, "");
  const old = statSync(path);
  try {
    // A device or a pipe, such as /dev/stdout, must stay what it is.
    if (!old.isFile()) writeFileSync(path, content);
    else if (!tryToReplace(realpathSync(path), content, old)) overwrite(path, content);
  } catch (error) {
    if (isNew) rmSync(realpathSync(path));
    throw error;
  }
}

function tryToReplace(path: string, content: string, old: Stats): boolean {
  try {
    writeAtomically(path, content, old);
    if (statSync(path).gid !== old.gid) chownSync(path, old.uid, old.gid);
    return true;
  } catch (error) {
    if (CANNOT_BE_REPLACED.includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}

/** The file is not emptied first, so it keeps its room on a full disk, and the old content can be put back. */
function overwrite(path: string, content: string): void {
  const old = readFileSync(path);
  try {
    writeFileSync(path, content, { flag: "r+" });
  } catch (error) {
    truncateSync(path, old.length);
    writeFileSync(path, old, { flag: "r+" });
    throw error;
  }
  truncateSync(path, Buffer.byteLength(content));
}
