import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { ROOT } from "../support/files.ts";
import { SECRET, startHttp } from "../support/http.ts";
import { findProgram } from "../support/programs.ts";
import { CLIENTS } from "./clients.ts";
import { runClient, writeHome } from "./drive.ts";
import { startModel } from "./model.ts";

/** Adds the entry from docs/integrating.md to a client's files. */
function addEntry(name, files, url) {
  const manual = readFileSync(join(ROOT, "docs", "integrating.md"), "utf8").replaceAll(
    "http://127.0.0.1:8765/mcp",
    url,
  );
  const [usual, opencode] = manual.match(/^"pulse".*/gm).map((line) => JSON.parse(`{${line}}`));
  const { pulse } = parseToml(manual.split("```toml")[1].split("```")[0]).mcp_servers;
  const [file, entry] = {
    "claude-code": [".claude.json", { mcpServers: usual }],
    codex: [".codex/config.toml", { mcp_servers: { pulse: { ...pulse, default_tools_approval_mode: "approve" } } }],
    gemini: [".gemini/settings.json", { mcpServers: { pulse: { ...usual.pulse, trust: true } } }],
    opencode: [".config/opencode/opencode.json", { mcp: opencode }],
  }[name];
  return { ...files, [file]: { ...files[file], ...entry } };
}

test.for(Object.keys(CLIENTS))(
  "%s reads and writes over HTTP, with its entry from the manual",
  async (name, { skip }) => {
    const { api, command, configure } = CLIENTS[name];
    skip(!findProgram(command[0]));
    const { pulse, url } = await startHttp();
    const seen = {};
    function* script() {
      seen.read = yield ["get_resource_context", { resourceId: pulse.idOf("jellyfin") }];
      yield ["acknowledge_finding", { finding_id: "finding-1" }];
      seen.removal = yield ["remove_node", { nodeId: "pve-0" }];
    }
    const { files, env } = configure(await startModel(api, script()));
    await runClient(command, writeHome(addEntry(name, files, url)), { ...env, PULSE_MCP_HTTP_TOKEN: SECRET });

    expect(seen.read).toContain("jellyfin");
    // Claude Code and Codex dismiss the question when nobody is there, and the other two cannot ask.
    expect(seen.removal).toContain("not_confirmed");
    expect(pulse.writes().map(({ line }) => line.split(" ")[0])).toEqual(["POST"]);
  },
);
