import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { GENERATIONS } from "../../src/demo/manifest.ts";
import { simulate } from "../../src/demo/simulator.ts";
import { World } from "../../src/demo/world.ts";

export const TOKEN = "7655c0ffee7655c0ffee7655c0ffee7655c0ffee7655c0ffee7655c0ffee7655";

/** Listens on a free loopback port until the test ends. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return server.address().port;
}

export function json(response, body, status = 200, headers = {}) {
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end(typeof body === "string" ? body : JSON.stringify(body));
}

let defaultGeneration = "6.3";

/** Runs the tests that `define` declares twice: every Pulse that they start acts as 6.3, and then as 6.9. */
export function onBothGenerations(define) {
  describe.each(GENERATIONS)("on Pulse %s", (generation) => {
    beforeAll(() => {
      defaultGeneration = generation;
    });
    afterAll(() => {
      defaultGeneration = "6.3";
    });
    define(generation);
  });
}

/** The demo's simulated Pulse, with a log of its requests and a way to answer some of them differently. */
export async function startPulse({
  scopes = ["*"],
  tls = undefined,
  prefix = "",
  generation = defaultGeneration,
} = {}) {
  const world = new World(generation);
  world.tokens.set(TOKEN, scopes);
  world.executionTime = 0;
  const requests = [];
  const overrides = [];
  const state = { down: false };
  const handle = async (request, response) => {
    const body = await text(request).catch(() => "");
    const line = `${request.method} ${request.url}`;
    const seen = { line, headers: request.headers, body: body ? JSON.parse(body) : undefined };
    requests.push(seen);
    response.setHeader("date", new Date().toUTCString());
    request.url = request.url.slice(prefix.length);
    const normally = (target = response) => simulate(world, request, body, target);
    const override = overrides.findLast(({ pattern }) => pattern.test(line));
    await (override ? override.handler(response, { ...seen, normally }) : normally());
  };
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  // The port stays bound while Pulse is down, so that no other test's server can get it.
  server.on("connection", (socket) => state.down && socket.destroy());
  const port = await listen(server);
  return {
    world,
    port,
    requests,
    url: `${tls ? "https" : "http"}://127.0.0.1:${port}${prefix}`,
    /** `pattern` is tested against "METHOD /path?query". Gives the function that undoes it. */
    on(pattern, handler) {
      const override = { pattern, handler };
      overrides.push(override);
      return () => overrides.splice(overrides.indexOf(override), 1);
    },
    sent: (pattern) => requests.filter(({ line }) => pattern.test(line)),
    writes: () => requests.filter(({ line }) => !line.startsWith("GET")),
    idOf: (name) => world.find(name).id,
    cutStream() {
      for (const subscriber of world.subscribers) subscriber.destroy();
      world.subscribers.clear();
    },
    stop() {
      state.down = true;
      server.closeAllConnections();
      world.subscribers.clear();
    },
    start() {
      state.down = false;
      world.lastEventId = 0;
    },
    addCapability(capability) {
      world.manifest.capabilities.push({
        description: "New.",
        category: "context",
        scope: "monitoring:read",
        ...capability,
      });
      world.manifest.surfaceToolContracts[0].toolNames.push(capability.name);
    },
  };
}

/** Waits until the adapter has its one connection to Pulse's event stream. */
export function streamOpened(world) {
  return expect.poll(() => world.subscribers.size, { timeout: 40_000 }).toBe(1);
}

export function streamClosed(world) {
  return expect.poll(() => world.subscribers.size).toBe(0);
}

/** Lets the simulator do its work, and loses its answer. */
export const NOWHERE = { setHeader() {}, end() {} };
