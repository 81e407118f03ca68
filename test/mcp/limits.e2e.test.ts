import { expect, test } from "vitest";
import { callLine, INITIALIZE, start, startRaw } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";

test("no list or JSON-RPC error passes on much of Pulse's text", async () => {
  const flood = "x".repeat(2 ** 20);
  const prepare = (pulse) => {
    for (let index = 0; index < 150; index++)
      pulse.addCapability({
        name: `long_${index}`,
        method: "GET",
        path: "/api/x",
        description: flood.slice(0, 50_000),
      });
    pulse.addCapability({ name: "wide", method: "GET", path: "/api/x", errorCodes: Array(50_000).fill("code") });
    pulse.world.manifest.workflowPrompts.push({ name: "long", description: flood });
    pulse.world.find("wiki").name = flood;
    pulse.on(/resource-context/, (response) => json(response, { error: flood, message: flood }, 400));
  };
  const { adapter, call } = await start([], { prepare });
  const { client } = adapter;
  const size = (value) => JSON.stringify(value).length;
  expect(size(await client.listTools())).toBeLessThan(210_000);
  expect(await adapter.names()).toEqual(expect.arrayContaining(["run_action", "pulse_status"]));
  expect((await call("pulse_status")).text).toContain("would be too long");
  expect(size([await client.listPrompts(), await client.listResources()])).toBeLessThan(20_000);
  const { message, data } = await client.readResource({ uri: "pulse://resource/a" }).catch((error) => error);
  expect(size([message, data])).toBeLessThan(1200);
});

test("a request that is nested too deeply is refused under its id", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.send(INITIALIZE, callLine(5, "pulse_status", JSON.parse(`${'{"a":'.repeat(300)}1${"}".repeat(300)}`)));
  await expect
    .poll(() => adapter.reply(5)?.error)
    .toMatchObject({ code: -32600, message: expect.stringContaining("256 levels") });
});
