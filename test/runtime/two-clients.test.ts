import { PassThrough } from "node:stream";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { openRuntime } from "../../src/cli/open-runtime.ts";
import { serveStdio } from "../../src/mcp/stdio/serve.ts";
import { planRestart, YES } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";
import { startPulse, streamOpened, TOKEN } from "../support/pulse.ts";

/** One runtime in this process, and the SDK's client on each of two pipes. */
async function startBoth(pushToBoth = false) {
  const pulse = await startPulse();
  const runtime = await openRuntime(
    { baseUrl: pulse.url, tokenFile: scratchFile(TOKEN), maxResultBytes: 2000 },
    () => () => {},
  );
  const join = async (emitNotifications = pushToBoth) => {
    const [input, output] = [new PassThrough(), new PassThrough()];
    void serveStdio(runtime, { input, output, emitNotifications, channel: false, onDraining() {} });
    onTestFinished(() => void input.end());
    const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
    const side = { pulse, output, questions: 0, events: [] };
    client.setRequestHandler(ElicitRequestSchema, () => ++side.questions && YES);
    client.fallbackNotificationHandler = async ({ params }) => void side.events.push(params);
    await client.connect(new StdioServerTransport(output, input));
    side.call = async (name, args = {}) => ({
      body: JSON.parse((await client.callTool({ name, arguments: args })).content[0].text),
    });
    return side;
  };
  return { pulse, join, one: await join(), other: await join() };
}

/** This runtime has the real clock, so a slow first connection rightly gives a gap. Leave that behind. */
async function hearFromNowOn({ world }, ...sides) {
  await streamOpened(world);
  world.publish("mark");
  for (const side of sides) {
    await expect.poll(() => side.events.at(-1)?.kind).toBe("mark");
    side.events.length = 0;
  }
}

test("two clients share the connection, executions and cursors, but not consents or their own lists of nodes", async () => {
  const { pulse, one, other } = await startBoth();
  const { actionId } = await planRestart(one);
  await one.call("decide_action", { actionId, outcome: "approved" });
  pulse.on(/execute$/, (response, { normally }) => normally({ setHeader() {}, end: () => response.destroy() }));
  await other.call("execute_action", { actionId });
  await one.call("execute_action", { actionId });
  expect([one.questions, other.questions, pulse.sent(/execute$/).length, pulse.sent(/capabilities/).length]).toEqual([
    1, 1, 1, 1,
  ]);

  const cursor = (await one.call("get_fleet_context")).body.page.nextCursor;
  expect((await other.call("get_fleet_context", { cursor })).body.error).toBeUndefined();
  expect((await one.call("get_fleet_context", { cursor })).body.error).toBeUndefined();

  await one.call("list_nodes");
  pulse.world.nodes.shift();
  await other.call("list_nodes");
  expect((await one.call("test_node_connection", { nodeId: "pve-0" })).body.error).toBe("node_id_stale");
  expect((await other.call("test_node_connection", { nodeId: "pve-0" })).body.status).toBe("success");
});

test("they share one stream, and one that does not read gets a gap and holds up no other", async () => {
  const { pulse, one: quick, other: slow } = await startBoth(true);
  await hearFromNowOn(pulse, quick, slow);
  slow.output.pause();
  for (let index = 0; index < 3000; index++) pulse.world.publish("tick", { index });
  await expect.poll(() => quick.events.length).toBe(3000);
  expect(quick.events.every(({ payload }, index) => payload.index === index)).toBe(true);

  slow.output.resume();
  await expect.poll(() => slow.events.at(-1)?.payload.index).toBe(2999);
  const gap = slow.events.findIndex(({ kind }) => kind === "stream.gap");
  expect(slow.events.slice(gap - 1, gap + 2)).toMatchObject([
    { payload: { index: gap - 1 } },
    { payload: { reason: "overflow" } },
    { payload: { index: 1000 } },
  ]);
  expect(pulse.sent(/events/)).toHaveLength(1);
});

test("a client that comes late hears what is still pending, and that the stream is down", async () => {
  const { pulse, join, one } = await startBoth();
  await planRestart(one);
  const early = await join(true);
  await expect.poll(() => early.events).toContainEqual(expect.objectContaining({ kind: "action.pending" }));
  await hearFromNowOn(pulse, early);
  pulse.on(/events/, (response) => response.writeHead(401).end());
  pulse.cutStream();
  const kindsOf = ({ events }) => events.map(({ kind }) => kind).sort();
  await expect.poll(() => kindsOf(early)).toEqual(["stream.gap"]);
  const late = await join(true);
  await expect.poll(() => kindsOf(late)).toEqual(["action.pending", "stream.gap"]);
});
