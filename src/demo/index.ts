import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { SECOND } from "../base/time.ts";
import type { Generation } from "./manifest.ts";
import { simulate } from "./simulator.ts";
import { World } from "./world.ts";

const HEARTBEAT_INTERVAL = 15 * SECOND;

/** Starts the simulated Pulse on a free loopback port. Its state lasts as long as the process. */
export async function startDemo(generation?: Generation): Promise<{ url: string; token: string; world: World }> {
  const world = new World(generation);
  const token = randomBytes(32).toString("hex");
  world.tokens.set(token, ["*"]);
  const server = createServer((request, response) => {
    text(request)
      .then((body) => simulate(world, request, body, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  // Whoever listens sees something happen without having to cause it.
  const later: [string, string, string][] = [
    ["backup-store", "warning", "backup-store will be full within two weeks"],
    ["wiki", "warning", "wiki has had no backup for 12 days"],
  ];
  setInterval(() => {
    world.publish("heartbeat");
    const finding = world.subscribers.size > 0 && later.shift();
    if (finding) world.raiseFinding(...finding);
  }, HEARTBEAT_INTERVAL);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token, world };
}
