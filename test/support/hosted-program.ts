// Runs the built program inside the test's own process, which costs a fraction of starting Node. Each run evaluates
// the bundles afresh, so no state passes between runs, and has its own `process`, clocks, timers and sockets.
import { Console } from "node:console";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { compileFunction } from "node:vm";

const realRequire = createRequire(import.meta.url);
// A test may fake its own clocks later.
const real = { Date, setTimeout, setInterval, clearTimeout, now: performance.now.bind(performance) };
const OWN_GLOBALS = [
  "globalThis",
  "process",
  "console",
  "Date",
  "performance",
  "setTimeout",
  "setInterval",
  "clearTimeout",
];
const compiledFiles = new Map();

/** Starts the program whose script is `bin`, and gives a stand-in for its `ChildProcess`. */
export function hostProgram(bin, args, { env, preload }) {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr, exitCode: null, signalCode: null });
  const lifetime = new Lifetime();

  const end = (exitCode, signalCode) => {
    if (lifetime.isOver) return;
    lifetime.end();
    Object.assign(child, { exitCode, signalCode });
    child.emit("exit", exitCode, signalCode);
    const drained = [stdout, stderr].map((stream) => finished(stream.end().resume()));
    Promise.allSettled(drained).then(() => child.emit("close", exitCode, signalCode));
  };
  const events = new EventEmitter();
  child.kill = (signal = "SIGTERM") => lifetime.isOver || events.emit(signal, signal) || end(null, signal);

  const ownProcess = overlay(process, {
    argv: [process.execPath, bin, ...args],
    env,
    stdin,
    stdout: lifetime.output(stdout),
    stderr: lifetime.output(stderr),
    exitCode: undefined,
    on: (...listener) => events.on(...listener) && ownProcess,
    once: (...listener) => events.once(...listener) && ownProcess,
    off: (...listener) => events.off(...listener) && ownProcess,
    exit(code = 0) {
      if (!lifetime.isOver) events.emit("exit", code);
      end(code, null);
    },
  });
  const load = loader(globalsFor(ownProcess, lifetime), builtinsFor(ownProcess, lifetime));
  if (preload) load(preload);
  const { main } = load(resolve(bin, "../../dist/main.js"));
  setImmediate(() => main({ script: bin, onLoaded() {}, onServing() {} }));
  return child;
}

/** Ends what the system would end with a process. Code that is still pending afterwards can reach nothing. */
class Lifetime {
  isOver = false;
  #stops = [];

  /** Gives `create`, with each thing that it makes stopped at the end. */
  track(create, stop) {
    return (...args) => {
      const thing = create(...args);
      if (this.isOver) stop(thing);
      else this.#stops.push(() => stop(thing));
      return thing;
    };
  }

  output(stream) {
    return overlay(stream, { write: (...args) => this.isOver || stream.write(...args) });
  }

  end() {
    this.isOver = true;
    for (const stop of this.#stops.splice(0)) stop();
  }
}

/** `target`, with some properties replaced. Whatever is assigned leaves `target` as it was. */
function overlay(target, replaced) {
  return new Proxy(target, {
    get: (_, key) => (Object.hasOwn(replaced, key) ? replaced[key] : target[key]),
    set: (_, key, value) => Reflect.set(replaced, key, value),
  });
}

function globalsFor(ownProcess, lifetime) {
  const globals = overlay(globalThis, {
    process: ownProcess,
    console: new Console(ownProcess.stdout, ownProcess.stderr),
    Date: overlay(real.Date, {}),
    performance: overlay(performance, { now: real.now }),
    setTimeout: lifetime.track(real.setTimeout, real.clearTimeout),
    setInterval: lifetime.track(real.setInterval, real.clearTimeout),
    // The tests' own zod keeps its settings here.
    __zod_globalConfig: undefined,
    __zod_globalRegistry: undefined,
  });
  globals.globalThis = globals;
  return globals;
}

/** What one run sees differently in Node's own modules, by the name of the module. */
function builtinsFor(ownProcess, lifetime) {
  const [http, net, tls] = ["http", "net", "tls"].map(realRequire);
  const destroy = (socket) => socket.destroy();
  return {
    process: ownProcess,
    os: overlay(realRequire("os"), {
      homedir: () => ownProcess.env[process.platform === "win32" ? "USERPROFILE" : "HOME"],
    }),
    net: overlay(net, { connect: lifetime.track(net.connect, destroy) }),
    tls: overlay(tls, { connect: lifetime.track(tls.connect, destroy) }),
    http: overlay(http, {
      createServer: lifetime.track(http.createServer, (server) => server.close().closeAllConnections()),
    }),
    diagnostics_channel: ownChannels(lifetime),
  };
}

/** Node's own channels cannot serve, since Node 24 aborts once a process has named about a thousand of them. */
function ownChannels(lifetime) {
  const messages = new EventEmitter();
  const subscribe = (name, listener) => void messages.on(name, listener);
  const channel = (name) => ({
    get hasSubscribers() {
      return !lifetime.isOver && messages.listenerCount(name) > 0;
    },
    subscribe: (listener) => subscribe(name, listener),
    publish: (message) => void (lifetime.isOver || messages.emit(name, message, name)),
  });
  return overlay(realRequire("diagnostics_channel"), { channel, subscribe });
}

/** A `require` that has its own copy of each file. */
function loader(globals, builtins) {
  const modules = new Map();
  return function load(path) {
    if (modules.has(path)) return modules.get(path).exports;
    const module = { exports: {} };
    modules.set(path, module);
    const require = (name) =>
      isBuiltin(name) ? (builtins[name.replace("node:", "")] ?? realRequire(name)) : load(resolve(dirname(path), name));
    compiled(path)(module, module.exports, require, ...OWN_GLOBALS.map((name) => globals[name]));
    return module.exports;
  };
}

function compiled(path) {
  if (!compiledFiles.has(path)) {
    const source = readFileSync(path, "utf8");
    // The bundles that go through the code cache are functions already.
    const body = source.startsWith("(function(module,") ? `${source}(module, exports, require)` : source;
    const parameters = ["module", "exports", "require", ...OWN_GLOBALS];
    compiledFiles.set(path, compileFunction(body, parameters, { filename: basename(path) }));
  }
  return compiledFiles.get(path);
}
