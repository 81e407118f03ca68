import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { callLine, INITIALIZE, INITIALIZED, rpc, startRaw } from "../support/adapter.ts";
import { json, startPulse, streamOpened } from "../support/pulse.ts";

test("with more questions open than may be, the rest are refused, and answers and pings are still read", async () => {
  const pulse = await startPulse();
  pulse.addCapability({ name: "drop", method: "DELETE", path: "/api/things/{id}" });
  pulse.on(/things/, (response) => json(response, { done: true }));
  const adapter = startRaw(["--base-url", pulse.url]);
  const calls = Array.from({ length: 1030 }, (_, index) => callLine(`c${index}`, "drop", { id: index }));
  adapter.send(INITIALIZE.replace('"capabilities":{}', '"capabilities":{"elicitation":{}}'), ...calls);
  await expect.poll(() => adapter.reply("c1029")?.result.content[0].text).toContain("too many other questions");
  const questions = adapter.messages.filter(({ method }) => method === "elicitation/create");
  expect(questions).toHaveLength(1024);
  adapter.send(
    `${JSON.stringify({ jsonrpc: "2.0", id: questions[7].id, result: { action: "accept", content: { confirm: true } } })}\n`,
  );
  await expect.poll(() => adapter.reply("c7")?.result.structuredContent).toEqual({ done: true });
});

test("with more requests open than may be, the rest are refused, and cancellations and pings are still read", async () => {
  const adapter = startRaw(["--demo"]);
  const wait = (id) => callLine(id, "wait_for_events", { timeoutSeconds: 50, kinds: ["never"] });
  adapter.send(
    INITIALIZE.replace('"id":0', '"id":"start"'),
    callLine("open", "wait_for_events", { timeoutSeconds: 0.5 }),
  );
  await expect.poll(() => adapter.reply("open")).toBeDefined();
  adapter.send(...Array.from({ length: 4097 }, (_, index) => wait(index)), rpc("ping", "ping"));
  await expect.poll(() => adapter.reply("ping")?.result).toEqual({});
  expect(adapter.messages.filter(({ error }) => error)).toMatchObject([
    { id: 4096, error: { message: expect.stringContaining("Too many") } },
  ]);
  adapter.send(
    rpc(undefined, "notifications/cancelled", { requestId: 0, reason: null }),
    callLine("next", "get_patrol_control_status"),
  );
  await expect.poll(() => adapter.reply("next")?.result).toBeDefined();
  adapter.child.stdin.end();
  await adapter.done;
  expect([adapter.reply(0), adapter.reply(1).result.isError]).toEqual([undefined, undefined]);
});

test("a client that does not read is not read either, and loses no answer", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.child.stdout.pause();
  const pings = Array.from({ length: 6000 }, (_, index) => rpc(`${index}`.padEnd(1000, "-"), "ping"));
  for (const line of [INITIALIZE, ...pings]) adapter.child.stdin.write(line);
  await expect.poll(() => adapter.child.stdout.readableLength).toBeGreaterThan(0);
  await sleep(700);
  expect(adapter.child.stdin.writableLength).toBeGreaterThan(3_000_000);
  adapter.child.stdout.resume();
  await expect.poll(() => adapter.messages.length).toBe(6001);
});

test("more calls than may be in flight are all answered", async () => {
  const adapter = startRaw(["--demo"]);
  adapter.send(
    INITIALIZE,
    ...Array.from({ length: 2500 }, (_, index) => callLine(index + 1, "get_patrol_control_status")),
  );
  adapter.child.stdin.end();
  await adapter.done;
  expect(adapter.messages.filter(({ result }) => result?.structuredContent)).toHaveLength(2500);
});

test("a client that does not read holds the stream back, and then gets 20,000 events in order", async () => {
  const pulse = await startPulse();
  const adapter = startRaw(["--base-url", pulse.url, "--emit-notifications", "--stream-idle-timeout", "1"]);
  adapter.send(INITIALIZE, INITIALIZED);
  await streamOpened(pulse.world);
  adapter.child.stdout.pause();
  const [stream] = pulse.world.subscribers;
  let sent = 0;
  const sending = (async () => {
    while (sent < 20_000) {
      pulse.world.publish("tick", { index: sent++, pad: "x".repeat(1500) });
      if (stream.writableNeedDrain) await once(stream, "drain");
    }
  })();
  // Longer than the idle timeout, which must not count this as Pulse's silence.
  await sleep(1500);
  expect(sent).toBeLessThan(20_000);
  adapter.child.stdout.resume();
  await sending;
  await expect.poll(() => adapter.messages.length).toBeGreaterThan(20_000);
  expect(adapter.messages.slice(1, 20_001).findIndex(({ params }, index) => params.payload.index !== index)).toBe(-1);
});
