// npm run bench [-- --peer COMMAND] [--rounds N] [--quick]
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { OPENINGS } from "./adapter.mjs";
import { calls, endurance, everyPage, lifeCycle, median } from "./measures.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const options = new Command("npm run bench --")
  .option("--peer <command>", "another adapter to compare with; it gets --base-url and PULSE_API_TOKEN")
  .option("--rounds <count>", "interleaved rounds", Number, 11)
  .option("--quick", "print only the comparison")
  .parse()
  .opts();

/** Label, key, whom it is compared with, and the highest ratio that meets the target. */
const TARGETS = [
  ["Spawn to tools/list, ms", "start", "baseline", 3],
  ["Memory at rest, MB", "memory", "baseline", 1.6],
  ["One small call, ms", "call", "peer", 2],
  ["32 reads at 20 ms each, ms", "concurrent", "peer", 1 / 10],
  ["First answer on a fleet of 10,000, ms", "fleet", "peer", 1 / 3],
];

const commands = {
  "pulse-mcp": [process.execPath, here("../../bin/pulse-mcp.js")],
  baseline: [process.execPath, here("baseline.js")],
  ...(options.peer && { peer: options.peer.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', "")) }),
};

async function startPulse(fleetSize) {
  const pulse = fork(here("pulse.mjs"), [fleetSize]);
  const [started] = await once(pulse, "message");
  return { pulse, ...started };
}

const { pulse, url, real } = await startPulse(10_000);
console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} × ${cpus()[0].model}`);
console.log(`Medians of ${options.rounds} rounds, on the ${real ? "real 6.3" : "demo's"} manifest\n`);

const rounds = Object.fromEntries([...Object.keys(commands), "stateless"].map((name) => [name, []]));
// Round 0 warms the disk's cache and the code cache, and is not counted.
for (let round = 0; round <= options.rounds; round++) {
  for (const [name, command] of Object.entries(commands)) {
    const result = {
      ...(await lifeCycle(command, url)),
      ...(round > 0 && name !== "baseline" && (await calls(command, url))),
    };
    if (round > 0) rounds[name].push(result);
  }
  const stateless = await lifeCycle(commands["pulse-mcp"], url, OPENINGS.stateless);
  if (round > 0) rounds.stateless.push(stateless);
}

const figure = (name, key) => median((rounds[name] ?? []).map((result) => result[key]));
const shown = (value) => (value === undefined ? "–" : Number(value.toPrecision(3)));
console.log("| Measure | pulse-mcp | Baseline | Peer | Ratio | Target |\n|---|---|---|---|---|---|");
for (const [label, key, against, most] of TARGETS) {
  const ratio = figure("pulse-mcp", key) / figure(against, key);
  const verdict = Number.isNaN(ratio)
    ? "– | needs --peer"
    : `${shown(ratio)} × ${against} | ≤ ${shown(most)}: ${ratio <= most ? "met" : "MISSED"}`;
  console.log(
    `| ${label} | ${["pulse-mcp", "baseline", "peer"].map((name) => shown(figure(name, key))).join(" | ")} | ${verdict} |`,
  );
}
for (const [label, key] of TARGETS.filter(([, , against]) => against === "baseline")) {
  const [own, baseline] = [figure("stateless", key), figure("baseline", key)];
  console.log(
    `| ${label}, in revision 2026-07-28 | ${shown(own)} | ${shown(baseline)} | – | ${shown(own / baseline)} × baseline | none |`,
  );
}
if (!options.quick) {
  const samples = await endurance(commands["pulse-mcp"], url, pulse);
  console.log(`\nMB after each 10,000 calls and 10,000 events: ${samples.map(Math.round).join(", ")}`);
  console.log("\n| Every page of | Resources | ms | Added MB |\n|---|---|---|---|");
  for (const size of [1400, 14_000]) {
    const sized = await startPulse(size);
    for (const [tool, args] of [
      ["get_fleet_context", {}],
      ["find_resources", { sortBy: "cpu" }],
    ]) {
      const runs = [];
      for (let run = 0; run < 3; run++) runs.push(await everyPage(commands["pulse-mcp"], sized.url, tool, args));
      const medians = ["time", "memory"].map((key) => shown(median(runs.map((result) => result[key]))));
      console.log(`| ${tool} | ${size} | ${medians.join(" | ")} |`);
    }
    sized.pulse.disconnect();
  }
  for (const file of ["questions.mjs", "tools.mjs", "http.mjs"])
    execFileSync(process.execPath, [here(file)], { stdio: "inherit" });
}
pulse.disconnect();
