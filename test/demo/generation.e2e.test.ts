import { expect, test } from "vitest";
import { run } from "../support/adapter.ts";

const status = (version) => run(["--demo", "call", "pulse_status"], { env: { PULSE_MCP_DEMO: version } });

test("the demo acts as the version in PULSE_MCP_DEMO", async () => {
  expect(JSON.parse((await status("6.9")).stdout)).toMatchObject({ pulseVersion: "6.9.0-demo", warnings: [] });
});

test("a version that the demo cannot act as is refused", async () => {
  expect(await status("7")).toMatchObject({ code: 2, stderr: expect.stringContaining("6.3 or 6.9") });
});
