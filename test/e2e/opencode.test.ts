import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json as readJson } from "node:stream/consumers";
import { expect, test } from "vitest";
import { execute, run } from "../support/adapter.ts";
import { scratchFolder } from "../support/files.ts";
import { findProgram } from "../support/programs.ts";
import { listen, startPulse } from "../support/pulse.ts";

const CALLS = [
  { name: "pulse_get_fleet_context", arguments: '{"hasFindings":true}' },
  { name: "pulse_get_resource_context", arguments: '{"resourceId":"nope"}' },
];

/** A model that makes `CALLS` in turn, and keeps the tool results that it is shown. */
async function startModel() {
  const model = { results: [] };
  const server = createServer(async (request, response) => {
    const { messages, tools } = await readJson(request);
    const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    if (tools) model.results = results;
    const call = tools && CALLS[results.length];
    const delta = call
      ? { tool_calls: [{ index: 0, id: `call_${results.length}`, type: "function", function: call }] }
      : { content: "Done." };
    const chunk = {
      id: "1",
      model: "scripted",
      choices: [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }],
    };
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  return Object.assign(model, { baseURL: `http://127.0.0.1:${await listen(server)}/v1` });
}

test.skipIf(!findProgram("opencode"))(
  "the real OpenCode, configured by setup, shows its model a result and an error",
  { timeout: 180_000 },
  async () => {
    const [pulse, model, home] = [await startPulse(), await startModel(), scratchFolder()];
    expect((await run(["setup", "opencode", "--base-url", pulse.url], { env: { HOME: home } })).code).toBe(0);
    const provider = {
      local: { npm: "@ai-sdk/openai-compatible", options: { baseURL: model.baseURL }, models: { scripted: {} } },
    };
    writeFileSync(
      join(home, "opencode.json"),
      JSON.stringify({ share: "disabled", enabled_providers: ["local"], model: "local/scripted", provider }),
    );
    const offline = [
      "DISABLE_AUTOUPDATE",
      "DISABLE_MODELS_FETCH",
      "DISABLE_DEFAULT_PLUGINS",
      "DISABLE_LSP_DOWNLOAD",
      "PURE",
    ].map((name) => [`OPENCODE_${name}`, "1"]);
    const env = { HOME: home, npm_config_offline: "true", ...Object.fromEntries(offline) };
    const { code, stderr } = await execute([findProgram("opencode"), "run", "Look at the fleet."], { cwd: home, env });
    expect(code, stderr).toBe(0);
    expect(model.results).toEqual([expect.stringContaining("jellyfin"), expect.stringContaining("resource_not_found")]);
  },
);
