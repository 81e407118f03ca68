import { beforeAll, expect, test } from "vitest";
import { connect, run } from "../support/adapter.ts";

const { PULSE_TEST_URL: url, PULSE_API_TOKEN, PULSE_TEST_FLAGS = "" } = process.env;
const flags = ["--read-only", "--insights", ...PULSE_TEST_FLAGS.split(" ").filter(Boolean)];
const open = () => connect(url, flags, { env: process.env });

beforeAll(() => {
  if (!url || !PULSE_API_TOKEN)
    throw new Error("Set PULSE_TEST_URL and PULSE_API_TOKEN to a Pulse and a token with monitoring:read.");
});

test("doctor passes", async () => {
  const { code, stdout } = await run(["doctor", "--base-url", url, ...flags], { env: process.env });
  expect(code, stdout).toBe(0);
});

test("every read tool that needs no argument answers within the budget", async () => {
  const adapter = await open();
  const { tools } = await adapter.client.listTools();
  expect((await adapter.call("pulse_status")).body).toMatchObject({ connection: "connected", warnings: [] });
  for (const { name } of tools.filter(({ inputSchema }) => !inputSchema.required)) {
    const { isError, text, body } = await adapter.call(name, name === "wait_for_events" ? { timeoutSeconds: 2 } : {});
    expect.soft(isError && body.error !== "route_unavailable" ? text : "", name).toBe("");
    expect.soft(Buffer.byteLength(text), name).toBeLessThanOrEqual(32000);
  }
});

test("a listed resource can be read", async ({ skip }) => {
  const { client } = await open();
  const [resource] = (await client.listResources()).resources;
  skip(!resource, "the fleet is empty");
  expect(JSON.parse((await client.readResource(resource)).contents[0].text).resourceName).toBe(resource.name);
});
