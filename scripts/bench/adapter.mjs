import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";

/** Drives any adapter over stdio, with no SDK in the way. */
export class Adapter {
  notifications = 0;
  #waiting = new Map();
  #lastId = 0;
  #pieces = [];

  constructor([program, ...args], url, flags = []) {
    // Variables such as NODE_EXTRA_CA_CERTS slow every Node start alike, which would flatter the ratios.
    const { PATH, HOME, LOCALAPPDATA, SystemRoot } = process.env;
    const env = { PATH, HOME, LOCALAPPDATA, SystemRoot, PULSE_API_TOKEN: "0123456789abcdef".repeat(4) };
    this.child = spawn(program, [...args, "--base-url", url, ...flags], { env, stdio: ["pipe", "pipe", "ignore"] });
    this.child.stdout.on("data", (chunk) => this.#read(chunk));
    this.exited = once(this.child, "exit").then(() => {
      if (this.#waiting.size > 0) throw new Error(`${program} exited without answering`);
    });
  }

  async start(leastTools = 20) {
    await this.request("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "bench", version: "1" },
    });
    this.#write({ method: "notifications/initialized" });
    const { tools } = await this.request("tools/list");
    if (tools.length < leastTools) throw new Error(`only ${tools.length} tools were listed`);
  }

  async call(name, args) {
    const result = await this.request("tools/call", { name, arguments: args });
    if (!result || result.isError) throw new Error(`${name} failed: ${JSON.stringify(result)}`);
    return result.structuredContent;
  }

  request(method, params) {
    const id = ++this.#lastId;
    this.#write({ id, method, params });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** Resident memory in MB. */
  memory() {
    const { pid } = this.child;
    const [program, args, unit] =
      process.platform === "win32"
        ? ["powershell", [`(Get-Process -Id ${pid}).WorkingSet64`], 2 ** 20]
        : ["ps", ["-o", "rss=", "-p", pid], 1024];
    return Number(execFileSync(program, args)) / unit;
  }

  stop() {
    this.child.stdin.end();
    return this.exited;
  }

  #write(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  #read(chunk) {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      const { id, result } = JSON.parse(Buffer.concat([...this.#pieces.splice(0), chunk.subarray(start, end)]));
      if (id === undefined) this.notifications++;
      this.#waiting.get(id)?.(result);
      this.#waiting.delete(id);
      start = end + 1;
    }
    this.#pieces.push(chunk.subarray(start));
  }
}
