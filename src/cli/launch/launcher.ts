import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext, Script } from "node:vm";
import type { main } from "../main.ts";
import { codeCache } from "./code-cache.ts";

/** The build fills this in with the bundles that go through the code cache, named as `require` names them. */
declare const CACHED_BUNDLES: string[];

/** Optimising undici's HTTP parser costs 10 MB and delays exit, and makes no call measurably faster. */
const WASM_OPTIMISERS = ["wasm-tier-up", "wasm-dynamic-tiering"];
/** Reading the manifest would wake this compiler for code that is then done, at a cost of 2 MB and some milliseconds. */
const JS_OPTIMISER = "turbofan";
/** In milliseconds. By then the client has its list of tools, and the user has not asked anything yet. */
const IDLE_AFTER = 100;

let switchedOff: string[] = [];

/** Starts the program. Its bundles are compiled through V8's code cache, which Node 20 does not offer for `require`. */
export function launch(script: string): void {
  const unsaved: (() => void)[] = [];

  const load = (name: string): unknown => {
    if (!CACHED_BUNDLES.includes(name)) return require(name);
    const filename = join(__dirname, name);
    const source = readFileSync(filename);
    const cache = codeCache(filename, source);
    const cachedData = cache.read();
    // V8 accepts a cache only under the flags that it was made with, so restore the default flags while compiling.
    const earlier = switchOffOnly([]);
    // The build keeps these bundles ASCII, and latin1 is the fastest way from there to a string.
    const compiled = new Script(source.toString("latin1"), { filename, cachedData });
    switchOffOnly(earlier);
    if (!cachedData || compiled.cachedDataRejected) unsaved.push(() => cache.write(compiled.createCachedData()));
    const bundle = { exports: {} };
    compiled.runInThisContext()(bundle, bundle.exports, load);
    return bundle.exports;
  };

  // Changing a V8 flag also invalidates the code caches of Node's own modules. So the change waits until those are
  // loaded, but still comes before the first request to Pulse.
  const onLoaded = (): void => process.nextTick(switchOffOnly, WASM_OPTIMISERS);
  const onServing = (started: Promise<void>): void => {
    process.nextTick(switchOffOnly, [...WASM_OPTIMISERS, JS_OPTIMISER]);
    void started.then(() => setImmediate(switchOffOnly, WASM_OPTIMISERS));
    void started.then(() => setTimeout(collectGarbage, IDLE_AFTER).unref());
    // Caches are saved at exit, when they also hold the functions that were compiled on first use.
    process.on("exit", () => {
      switchOffOnly([]);
      for (const save of unsaved) save();
    });
  };
  void (load("./main.js") as { main: typeof main }).main({ script, onLoaded, onServing });
}

/** Start-up leaves the heap just short of its first full collection, which would slow the first large answer by a third. */
function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("globalThis.gc?.()");
  setFlagsFromString("--no-expose-gc");
}

/** Switches off these features of V8, and the others on again. Returns those that were off before. */
function switchOffOnly(features: string[]): string[] {
  const earlier = switchedOff;
  for (const feature of earlier) setFlagsFromString(`--${feature}`);
  for (const feature of features) setFlagsFromString(`--no-${feature}`);
  switchedOff = features;
  return earlier;
}
