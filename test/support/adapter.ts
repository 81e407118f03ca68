import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { AjvJsonSchemaValidator as StatelessValidator } from "@modelcontextprotocol/client/validators/ajv";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { onTestFinished } from "vitest";
import { ROOT, SCRATCH } from "./files.ts";
import { awayFromHome } from "./home.ts";
import { BIN, HostedTransport, startProgram, tryToHost } from "./processes.ts";
import { startPulse, TOKEN } from "./pulse.ts";
import { checkResult } from "./results.ts";
import { StatelessClient, StatelessStdioTransport } from "./stateless.ts";
import { timeMachine } from "./time.ts";

export { BIN };
export const YES = { action: "accept", content: { confirm: true } };
export const ENV = {
  PULSE_API_TOKEN: TOKEN,
  XDG_CACHE_HOME: SCRATCH,
  NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, "test", "support", "prompt-stream.cjs"))}`,
};

/** Whether this is `npm run test:stateless`, where a client opens with revision 2026-07-28. */
export const STATELESS = import.meta.env.MODE === "stateless";

/** An SDK's client, over stdio to any command. */
export async function connectTo(
  [command, ...args],
  { env = {}, stateless = STATELESS, ownProcess = false, ...options } = {},
) {
  const away = awayFromHome(env);
  const hosted = tryToHost([command, ...args], { env: away, ownProcess });
  const Transport = stateless ? StatelessStdioTransport : StdioClientTransport;
  const transport = hosted ? new HostedTransport(hosted) : new Transport({ command, args, env: away, stderr: "pipe" });
  const adapter = await connectOver(transport, { stateless, ...options });
  // This runs before the client closes, which would wait for the calls that the test has left in flight.
  onTestFinished(() => void hosted?.kill("SIGKILL"));
  return adapter;
}

/** An SDK's client would compile every tool's output schema again each time that it lists the tools. */
function compilingOnce(validator) {
  const compiled = new Map();
  return {
    getValidator(schema) {
      const text = JSON.stringify(schema);
      if (!compiled.has(text)) compiled.set(text, validator.getValidator(schema));
      return compiled.get(text);
    },
  };
}
const VALIDATOR = compilingOnce(new AjvJsonSchemaValidator());
const STATELESS_VALIDATOR = compilingOnce(new StatelessValidator());

/** With `answer`, the client can ask its user. */
export async function connectOver(
  transport,
  { stateless = false, answer = undefined, name = "test", declares = {} } = {},
) {
  const capabilities = { ...(answer && { elicitation: {} }), ...declares };
  const jsonSchemaValidator = stateless ? STATELESS_VALIDATOR : VALIDATOR;
  const client = new (stateless ? StatelessClient : Client)(
    { name, version: "1" },
    { capabilities, jsonSchemaValidator },
  );
  const adapter = {
    client,
    stderr: "",
    questions: [],
    notifications: [],
    events: (kind) =>
      adapter.notifications.filter(({ method }) => method === `notifications/${kind}`).map(({ params }) => params),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    /** The result, with its first text block as `text` and parsed as `body`. It must be what its tool declares. */
    async call(name, args = {}, options = undefined) {
      const result = await client.callTool({ name, arguments: args }, undefined, options);
      if (!result.isError) checkResult(name, result.structuredContent);
      return { ...result, text: result.content[0].text, body: JSON.parse(result.content[0].text) };
    },
  };
  transport.stderr?.on("data", (chunk) => {
    adapter.stderr += chunk;
  });
  client.fallbackNotificationHandler = async (notification) => void adapter.notifications.push(notification);
  if (answer) {
    client.setRequestHandler(stateless ? "elicitation/create" : ElicitRequestSchema, ({ params }) => {
      adapter.questions.push(params.message);
      return answer();
    });
  }
  onTestFinished(() => client.close());
  await client.connect(transport);
  return adapter;
}

export function connect(url, flags = [], { env = {}, ...options } = {}) {
  return connectTo([process.execPath, BIN, "--base-url", url, ...flags], { env: { ...ENV, ...env }, ...options });
}

/** A simulated Pulse, and an adapter that has listed its tools, so that the client checks output schemas. */
export async function start(
  flags = [],
  { prepare = (_pulse) => {}, scopes = undefined, generation = undefined, ...options } = {},
) {
  const pulse = await startPulse({ scopes, generation });
  prepare(pulse);
  const adapter = await connect(pulse.url, flags, options);
  await adapter.client.listTools();
  return { pulse, adapter, world: pulse.world, call: adapter.call };
}

/** Any program, with its output gathered. */
export function launch(command, options = {}) {
  const child = startProgram(command, { ...options, env: awayFromHome(options.env) });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  child.stdin.on("error", () => {});
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, output, done: once(child, "close").then(([code]) => ({ code, ...output })) };
}

export function execute(command, { input = "", ...options } = {}) {
  const { child, done } = launch(command, options);
  child.stdin.end(input);
  return done;
}

export function run(args, { env = {}, ...options } = {}) {
  return execute([process.execPath, BIN, ...args], { env: { ...ENV, ...env }, ...options });
}

export const rpc = (id, method, params = undefined) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
export const callLine = (id, name, args = {}) => rpc(id, "tools/call", { name, arguments: args });
export const INITIALIZE = rpc(0, "initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "raw", version: "1" },
});
export const INITIALIZED = rpc(undefined, "notifications/initialized");

/** The adapter with no client in between, for what the SDK would not send or would hide. */
export function startRaw(args) {
  const { child, done } = launch([process.execPath, BIN, ...args], { env: ENV });
  const messages = [];
  createInterface({ input: child.stdout }).on("line", (line) => messages.push(JSON.parse(line)));
  return {
    child,
    done,
    messages,
    send: (...lines) => child.stdin.write(lines.join("")),
    reply: (id) => messages.find((message) => message.id === id),
  };
}

/** Plans a restart through the adapter, and gives the plan. */
export async function planRestart({ pulse, call }, name = "jellyfin", requestId = "r1") {
  const request = {
    requestId,
    resourceId: pulse.idOf(name),
    capabilityName: "restart",
    reason: "the model's reason",
    requestedBy: "agent:test",
  };
  return (await call("plan_action", request)).body;
}

export async function approvedRestart(session, name = "jellyfin", requestId = "r1") {
  const { actionId } = await planRestart(session, name, requestId);
  await session.call("decide_action", { actionId, outcome: "approved" });
  return actionId;
}

/** `start`, with a hold on the adapter's clocks. */
export async function startWithTime(flags = [], options = {}) {
  const time = await timeMachine();
  return { ...(await start(flags, { ...options, env: { ...time.env, ...options.env } })), time };
}

/** The flags with which a client that cannot ask may delete. */
export const UNATTENDED = ["--confirm", "off"];
