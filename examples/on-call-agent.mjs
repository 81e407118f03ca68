// An unattended agent: it restarts a container that gets a critical finding, and closes the finding
// only if Pulse verifies the restart. Its arguments go to pulse-mcp:
//   PULSE_API_TOKEN=… node examples/on-call-agent.mjs --base-url https://pulse.example.com
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "on-call-agent", version: "1" });

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

async function restart({ findingId, resourceId, resourceName, title }) {
  const { resourceId: canonicalId, capabilities } = await call("list_resource_capabilities", { resourceId });
  if (!capabilities.some(({ name }) => name === "restart")) return `${resourceName} cannot be restarted`;
  const request = {
    requestId: findingId,
    resourceId: canonicalId,
    capabilityName: "restart",
    reason: title,
    requestedBy: "agent:on-call",
  };
  const { actionId, requiresApproval } = await call("plan_action", request);
  if (requiresApproval) await call("decide_action", { actionId, outcome: "approved" });
  const { outcome } = await call("execute_action", { actionId });
  if (outcome.verification === "verified") await call("resolve_finding", { finding_id: findingId });
  return `${resourceName}: ${outcome.summary}`;
}

client.fallbackNotificationHandler = async ({ method, params }) => {
  const payload = params?.payload;
  if (method === "notifications/stream.gap")
    console.log(`Possibly missed since ${payload.from}: ${payload.unrecovered.join(", ")}`);
  if (method === "notifications/finding.created" && payload.severity === "critical") {
    console.log(await restart(payload).catch((error) => `${payload.resourceName} needs a person: ${error.message}`));
  }
};

const adapter = fileURLToPath(new URL("../bin/pulse-mcp.js", import.meta.url));
const args = [adapter, "--emit-notifications", "--confirm", "off", ...process.argv.slice(2)];
await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env }));
console.log("Waiting for critical findings.");
