import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { afterAll, beforeAll } from "vitest";
import { ROOT, SCRATCH } from "./files.ts";
import { hostProgram } from "./hosted-program.ts";

export const BIN = join(ROOT, "bin", "pulse-mcp.js");

/** Node and the system read these for a whole process. */
const PROCESS_WIDE = /^(TZ|LANG|LC_|NODE_(?!OPTIONS)|SSL_|OPENSSL_|UV_)/;
/** `setup` starts other programs, and an audit log is shared out by process id. */
const NEEDS_A_PROCESS = /^(setup$|--?audit-log)/;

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
export function tryToHost([command, script, ...args], { env, ownProcess = false, ...otherOptions }) {
  const [, preload] = /^--require (".*\.cjs")$/.exec(env.NODE_OPTIONS) ?? [];
  const canHost =
    command === process.execPath &&
    script === BIN &&
    // Only a real start goes through the code cache, so a test that chooses its folder wants one.
    [undefined, SCRATCH].includes(env.XDG_CACHE_HOME) &&
    (preload || !env.NODE_OPTIONS) &&
    Object.values(otherOptions).every((option) => option === undefined) &&
    !Object.keys(env).some((name) => PROCESS_WIDE.test(name)) &&
    !args.some((argument) => NEEDS_A_PROCESS.test(argument));
  if (ownProcess || !mayHost || !canHost) return undefined;
  const given = Object.entries(env).filter(([, value]) => value !== undefined);
  return hostProgram(BIN, args, {
    env: Object.fromEntries(given.map(([name, value]) => [name, String(value)])),
    preloads: preload ? [JSON.parse(preload)] : [],
  });
}

export function startProgram(command, options) {
  return tryToHost(command, options) ?? spawn(command[0], command.slice(1), options);
}

/** A client's end of stdio to a hosted program. Only the SDK's class for servers takes streams, and either end is alike. */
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
