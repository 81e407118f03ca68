// By default Claude Code shows its model only the names of a server's tools, and the model searches for the rest.
import { describe, expect, test } from "vitest";
import { run } from "../support/adapter.ts";
import { findProgram } from "../support/programs.ts";
import { startPulse } from "../support/pulse.ts";
import { CLIENTS } from "./clients.ts";
import { runClient, writeHome } from "./drive.ts";
import { startModel } from "./model.ts";

const PREFIX = "mcp__pulse__";

/**
 * Searches in the words that people use, and the tool that must be among the five matches of each. They are keywords,
 * because a word such as "to" or "is" matches inside the names of unrelated tools, which outrank any description.
 */
const SEARCHES = {
  "why slow": "diagnose",
  "container down": "diagnose",
  "vm crash cause": "diagnose",
  "backups failed last night": "get_backup_status",
  "old snapshots": "get_backup_status",
  "disk space": "forecast_storage",
  "pool full": "forecast_storage",
  "reboot host": "assess_impact",
  "shut down host": "assess_impact",
  "restart container": "run_action",
  "stop vm": "run_action",
  "what happened overnight": "get_history",
  "past alerts": "get_history",
  "proxmox vms": "find_resources",
  "docker containers": "find_resources",
  "kubernetes pods": "find_resources",
  "cpu usage": "get_metrics",
  "smart disk health": "get_resource",
  "silence alert": "update_alert",
  "maintenance window": "update_operator_state",
  "connection token": "pulse_status",
};

/** Runs Claude Code with a model that follows `script`, and returns the requests that the model got. */
async function drive(flags, script) {
  const { api, command, configure } = CLIENTS["claude-code"];
  const pulse = await startPulse();
  const requests = [];
  const { files, env } = configure(await startModel(api, script, requests));
  const { home, project } = writeHome(files);
  const args = ["setup", "claude-code", "--base-url", pulse.url, "--insights", "--allow-writes", ...flags];
  expect(await run(args, { env: { HOME: home }, cwd: project })).toMatchObject({ code: 0 });
  await runClient(command, { home, project }, { ...env, ENABLE_TOOL_SEARCH: undefined });
  return requests;
}

const namesIn = (result = "") => result.match(new RegExp(`(?<=${PREFIX})\\w+`, "g")) ?? [];

describe.skipIf(!findProgram("claude"))("Claude Code, holding tools back as it does by default", () => {
  test("shows the instructions and get_attention at once, and another tool after a search", async () => {
    const seen = {};
    function* script() {
      seen.attention = yield ["get_attention"];
      seen.beforeSearch = yield ["get_backup_status"];
      yield ["ToolSearch", { query: "backups" }];
      seen.afterSearch = yield ["get_backup_status"];
    }
    const [first] = await drive(["--toolsets", "daily"], script());

    expect(JSON.stringify(first)).toContain("Proxmox, Docker and Kubernetes systems. Call get_attention first.");
    expect(first.tools.flatMap(({ name }) => namesIn(name))).toEqual(["get_attention"]);
    expect(seen).toEqual({
      attention: expect.stringContaining('"items"'),
      beforeSearch: undefined,
      afterSearch: expect.stringContaining('"asOf"'),
    });
  });

  test.each([
    ["the daily tools", ["--toolsets", "daily"]],
    ["all tools", []],
  ])("finds the right one of %s by the words that people use", async (_, flags) => {
    const found = {};
    function* script() {
      for (const query of Object.keys(SEARCHES)) found[query] = namesIn(yield ["ToolSearch", { query }]);
    }
    await drive(flags, script());

    for (const [query, tool] of Object.entries(SEARCHES)) expect.soft(found[query], query).toContain(tool);
  });
});
