import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { StreamableHTTPClientTransport as StatelessTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createParser } from "eventsource-parser";
import { expect, onTestFinished } from "vitest";
import { BIN, connectOver, ENV, INITIALIZE, INITIALIZED, launch, rpc } from "./adapter.ts";
import { startPulse } from "./pulse.ts";
import { envelope, REVISION } from "./stateless.ts";

export const SECRET = "5ec2e75ec2e75ec2e75ec2e75ec2e7ab";
export const BEARER = { authorization: `Bearer ${SECRET}` };
const HEADERS = { ...BEARER, "content-type": "application/json", accept: "application/json, text/event-stream" };

/** The address at which a launched adapter says that it serves. */
export async function servedBy({ output }) {
  await expect.poll(() => output.stderr).toMatch(/Serving MCP at \S+\n/);
  return /Serving MCP at (\S+)/.exec(output.stderr)[1];
}

/** A simulated Pulse, and an adapter that serves it over HTTP. */
export async function startHttp(flags = [], { env = {}, scopes = undefined } = {}) {
  const pulse = await startPulse({ scopes });
  const program = launch([process.execPath, BIN, "--base-url", pulse.url, "--http", "0", ...flags], {
    env: { ...ENV, PULSE_MCP_HTTP_TOKEN: SECRET, ...env },
  });
  const url = await servedBy(program);
  return { ...program, ...clientsOf(url), pulse, url };
}

export function clientsOf(url) {
  /** Gives the response unread. A header that is `undefined` is left out. */
  const open = async (body, headers = {}, { method = body === undefined ? "GET" : "POST", path = "/mcp" } = {}) => {
    const given = Object.entries({ ...HEADERS, ...headers }).filter(([, value]) => value !== undefined);
    const outgoing = request(new URL(path, url), { method, headers: Object.fromEntries(given), agent: false });
    onTestFinished(() => void outgoing.destroy());
    const [response] = await once(outgoing.end(body), "response");
    return response.on("error", () => {});
  };
  const send = async (...args) => {
    const response = await open(...args);
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  return {
    open,
    send,
    connect({ stateless = false, ...options } = {}) {
      const Transport = stateless ? StatelessTransport : StreamableHTTPClientTransport;
      return connectOver(new Transport(new URL(url), { requestInit: { headers: BEARER } }), { stateless, ...options });
    },
    /** The headers of a new session, which has no stream open. */
    async session() {
      const headers = { "mcp-session-id": (await send(INITIALIZE)).headers["mcp-session-id"] };
      await send(INITIALIZED, headers);
      return headers;
    },
  };
}

/** The body and headers of a request in revision 2026-07-28. */
export function statelessRequest(method, params = {}, _meta = envelope()) {
  const headers = { "mcp-protocol-version": REVISION, "mcp-method": method, "mcp-name": params.name };
  return [rpc(1, method, { ...params, _meta }), headers];
}

/** The messages of a stream, as they come. */
export function messagesOf(response) {
  const messages = [];
  const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data)) });
  response.setEncoding("utf8").on("data", (chunk) => parser.feed(chunk));
  return messages;
}
