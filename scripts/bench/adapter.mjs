import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const HTTP_SECRET = "fedcba9876543210".repeat(2);
const clientInfo = { name: "bench", version: "1" };

// Variables such as NODE_EXTRA_CA_CERTS slow every Node start alike, which would flatter the ratios.
const { PATH, HOME, LOCALAPPDATA, SystemRoot } = process.env;
/** What the adapter remembers of a simulated fleet must not end up among the user's own files. */
const configFolder = mkdtempSync(join(tmpdir(), "pulse-mcp-bench-"));
process.on("exit", () => rmSync(configFolder, { recursive: true, force: true }));
export const ENV = {
  PATH,
  HOME,
  LOCALAPPDATA,
  SystemRoot,
  XDG_CONFIG_HOME: configFolder,
  APPDATA: configFolder,
  PULSE_API_TOKEN: process.env.PULSE_BENCH_TOKEN ?? "0123456789abcdef".repeat(4),
  PULSE_MCP_HTTP_TOKEN: HTTP_SECRET,
};

/** How a client begins, and the `_meta` of its requests, in each revision. */
export const OPENINGS = {
  handshake: {
    revision: "2025-06-18",
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  },
  stateless: {
    revision: "2026-07-28",
    method: "server/discover",
    _meta: {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
      "io.modelcontextprotocol/clientInfo": clientInfo,
    },
  },
};

/** Drives any adapter over stdio, with no SDK in the way. */
export class Adapter {
  notifications = 0;
  #waiting = new Map();
  #lastId = 0;
  #pieces = [];

  constructor([program, ...args], url, flags = [], opening = OPENINGS.handshake) {
    this.opening = opening;
    this.child = spawn(program, [...args, "--base-url", url, ...flags], { env: ENV });
    this.child.stderr.resume();
    this.child.stdout.on("data", (chunk) => this.#read(chunk));
    this.exited = once(this.child, "exit").then(() => {
      if (this.#waiting.size > 0) throw new Error(`${program} exited without answering`);
    });
  }

  async start(leastTools = 20) {
    await this.request(this.opening.method, this.opening.params);
    if (!this.opening._meta) this.#write({ method: "notifications/initialized" });
    const { tools } = await this.request("tools/list");
    if (tools.length < leastTools) throw new Error(`only ${tools.length} tools were listed`);
  }

  /** The address at which an adapter with `--http` serves. */
  async served() {
    const [line] = await once(this.child.stderr, "data");
    return /http:\S+/.exec(line)[0];
  }

  async call(name, args) {
    const result = await this.request("tools/call", { name, arguments: args });
    if (!result || result.isError) throw new Error(`${name} failed: ${JSON.stringify(result)}`);
    return result.structuredContent;
  }

  request(method, params) {
    const id = ++this.#lastId;
    const { _meta } = this.opening;
    this.#write({ id, method, params: _meta ? { ...params, _meta } : params });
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

/** Drives an adapter over Streamable HTTP. */
export class HttpClient {
  #headers = {
    authorization: `Bearer ${HTTP_SECRET}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  #lastId = 0;

  constructor(url, opening) {
    this.url = url;
    this.opening = opening;
  }

  async start() {
    await this.request(this.opening.method, this.opening.params);
    if (!this.opening._meta) await this.#send("POST", { method: "notifications/initialized" });
    await this.request("tools/list");
    return this;
  }

  async call(name, args) {
    const result = await this.request("tools/call", { name, arguments: args });
    if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result)}`);
    return result.structuredContent;
  }

  async request(method, params = {}) {
    const { _meta, revision } = this.opening;
    const headers = _meta && { "mcp-protocol-version": revision, "mcp-method": method, "mcp-name": params.name ?? "" };
    const body = await this.#send("POST", { id: ++this.#lastId, method, params: { ...params, _meta } }, headers);
    const { result } = JSON.parse(body.slice(body.indexOf("{")));
    if (!result) throw new Error(`${method} failed: ${body}`);
    return result;
  }

  leave() {
    return this.#send("DELETE");
  }

  async #send(method, message, headers) {
    const outgoing = request(this.url, { method, headers: { ...this.#headers, ...headers } });
    const [response] = await once(outgoing.end(message && JSON.stringify({ jsonrpc: "2.0", ...message })), "response");
    const session = response.headers["mcp-session-id"];
    if (session) this.#headers["mcp-session-id"] = session;
    return text(response);
  }
}
