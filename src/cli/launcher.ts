import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { codeCache } from "./code-cache.ts";
import type { main } from "./main.ts";

/** Runs the main bundle through V8's code cache, which Node 20 does not offer for `require`. */
export function launch(script: string): void {
  const filename = join(__dirname, "main.js");
  const source = readFileSync(filename);
  const cache = codeCache(__dirname, source);
  const cachedData = cache.read();
  // The build keeps the bundle ASCII, and latin1 is the fastest way from there to a string.
  const compiled = new Script(source.toString("latin1"), { filename, cachedData });
  const bundle = { exports: {} as { main: typeof main } };
  compiled.runInThisContext()(bundle, bundle.exports, require);

  const onServing = (): void => {
    // A changed flag voids every code cache, so this waits until all is loaded, but comes before any I/O.
    process.nextTick(optimiseWebAssembly, false);
    if (cachedData && !compiled.cachedDataRejected) return;
    // At exit the cache also holds the functions that were compiled on first use.
    process.on("exit", () => {
      optimiseWebAssembly(true);
      cache.write(compiled.createCachedData());
    });
  };
  void bundle.exports.main({ script, onServing });
}

/** Optimising undici's HTTP parser costs 10 MB and delays exit, and makes no call measurably faster. */
function optimiseWebAssembly(on: boolean): void {
  for (const flag of ["wasm-tier-up", "wasm-dynamic-tiering"]) setFlagsFromString(`--${on ? "" : "no-"}${flag}`);
}
