// Changing files so that neither a killed process nor a second process at the same moment loses anything.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Clock } from "./clock.ts";
import { randomId } from "./text.ts";
import { MINUTE, SECOND } from "./time.ts";

const OWNER_ONLY = 0o600;
const TEMPORARY = /\.pulse-mcp-(\d+)\.tmp$/;
/** Work under a lock takes milliseconds, so a claim that stays for this long was left by a killed process. */
const MAX_HOLD = 10 * SECOND;
const MAX_WAIT = MINUTE;
const MAX_PAUSE = 50;

/**
 * Replaces a file in one step, so that a reader never sees half of it. The file gets the owner and the mode of `like`,
 * or else is readable by its owner only.
 */
export function writeAtomically(path: string, content: string | Buffer, like?: fs.Stats): void {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  removeLeftovers(dirname(path));
  const temporary = `${path}.pulse-mcp-${process.pid}.tmp`;
  try {
    fs.writeFileSync(temporary, content, { mode: OWNER_ONLY, flag: "wx", flush: true });
    if (like) fs.chmodSync(temporary, like.mode & 0o777);
    if (like && like.uid !== fs.statSync(temporary).uid) fs.chownSync(temporary, like.uid, like.gid);
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** Removes the temporary files and folders of processes that have ended. Their names hold the process id. */
export function removeLeftovers(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const owner = Number(TEMPORARY.exec(name)?.[1]);
    // A file with this process's own id was left by an earlier process that had the same id, as happens in a container.
    if (owner && (owner === process.pid || !isRunning(owner)))
      fs.rmSync(join(folder, name), { recursive: true, force: true });
  }
}

export function isRunning(pid: number): boolean {
  try {
    // Signal 0 only tests whether a process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/**
 * Runs `work` while no other caller, in any process, does so for the same file. `work` must read the file, change it
 * and write it, and must not wait for anything.
 *
 * A caller puts a claim beside the file, and goes ahead only if it then sees no other. Each claim has a name of its own,
 * so removing an abandoned one can never remove a newer one. Neither process ids nor dates decide which are abandoned,
 * since containers and machines that share a folder agree on neither.
 */
export async function withFileLock<Result>(path: string, clock: Clock, work: () => Result): Promise<Result> {
  const [folder, prefix] = [dirname(path), `${basename(path)}.pulse-mcp-lock-`];
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const firstSeen = new Map<string, number>();
  const deadline = clock.monotonic() + MAX_WAIT;
  while (clock.monotonic() < deadline) {
    const own = prefix + randomId();
    fs.writeFileSync(join(folder, own), "", { mode: OWNER_ONLY });
    try {
      const others = fs.readdirSync(folder).filter((name) => name.startsWith(prefix) && name !== own);
      if (others.length === 0) return work();
      const now = clock.monotonic();
      for (const claim of others) {
        const since = firstSeen.get(claim) ?? now;
        firstSeen.set(claim, since);
        if (now - since > MAX_HOLD) fs.rmSync(join(folder, claim), { force: true });
      }
    } finally {
      fs.rmSync(join(folder, own), { force: true });
    }
    await clock.sleep(Math.random() * MAX_PAUSE);
  }
  throw new Error(`Other processes kept changing the file for a minute, so it was left alone. Try again.`);
}
