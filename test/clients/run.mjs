// Runs the tests with real clients, in a network namespace that has only loopback where the system allows one.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const vitest = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));
const tests = [process.execPath, vitest, "run", "--mode", "clients", ...process.argv.slice(2)];
const namespace = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const run = ([command, ...args], stdio) => spawnSync(command, args, { stdio }).status ?? 1;

const isolated = run([...namespace, "true"], "ignore") === 0;
if (!isolated) console.log("No network namespace (unshare, ip): only a proxy that refuses keeps the clients offline.");
process.exitCode = run(isolated ? [...namespace, ...tests] : tests, "inherit");
