import { setTimeout as sleep } from "node:timers/promises";
import { Adapter } from "./adapter.mjs";

const SMALL_CALLS = 2000;
const ENDURANCE = { steps: 10, each: 10_000, concurrency: 20, patience: 60_000 };

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const read = (adapter, resourceId) => adapter.call("list_resource_capabilities", { resourceId });
const readAtOnce = (adapter, count, prefix) =>
  Promise.all(Array.from({ length: count }, (_, index) => read(adapter, `${prefix}-${index}`)));

/** One process, from spawn to exit, that does nothing but list its tools. */
export async function lifeCycle(command, url, opening) {
  let adapter;
  const start = await timed(() => {
    adapter = new Adapter(command, url, [], opening);
    return adapter.start();
  });
  await sleep(500);
  const memory = adapter.memory();
  await adapter.stop();
  return { start, memory };
}

/** The fleet comes first, so that it is measured on a cold process. */
export async function calls(command, url) {
  const adapter = new Adapter(command, url);
  await adapter.start();
  await sleep(200);
  const fleet = await timed(() => adapter.call("get_fleet_context", {}));
  const times = [];
  for (let count = 0; count < SMALL_CALLS; count++) times.push(await timed(() => read(adapter, "vm-1")));
  const concurrent = await timed(() => readAtOnce(adapter, 32, "slow"));
  await adapter.stop();
  return { fleet, call: median(times), concurrent };
}

/** Memory after each tenth of 100,000 calls and 100,000 events. */
export async function endurance(command, url, pulse) {
  const { steps, each, concurrency, patience } = ENDURANCE;
  const adapter = new Adapter(command, url, ["--emit-notifications"]);
  await adapter.start();
  await sleep(500);
  const samples = [];
  for (let step = 1; step <= steps; step++) {
    pulse.send({ events: each });
    for (let done = 0; done < each; done += concurrency) await readAtOnce(adapter, concurrency, "vm");
    for (const deadline = Date.now() + patience; adapter.notifications < step * each; await sleep(10)) {
      if (Date.now() > deadline) throw new Error(`only ${adapter.notifications} of ${step * each} events arrived`);
    }
    samples.push(adapter.memory());
  }
  await adapter.stop();
  return samples;
}

/** On a fresh process: the time to read every page of a tool's answer, and the memory that it adds. */
export async function everyPage(command, url, tool, args) {
  const adapter = new Adapter(command, url, ["--insights"]);
  await adapter.start();
  const before = adapter.memory();
  const time = await timed(async () => {
    let { page } = await adapter.call(tool, args);
    while (page.nextCursor) ({ page } = await adapter.call(tool, { cursor: page.nextCursor }));
  });
  const memory = adapter.memory() - before;
  await adapter.stop();
  return { time, memory };
}
