import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { codeCache } from "./code-cache.ts";
import type { main } from "./main.ts";

/** Runs the main bundle through V8's code cache, which Node 20 does not offer for `require`. */
export function launch(script: string): void {
  const filename = join(__dirname, "main.js");
  const source = readFileSync(filename);
  const cache = codeCache(__dirname, source);
  const cachedData = cache.read();
  const compiled = new Script(source.toString(), { filename, cachedData });
  const bundle = { exports: {} as { main: typeof main } };
  compiled.runInThisContext()(bundle, bundle.exports, require);

  const onServing = (): void => {
    // At exit the cache also holds the functions that were compiled on first use.
    if (!cachedData || compiled.cachedDataRejected) process.on("exit", () => cache.write(compiled.createCachedData()));
  };
  void bundle.exports.main({ script, onServing });
}
