// Installs the dependencies if they are missing or older than the lock file, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(new URL(`../${path}`, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  execSync("npm ci --include=dev --ignore-scripts", { cwd: new URL("..", import.meta.url), stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
