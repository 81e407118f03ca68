// The least that any Node adapter must do: fetch the manifest, and answer by hand.
const { get } = require("node:http");

const baseUrl = process.argv[process.argv.indexOf("--base-url") + 1];
const tools = new Promise((resolve) => {
  get(`${baseUrl}/api/agent/capabilities`, (response) => {
    const chunks = [];
    response.on("data", (chunk) => chunks.push(chunk));
    response.on("end", () => resolve(JSON.parse(Buffer.concat(chunks)).capabilities));
  });
});

let rest = "";
process.stdin.on("data", async (chunk) => {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const { id, method } of lines.map((line) => JSON.parse(line))) {
    const result = method === "tools/list" ? { tools: await tools } : {};
    if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
  }
});
process.stdin.on("end", () => process.exit(0));
