import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** The SDK's client, connected over stdio to the built adapter with its simulated Pulse. */
export async function connectToDemo(flags, capabilities = {}) {
  const args = [fileURLToPath(new URL("../../bin/pulse-mcp.js", import.meta.url)), "--demo", ...flags];
  const client = new Client({ name: "pulse-mcp-scripts", version: "1" }, { capabilities });
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  return client;
}
