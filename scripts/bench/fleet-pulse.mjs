// The demo's Pulse with a large fleet. It works out each answer only once, so that the adapter is what is measured.
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import demo from "../../dist/demo.js";
import { fillWorld } from "./fleet.mjs";

const [size, seed] = process.argv.slice(2).map(Number);
const { url, token, world } = await demo.startDemo();
fillWorld(world, size, seed);

async function answerTo(path) {
  const response = await fetch(url + path, { headers: { "x-api-token": token } });
  const headers = { "content-type": response.headers.get("content-type") ?? "text/plain", "content-encoding": "gzip" };
  return { status: response.status, headers, body: gzipSync(await response.text()) };
}

const answers = new Map();
let requests = 0;
const server = createServer(async ({ url: path }, response) => {
  if (path === "/api/agent/events")
    return response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
  requests++;
  if (!answers.has(path)) answers.set(path, answerTo(path));
  const { status, headers, body } = await answers.get(path);
  response.writeHead(status, headers).end(body);
});

process.on("message", () => process.send({ requests }));
process.on("disconnect", () => process.exit(0));
await once(server.listen(0, "127.0.0.1"), "listening");
process.send({ url: `http://127.0.0.1:${server.address().port}` });
