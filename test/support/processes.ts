import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { afterAll, beforeAll } from "vitest";
import { ROOT, SCRATCH } from "./files.ts";
import { hostProgram } from "./hosted-program.ts";

export const BIN = join(ROOT, "bin", "pulse-mcp.js");

/** Node and the system read these for a whole process. */
const PROCESS_WIDE = /^(TZ|LANG|LC_|NODE_(?!OPTIONS)|SSL_|OPENSSL_|UV_)/;
const FIRST_FOLDER = process.cwd();

const hostsByDefault = ["test", "stateless"].includes(import.meta.env.MODE);
let mayHost = hostsByDefault;

/** Has the tests of this file, or of this `describe`, start the program as a process of its own. */
export function useRealProcesses() {
  beforeAll(() => {
    mayHost = false;
  });
  afterAll(() => {
    mayHost = hostsByDefault;
  });
}

/** Starts the built program in this process. Gives `undefined` for a command that needs a process of its own. */
export function tryToHost([command, script, ...args], { ownProcess = false, ...options }) {
  const isProgram = command === process.execPath && script === BIN;
  if (!isProgram || !mayHost || ownProcess || needsProcess(args, options)) return undefined;
  const { env, cwd } = options;
  const given = Object.entries(env).filter(([, value]) => value !== undefined);
  const child = hostProgram(BIN, args, {
    env: Object.fromEntries(given.map(([name, value]) => [name, String(value)])),
    preload: preloadIn(env),
  });
  if (cwd) {
    process.chdir(cwd);
    child.on("exit", () => process.chdir(FIRST_FOLDER));
  }
  return child;
}

function needsProcess(args, { env, cwd, ...otherOptions }) {
  const reasons = [
    Object.keys(otherOptions).length > 0,
    Object.keys(env).some((name) => PROCESS_WIDE.test(name)),
    env.NODE_OPTIONS && !preloadIn(env),
    // Only a real start goes through the code cache, so a test that chooses its folder wants one.
    ![undefined, SCRATCH].includes(env.XDG_CACHE_HOME),
    // Another run has the working folder.
    cwd && process.cwd() !== FIRST_FOLDER,
    // An audit log is shared out by process id.
    args.some((argument) => /^--?audit-log/.test(argument)),
  ];
  return reasons.some(Boolean);
}

/** Only the preloads in this folder are known to leave the rest of a process alone. */
function preloadIn({ NODE_OPTIONS = "" }) {
  const path = JSON.parse(/^--require ("[^"]+")$/.exec(NODE_OPTIONS)?.[1] ?? '""');
  return dirname(path) === join(ROOT, "test", "support") ? path : undefined;
}

export function startProgram(command, options) {
  return tryToHost(command, options) ?? spawn(command[0], command.slice(1), options);
}

/** A client's end of stdio to a hosted program. Only the SDK's class for servers takes streams. Both ends are alike. */
export class HostedTransport extends StdioServerTransport {
  #child;
  #closed;
  /** With these two, the new SDK knows a transport for stdio. */
  pid = null;
  stderr;

  constructor(child) {
    super(child.stdout, child.stdin);
    this.#child = child;
    this.#closed = once(child, "close").then(() => super.close());
    this.stderr = child.stderr;
  }

  /** As the SDK does for a process: end its input, and give it two seconds. */
  async close() {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), 2000);
    await this.#closed;
    clearTimeout(timer);
  }
}
