import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { deferred } from "../../../src/base/deferred.ts";
import { approvedRestart, planRestart, rpc, UNATTENDED, YES } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { messagesOf, startHttp, statelessRequest } from "../../support/http.ts";
import { useRealProcesses } from "../../support/processes.ts";
import { WINDOWS } from "../../support/programs.ts";
import { json, streamClosed, streamOpened } from "../../support/pulse.ts";
import { timeMachine } from "../../support/time.ts";

useRealProcesses();

const callOf = (id, name, args = {}) => rpc(id, "tools/call", { name, arguments: args });
const kindsOf = (messages) => messages.map(({ method }) => method.replace("notifications/", ""));

test("sessions share Pulse's stream and their pages, but not a yes", async () => {
  const { pulse, connect } = await startHttp();
  const [one, two] = [await connect({ answer: () => YES }), await connect({ answer: () => YES, name: "codex" })];
  const actionId = await approvedRestart({ pulse, call: one.call });
  expect((await two.call("execute_action", { actionId })).body.outcome.execution).toBe("succeeded");
  expect([one.questions.length, two.questions.length]).toEqual([1, 1]);

  pulse.on(/fleet-context/, (response) => json(response, { resources: Array(200).fill({ note: "x".repeat(90) }) }));
  expect((await one.call("get_fleet_context")).body.page).toBeUndefined();
  const cursor = (await two.call("get_fleet_context")).body.page.nextCursor;
  expect((await one.call("get_fleet_context", { cursor })).body.page.total).toBe(200);

  const wait = (client, args) => client.call("wait_for_events", args).then(({ body }) => body);
  const starts = await Promise.all([one, two].map((client) => wait(client, { timeoutSeconds: 0 })));
  await streamOpened(pulse.world);
  pulse.world.publish("finding.created", { findingId: "f" });
  const heard = [one, two].map((client, index) =>
    wait(client, { after: starts[index].cursor, kinds: "finding.created" }),
  );
  expect((await Promise.all(heard)).map(({ events }) => events[0].payload.findingId)).toEqual(["f", "f"]);
  expect(pulse.sent(/agent\/events/)).toHaveLength(1);
});

test("stateless callers share pages, but a yes covers one call, and the node that it named", async () => {
  const { pulse, connect } = await startHttp();
  let whileAsked = () => {};
  const answer = async () => (await whileAsked()) ?? YES;
  const [one, two] = [
    await connect({ stateless: true, answer }),
    await connect({ stateless: true, answer: () => YES }),
  ];
  const actionId = await approvedRestart({ pulse, call: one.call });
  expect((await one.call("execute_action", { actionId })).body.outcome.execution).toBe("succeeded");
  expect(one.questions).toHaveLength(2);

  // The other caller's new list would excuse the shifted id, were the node not part of the question.
  whileAsked = async () => {
    await two.call("remove_node", { nodeId: "pve-0" });
    await two.call("list_nodes");
  };
  expect((await one.call("remove_node", { nodeId: "pve-0" })).body.error).toBe("node_id_stale");
  expect(pulse.sent(/^DELETE/)).toHaveLength(1);

  const uri = `pulse://resource/${pulse.idOf("jellyfin")}`;
  await one.client.subscribeResource({ uri });
  await streamOpened(pulse.world);
  pulse.world.publish("finding.created", { findingId: "f", resourceId: pulse.idOf("jellyfin") });
  pulse.addCapability({ name: "get_news", method: "GET", path: "/api/news" });
  await one.call("pulse_status");
  await expect
    .poll(() => [one, two].map(({ notifications }) => kindsOf(notifications).sort()))
    .toEqual([["resources/updated", "tools/list_changed"], ["tools/list_changed"]]);
  await one.client.unsubscribeResource({ uri });
  await streamClosed(pulse.world);

  pulse.on(/fleet-context/, (response) => json(response, { resources: Array(400).fill({ note: "x".repeat(90) }) }));
  const cursor = (await one.call("get_fleet_context")).body.page.nextCursor;
  for (let count = 0; count < 65; count++) await two.call("get_fleet_context");
  expect((await two.call("get_fleet_context", { cursor })).body.page.nextCursor).toBeNull();
});

