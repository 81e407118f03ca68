import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const TEMPORARY = /\.pulse-mcp-(\d+)\.tmp$/;

/**
 * A temporary name beside `path`. It holds the process id, so that a later run can remove what a killed process left.
 */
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
    // Signal 0 only tests whether a process exists. A file with this process's own id was left by an earlier process
    // that had the same id, as happens in a container.
    return pid === process.pid || !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
