// Installs the dependencies if they are missing or older than the lock file, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(new URL(`../${path}`, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;
// An install that has just ended runs this as `prepare`, and may have written the lock file last.
const stale =
  process.env.npm_lifecycle_event !== "prepare" &&
  changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json");

if (stale || !changedAt("node_modules/esbuild")) {
  // The flags undo what an outer `npm install --global` or `npm pack --dry-run` passes down.
  const command = "npm ci --include=dev --ignore-scripts --global=false --dry-run=false";
  execSync(command, { cwd: new URL("..", import.meta.url), stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
