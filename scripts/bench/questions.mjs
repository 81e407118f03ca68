// What the insight tools cost. Run it alone with: node scripts/bench/questions.mjs
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { Adapter } from "./adapter.mjs";
import { ask, QUESTIONS } from "./question-calls.mjs";

const PROGRAM = [process.execPath, fileURLToPath(new URL("../../bin/pulse-mcp.js", import.meta.url))];
const REPLAY = new URL("../../../shared/pulse/replay.mjs", import.meta.url);
const IN_A_ROW = [
  ["get_attention", {}],
  ["get_backup_status", {}],
  ["find_resources", {}],
];

/** Serves `answer(url)`, which gives `{status, body}`, and counts what is asked of it. */
async function serve(answer) {
  const tally = { requests: 0, bytes: 0 };
  const server = createServer(async ({ url }, response) => {
    const { status, body } = await answer(url);
    const text = typeof body === "string" ? body : JSON.stringify(body);
    tally.requests++;
    tally.bytes += Buffer.byteLength(text);
    response.writeHead(status, { "content-type": /^[[{]/.test(text) ? "application/json" : "text/plain" }).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, tally, url: `http://127.0.0.1:${server.address().port}` };
}

/** Each row has a process of its own, so that nothing is cached. */
async function printTable(title, answer, rows) {
  const { server, tally, url } = await serve(answer);
  console.log(`\n| ${title} | Calls | Bytes answered | Requests | KB from Pulse | ms |\n|---|---|---|---|---|---|`);
  for (const [label, calls] of Object.entries(rows)) {
    const adapter = new Adapter(PROGRAM, url, ["--insights"]);
    // The recorded token may only read.
    await adapter.start(10);
    Object.assign(tally, { requests: 0, bytes: 0 });
    const start = performance.now();
    const bodies = await ask(calls, (tool, args) => adapter.call(tool, args));
    const time = Math.round(performance.now() - start);
    const sizes = bodies.map((body) => Buffer.byteLength(JSON.stringify(body))).join(" + ");
    console.log(
      `| ${label} | ${calls.length} | ${sizes} | ${tally.requests} | ${Math.round(tally.bytes / 1000)} | ${time} |`,
    );
    await adapter.stop();
  }
  server.close();
}

if (existsSync(REPLAY)) {
  const { loadFleet } = await import(REPLAY);
  for (const [name, questions] of Object.entries(QUESTIONS)) {
    const answer = loadFleet(name);
    await printTable(`Question on ${name}`, (url) => answer("GET", url), {
      ...questions,
      "Three tools in a row": IN_A_ROW,
    });
  }
} else console.log("\nSkipped the operator's questions: there are no recorded fleets in ../shared/pulse.");
