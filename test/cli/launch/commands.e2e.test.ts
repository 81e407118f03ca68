import { expect, test } from "vitest";
import { run } from "../../support/adapter.ts";
import { useRealProcesses } from "../../support/processes.ts";
import { startPulse } from "../../support/pulse.ts";

useRealProcesses();

test.each([
  [["tools"], "get_fleet_context"],
  [["call", "get_fleet_context"], "jellyfin"],
  [["setup", "cursor"], "mcp.json"],
])("%j prints its answer and ends its process", async (args, answer) => {
  const { url } = await startPulse();
  expect(await run([...args, "--base-url", url])).toMatchObject({ code: 0, stdout: expect.stringContaining(answer) });
});
