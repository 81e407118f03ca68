import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const TEMPORARY = /\.pulse-mcp-(\d+)\.tmp$/;

/** A name beside `path` that says whose it is, since a process that is killed cannot clear up after itself. */
export function temporaryPath(path: string): string {
  return `${path}.pulse-mcp-${process.pid}.tmp`;
}

/** Removes the temporary files and folders of processes that have ended. `pattern` captures the process id. */
export function removeLeftovers(folder: string, pattern: RegExp = TEMPORARY): void {
  for (const name of readdirSync(folder)) {
    const owner = pattern.exec(name)?.[1];
    if (owner && hasEnded(Number(owner))) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks. A file with this process's own id is from an earlier bearer, as in a container.
    return pid === process.pid || !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
