import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";

test("an unknown name is answered with a daily tool to search with, even when the list of resources fails", async () => {
  const { pulse, call } = await start(["--insights", "--toolsets", "daily"]);
  pulse.on(/resources\?/, (response) => response.writeHead(500).end());
  const { body } = await call("get_resource", { resourceId: "no-such-guest" });
  expect(body.message).toContain("Search with find_resources.");
});

test("an empty list of findings does not advise get_attention when --toolsets hides it", async () => {
  const { world, adapter } = await start(["--insights", "--toolsets", "list_findings"]);
  world.findings.length = 0;
  const { content } = await adapter.client.callTool({ name: "list_findings", arguments: {} });
  expect(content.at(-1).text).toContain("The tool for alerts is not available: --toolsets leaves out context.");
});
