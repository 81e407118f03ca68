import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { run } from "../support/adapter.ts";
import { findProgram } from "../support/programs.ts";
import { startPulse } from "../support/pulse.ts";
import { CLIENTS } from "./clients.ts";
import { runClient, writeHome } from "./drive.ts";
import { startModel } from "./model.ts";

/** Runs `setup` in a new home, and then the client with a model that follows `script`. Gives the audit log. */
async function drive(name, pulse, flags, script) {
  const { api, command, configure } = CLIENTS[name];
  const { files, env } = configure(await startModel(api, script));
  const { home, project } = writeHome({ ...files, "audit.jsonl": undefined });
  const args = ["setup", name, "--base-url", pulse.url, "--audit-log", join(home, "audit.jsonl"), ...flags];
  expect(await run(args, { env: { HOME: home }, cwd: project })).toMatchObject({ code: 0 });

  await runClient(command, { home, project }, env);
  return readFileSync(join(home, "audit.jsonl"), "utf8");
}

/** Clients put words of their own around a result. */
function bodyOf(shown = "") {
  try {
    return JSON.parse(shown.slice(shown.indexOf("{"), shown.lastIndexOf("}") + 1));
  } catch {
    return { unreadable: shown };
  }
}

describe.each(Object.keys(CLIENTS))("%s", (name) => {
  const installed = test.skipIf(!findProgram(CLIENTS[name].command[0]));

  installed(
    "reads from a slow Pulse, sees every page whole, writes, and stops a risky write by its own rule",
    async () => {
      const pulse = await startPulse();
      const { world } = pulse;
      world.resources.unshift(
        ...Array.from({ length: 400 }, (_, index) => demoResource(`guest-${index}`, "vm", "qemu")),
      );
      // Longer than Codex waits for a server that is not required.
      pulse.on(/capabilities/, (_response, { normally }) => delay(2000).then(() => normally()));
      const seen = {};
      function* script() {
        seen.read = yield ["get_resource_context", { resourceId: pulse.idOf("jellyfin") }];
        seen.error = yield ["get_resource_context", { resourceId: "nope" }];
        seen.pages = [bodyOf(yield ["get_fleet_context"])];
        while (seen.pages.at(-1).page?.nextCursor)
          seen.pages.push(bodyOf(yield ["get_fleet_context", { cursor: seen.pages.at(-1).page.nextCursor }]));
        seen.write = yield ["acknowledge_finding", { finding_id: "finding-1" }];
        yield ["list_nodes"];
        yield ["remove_node", { nodeId: "pve-0" }];
      }
      const audit = await drive(name, pulse, ["--allow-writes"], script());

      expect([seen.read, seen.error]).toEqual([
        expect.stringContaining("jellyfin"),
        expect.stringContaining("resource_not_found"),
      ]);
      expect(seen.pages.length).toBeGreaterThan(1);
      const ids = seen.pages.flatMap((page) => page.resources?.map(({ canonicalId }) => canonicalId) ?? page);
      expect(ids.sort()).toEqual(world.resources.map(({ id }) => id).sort());
      expect(bodyOf(seen.write)).toMatchObject({ success: true });
      expect(pulse.writes().map(({ line }) => line)).toEqual([expect.stringContaining("acknowledge")]);
      // pulse-mcp records a call that it refuses, so this one never reached it.
      expect([audit.includes("acknowledge_finding"), audit.includes("remove_node")]).toEqual([true, false]);
    },
  );

  installed("makes the same risky write when set up with --confirm off", async () => {
    const pulse = await startPulse();
    function* script() {
      yield ["list_nodes"];
      yield ["remove_node", { nodeId: "pve-0" }];
    }
    expect(await drive(name, pulse, ["--allow-writes", "--confirm", "off"], script())).toContain("remove_node");
    expect(pulse.writes().map(({ line }) => line)).toEqual([expect.stringMatching(/^DELETE .*pve-0/)]);
  });
});