test("a client that does not read, or has no stream, gets a gap, and holds up no other", async () => {
  const { pulse, open, send, session, connect } = await startHttp(["--emit-notifications"]);
  const streamless = await session();
  await streamOpened(pulse.world);
  const publish = (id, detail = "") => pulse.world.publish("finding.created", { findingId: `f${id}`, detail });
  const waited = await send(callOf(1, "wait_for_events", { timeoutSeconds: 0 }), streamless);
  for (const id of ["a", "b"]) publish(id);
  const after = /ev_\w+/.exec(waited.text)[0];
  await expect
    .poll(async () => (await send(callOf(1, "wait_for_events", { after, timeoutSeconds: 1 }), streamless)).text)
    .toContain('"findingId":"fb"');

  const stalled = await open(undefined, await session());
  const reader = await connect({ stateless: true });
  for (let id = 1; id <= 600; id++) {
    publish(id, "x".repeat(50_000));
    if (id % 50 === 0) await expect.poll(() => reader.events("finding.created").length).toBe(id);
  }
  expect(reader.events("stream.gap")).toEqual([]);

  const late = await open(undefined, streamless);
  for (const messages of [messagesOf(stalled), messagesOf(late)]) {
    await expect.poll(() => messages.at(-1)?.params.payload.findingId).toBe("f600");
    expect(kindsOf(messages).filter((kind) => kind !== "finding.created")).toEqual(["stream.gap"]);
  }
  const reopened = messagesOf(await open(undefined, streamless));
  await expect.poll(() => kindsOf(reopened)).toEqual(["stream.gap"]);
});

test("a cancelled call is ended at Pulse and on the wire, and an open id is not used twice", async () => {
  const { pulse, open, send, session } = await startHttp();
  let atPulse = 0;
  pulse.on(/fleet-context/, (response) => {
    atPulse++;
    response.on("close", () => atPulse--);
  });
  const headers = await session();
  const pending = await open(callOf(1, "get_fleet_context"), headers);
  await expect.poll(() => atPulse).toBe(1);
  expect((await send(rpc(1, "ping"), headers)).status).toBe(400);
  await send(rpc(undefined, "notifications/cancelled", { requestId: 1 }), headers);
  expect(await text(pending)).toBe("");
  expect((await send(rpc(1, "ping"), headers)).text).toContain('"result":{}');
  await expect.poll(() => atPulse).toBe(0);
});

test.skipIf(WINDOWS)(
  "SIGTERM ends waits and streams, and lets writes finish, also one that nobody awaits",
  async () => {
    const [log, time] = [scratchFile(""), await timeMachine()];
    const { pulse, child, done, output, connect, open, send } = await startHttp(
      [...UNATTENDED, "--confirm", "off", "--audit-log", log],
      time,
    );
    const client = await connect();
    const { actionId } = await planRestart({ pulse, call: client.call });
    await client.call("decide_action", { actionId, outcome: "approved" });
    const [removal, execution] = [deferred(), deferred()];
    let answered = false;
    pulse.on(/^DELETE/, (_response, { normally }) => removal.promise.then(() => normally()));
    pulse.on(/execute$/, async (response, { normally }) => {
      await execution.promise;
      answered = !response.destroyed;
      await normally();
    });
    const abandon = new AbortController();
    client.call("execute_action", { actionId }, { signal: abandon.signal }).catch(() => {});
    await expect.poll(() => pulse.sent(/execute$/)).toHaveLength(1);
    abandon.abort();
    const waiting = client.call("wait_for_events", { timeoutSeconds: 50, kinds: "approval.pending" });
    const listen = await open(
      ...statelessRequest("subscriptions/listen", { notifications: { toolsListChanged: true } }),
    );
    const removing = send(...statelessRequest("tools/call", { name: "remove_node", arguments: { nodeId: "pve-0" } }));
    await expect.poll(() => [pulse.sent(/^DELETE/).length, pulse.world.subscribers.size]).toEqual([1, 1]);

    child.kill("SIGTERM");
    expect((await waiting).body.events).toEqual([]);
    expect(await text(listen)).toContain('"resultType":"complete"');
    await expect(send(rpc(1, "ping"))).rejects.toThrow("ECONNREFUSED");
    removal.resolve();
    expect(JSON.parse((await removing).text).result.isError).toBeUndefined();
    // Longer than it lingers when nothing is in flight.
    for (let step = 0; step < 10; step++) await Promise.race([time.skip(1000), done]);
    execution.resolve();
    expect([(await done).code, answered, output.stdout]).toEqual([0, true, ""]);
    expect(readFileSync(log, "utf8").trim().split("\n").at(-1)).toMatch(/"remove_node".*"ok"/);
  },
);
