// What each insight tool costs on a new process, as a multiple of a bare read of the inventory.
import { execFile, fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Command } from "commander";
import { Adapter, ENV, HttpClient, OPENINGS } from "./adapter.mjs";
import { questionsAbout } from "./fleet.mjs";
import { median, timed } from "./measures.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PROGRAM = [process.execPath, here("../../bin/pulse-mcp.js")];
const options = new Command("node scripts/bench/tools.mjs")
  .option("--sizes <resources...>", "sizes of the simulated fleets", ["150", "1500", "15000"])
  .option("--ways <ways...>", "ways in", ["stdio", "http", "call"])
  .option("--only <pattern>", "only the questions or tools that match", "")
  .option("--rounds <count>", "rounds of each question", Number, 3)
  .option("--seed <number>", "which fleet; by default a new one each time", Number, randomInt(1e6))
  .option("--url <url>", "a real Pulse instead, with its token in PULSE_BENCH_TOKEN")
  .option("--rest <seconds>", "a pause after each round, to stay within a real Pulse's rate limit", Number, 0)
  .option("--guest <name>", "the guest to ask a real Pulse about")
  .option("--node <name>", "the node")
  .option("--store <name>", "the shared store")
  .parse()
  .opts();

const node = (...args) => promisify(execFile)(process.execPath, args, { env: ENV, maxBuffer: Infinity });

/** Each gives the milliseconds of one answer. Only `call` includes start-up, since the others start before they are asked. */
const WAYS = {
  async stdio(url, [tool, args]) {
    const adapter = new Adapter(PROGRAM, url, ["--insights"]);
    await adapter.start(10);
    return timed(() => adapter.call(tool, args)).finally(() => adapter.stop());
  },
  async http(url, [tool, args]) {
    const adapter = new Adapter(PROGRAM, url, ["--insights", "--http", "0"]);
    const client = await new HttpClient(await adapter.served(), OPENINGS.handshake).start();
    return timed(() => client.call(tool, args)).finally(() => adapter.child.kill());
  },
  call: (url, [tool, args]) =>
    timed(() => node(PROGRAM[1], "--base-url", url, "--insights", "call", tool, JSON.stringify(args))),
};

async function bareRead(url, way) {
  const start = performance.now();
  const { stdout } = await node(here("bare-read.mjs"), url);
  return way === "call" ? performance.now() - start : Number(stdout);
}

/** An answer and a bare read take turns, so that a busy moment slows both. */
async function measure(url, way, question) {
  const rounds = [];
  for (let round = 0; round < options.rounds; round++) {
    rounds.push({ bare: await bareRead(url, way), time: await WAYS[way](url, question) });
    await sleep(options.rest * 1000);
  }
  const ratio = median(rounds.map(({ time, bare }) => time / bare));
  return `${Math.round(median(rounds.map(({ time }) => time)))} ms, ${ratio.toFixed(1)} ×`;
}

async function printTable(title, url, countRequests) {
  console.log(
    `\n| ${title} | Requests | ${options.ways.join(" | ")} |\n|---|---|${"---|".repeat(options.ways.length)}`,
  );
  await bareRead(url);
  for (const [label, question] of Object.entries(questionsAbout(options))) {
    if (!new RegExp(options.only, "i").test(`${label} ${question[0]}`)) continue;
    const cells = [countRequests ? await countRequests(() => WAYS.stdio(url, question)) : "–"];
    for (const way of options.ways) cells.push(await measure(url, way, question));
    console.log(`| ${label} | ${cells.join(" | ")} |`);
  }
}

if (options.url) await printTable("A real Pulse", options.url);
for (const size of options.url ? [] : options.sizes) {
  const pulse = fork(here("fleet-pulse.mjs"), [size, options.seed]);
  const [{ url }] = await once(pulse, "message");
  const requestsSoFar = async () => {
    pulse.send("count");
    return (await once(pulse, "message"))[0].requests;
  };
  // Counting also makes the simulated Pulse work out its answers before they are timed.
  await printTable(`${size} resources, seed ${options.seed}`, url, async (ask) => {
    const before = await requestsSoFar();
    await ask();
    return (await requestsSoFar()) - before;
  });
  pulse.disconnect();
}
