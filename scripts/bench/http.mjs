// node scripts/bench/http.mjs: many clients at once over Streamable HTTP, and many that come and go.
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Adapter, HttpClient, OPENINGS } from "./adapter.mjs";

const CROWD = { clients: 200, bursts: 20, eventsEach: 50, mostMemory: 250 };
const VISITS = { steps: 10, each: 1000, atOnce: 20 };
/** The most by which the second half of the samples may exceed the first. */
const FLAT = 1.1;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const many = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const verdict = (isMet) => (isMet ? "met" : "MISSED");

async function withServer(measure) {
  const pulse = fork(here("pulse.mjs"), [100]);
  const [{ url: pulseUrl }] = await once(pulse, "message");
  const adapter = new Adapter([process.execPath, here("../../bin/pulse-mcp.js")], pulseUrl, ["--http", "0"]);
  try {
    return await measure({ pulse, adapter, url: await adapter.served() });
  } finally {
    adapter.child.kill();
    pulse.disconnect();
  }
}

/** Each client reads and waits in turn, until it has had every event or a wait comes back empty. */
async function crowd(opening, { pulse, adapter, url }) {
  const { clients, bursts, eventsEach, mostMemory } = CROWD;
  const total = bursts * eventsEach;
  const crowded = await many(clients, async () => {
    const client = await new HttpClient(url, opening).start();
    return { client, after: (await client.call("wait_for_events", { timeoutSeconds: 0 })).cursor };
  });
  await sleep(500);
  const listening = many(clients, async (index) => {
    let { client, after } = crowded[index];
    const heard = new Set();
    for (let isQuiet = false; heard.size < total && !isQuiet; ) {
      await client.call("list_resource_capabilities", { resourceId: "vm-1" });
      const { events, cursor } = await client.call("wait_for_events", { after });
      for (const { payload } of events) if (payload.findingId) heard.add(payload.findingId);
      [after, isQuiet] = [cursor, events.length === 0];
    }
    return total - heard.size;
  });
  let memory = 0;
  for (let burst = 0; burst < bursts; burst++) {
    pulse.send({ events: eventsEach });
    await sleep(500);
    memory = Math.max(memory, adapter.memory());
  }
  const lost = (await listening).reduce((sum, count) => sum + count);
  memory = Math.max(memory, adapter.memory());
  pulse.send({ countStreams: true });
  const [{ streams }] = await once(pulse, "message");
  const isMet = lost === 0 && streams === 1 && memory < mostMemory;
  return `${clients} clients, ${total} events: ${lost} lost, ${streams} upstream stream, at most ${Math.round(memory)} MB (${mostMemory}: ${verdict(isMet)})`;
}

/** Every other client goes without a word, as many do. */
async function visits(opening, { adapter, url }) {
  const { steps, each, atOnce } = VISITS;
  const samples = [];
  for (let step = 0; step < steps; step++) {
    for (let done = 0; done < each; done += atOnce) {
      await many(atOnce, async (index) => {
        const client = await new HttpClient(url, opening).start();
        await client.call("wait_for_events", { timeoutSeconds: 0 });
        if (index % 2 && !opening._meta) await client.leave();
      });
    }
    samples.push(Math.round(adapter.memory()));
  }
  const isFlat = Math.max(...samples.slice(steps / 2)) <= FLAT * Math.max(...samples.slice(0, steps / 2));
  return `MB after each ${each} clients that came and went: ${samples.join(", ")} (flat: ${verdict(isFlat)})`;
}

for (const opening of Object.values(OPENINGS)) {
  console.log(`\nOver HTTP, in revision ${opening.revision}`);
  for (const measure of [crowd, visits]) console.log(await withServer((server) => measure(opening, server)));
}
