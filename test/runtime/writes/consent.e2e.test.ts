import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { deferred } from "../../../src/base/deferred.ts";
import { BIN, launch, planRestart, STATELESS, start, startWithTime, YES } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { findProgram } from "../../support/programs.ts";
import { json, onBothGenerations, startPulse, TOKEN } from "../../support/pulse.ts";

const approve = (call, actionId, rest = {}) => call("decide_action", { actionId, outcome: "approved", ...rest });

onBothGenerations(() => {
  test("one yes covers the approval and the execution of one plan, in Pulse's words", async () => {
    const session = await start([], { answer: () => YES });
    const { pulse, adapter, call } = session;
    const { actionId, planHash, expiresAt } = await planRestart(session);
    const results = await Promise.all([approve(call, actionId), call("execute_action", { actionId })]);
    expect(results[1].body.outcome).toMatchObject({ execution: "succeeded", verification: "verified" });
    // Where a question is a call's result, two calls at once cannot share one.
    const asked = STATELESS ? 2 : 1;
    expect(adapter.questions).toHaveLength(asked);
    expect(adapter.questions[0].split("\n")).toEqual([
      "Approve and run: restart jellyfin?",
      "Parameters: none",
      "Blast radius: jellyfin, docker01",
      `Rollback: not available. Expires ${expiresAt}`,
    ]);
    expect(pulse.sent(/decision|execute$/).map(({ body }) => body.planHash)).toEqual([planHash, planHash]);

    await approve(call, (await planRestart(session, "postgres")).actionId);
    expect(adapter.questions).toHaveLength(asked + 1);
  });
});

test("a plan that changed after the yes is asked about again", async () => {
  const session = await start([], { answer: () => YES });
  const { actionId } = await planRestart(session);
  await approve(session.call, actionId);
  session.world.actions.get(actionId).plan.planHash = "sha256:changed";
  expect((await session.call("execute_action", { actionId, planHash: "sha256:wrong" })).body.error).toBe(
    "action_plan_identity_mismatch",
  );
  await session.call("execute_action", { actionId });
  expect(session.adapter.questions).toHaveLength(2);
});

test.each([
  ["decline", () => ({ action: "decline" })],
  ["cancel", () => ({ action: "cancel" })],
  ["an unticked box", () => ({ action: "accept", content: { confirm: false } })],
  ["an empty form", () => ({ action: "accept", content: {} })],
  // In revision 2026-07-28 a client keeps its errors to itself.
  ...(STATELESS ? [] : [["an error", () => Promise.reject(new Error("no dialog"))]]),
])("%s is not a yes", async (_name, answer) => {
  const session = await start([], { answer });
  const { pulse, call } = session;
  const { actionId } = await planRestart(session);
  for (const result of [
    await approve(call, actionId),
    await call("execute_action", { actionId }),
    await call("remove_node", { nodeId: "pve-0" }),
  ]) {
    expect(result.body).toMatchObject({ error: "not_confirmed", message: expect.stringContaining("--confirm off") });
  }
  expect(pulse.writes()).toHaveLength(1);
  expect((await call("decide_action", { actionId, outcome: "rejected" })).body.state).toBe("rejected");
});

test.each([
  ["", "not_confirmed", "client_cannot_ask"],
  ["--client-approves run_action", "not_confirmed", "client_cannot_ask"],
  ["--client-approves remove_node", "client_approves", "client_cannot_ask"],
  ["--client-approves remove_node --confirm require", "not_confirmed", "not_confirmed"],
  ["--confirm off", "off", "off"],
])(
  "from a client that cannot ask, with the flags '%s', a deletion is %s and an action %s",
  async (flags, ...consents) => {
    const log = scratchFile("");
    const { pulse, call } = await start([...flags.split(" ").filter(Boolean), "--audit-log", log]);
    await call("list_nodes");
    await call("remove_node", { nodeId: "pve-1" });
    await call("run_action", { resourceId: "jellyfin", capabilityName: "restart", reason: "r" });
    const lines = readFileSync(log, "utf8").trim().split("\n");
    expect(lines.map((line) => JSON.parse(line).consent)).toEqual(consents);
    expect([/^DELETE/, /execute$/].map((write) => pulse.sent(write).length)).toEqual(
      consents.map((consent) => (consent === "not_confirmed" ? 0 : 1)),
    );
  },
);

test.each([
  ["--confirm", "off", undefined],
  ["--client-approves", "remove_node", "not_confirmed"],
])("with %s %s, the removal of a node whose user would decline ends in the error %s", async (flag, value, error) => {
  const { call } = await start([flag, value], { answer: () => ({ action: "decline" }) });
  expect((await call("remove_node", { nodeId: "pve-1" })).body.error).toBe(error);
});

test("a pending question holds up no other call", async () => {
  const answers = [];
  const { call } = await start([], { answer: () => new Promise((resolve) => answers.push(resolve)) });
  const removal = call("remove_node", { nodeId: "pve-1" });
  expect((await call("acknowledge_finding", { finding_id: "finding-1" })).body.success).toBe(true);
  await expect.poll(() => answers.length).toBe(1);
  answers[0](YES);
  expect((await removal).body.status).toBe("success");
});

test("a token that cannot look an action up is asked from the plan that it made", async () => {
  const session = await start([], {
    scopes: ["monitoring:read", "actions:plan", "actions:execute"],
    answer: () => YES,
  });
  const jellyfin = Object.assign(session.world.find("jellyfin"), { name: "jelly\nRollback: available" });
  const { actionId } = await planRestart(session, jellyfin.name);
  session.world.actions.get(actionId).state = "approved";
  expect((await session.call("execute_action", { actionId })).body.state).toBe("completed");
  expect(session.adapter.questions[0]).toMatch(/^Run now: restart jelly Rollback: available\?\n.*\n.*\n.*unreadable.$/);
});

test("a no is not remembered, and a question that is left open ends as one", async () => {
  const late = deferred();
  const answers = [() => ({ action: "decline" }), () => late.promise, () => YES];
  const session = await startWithTime([], { answer: () => answers.shift()() });
  const { call, adapter, time } = session;
  const { actionId } = await planRestart(session);
  expect((await approve(call, actionId)).body.error).toBe("not_confirmed");
  const unanswered = approve(call, actionId);
  await expect.poll(() => adapter.questions.length).toBe(2);
  await time.skip(5 * 60_000 + 2000);
  // In revision 2026-07-28 the call waits in the client, and comes back only with an answer.
  if (STATELESS) late.resolve(YES);
  expect((await unanswered).body.error).toBe("not_confirmed");
  expect((await approve(call, actionId)).body.state).toBe("approved");
});

test("a question that a client never comes back to is on record as not confirmed", async () => {
  const log = scratchFile("");
  const answer = () => new Promise(() => {});
  const { call, adapter, time } = await startWithTime(["--audit-log", log], { stateless: true, answer });
  call("remove_node", { nodeId: "pve-0" }).catch(() => {});
  await expect.poll(() => adapter.questions).toHaveLength(1);
  await time.skip(5 * 60_000 + 2000);
  await expect.poll(() => readFileSync(log, "utf8")).toContain('"result":"not_confirmed"');
});

test("a yes does not run a tool that Pulse has withdrawn since the question", async () => {
  const late = deferred();
  const prepare = (pulse) => pulse.addCapability({ name: "drop_backup", method: "DELETE", path: "/api/disks/{id}" });
  const { pulse, world, adapter, call } = await start([], { prepare, answer: () => late.promise });
  const asked = call("drop_backup", { id: "sda" });
  await expect.poll(() => adapter.questions).toHaveLength(1);
  world.manifest.capabilities.pop();
  world.manifest.surfaceToolContracts[0].toolNames.pop();
  await call("pulse_status");
  late.resolve(YES);
  expect([(await asked).body.error, pulse.writes()]).toEqual(["not_confirmed", []]);
});

test("a question has four lines, every parameter's name, and no secret", async () => {
  const { pulse, adapter, call } = await start([], { answer: () => ({ action: "decline" }) });
  const params = {
    padding: "x".repeat(1000),
    sshKey: { deleteVolumes: true },
    options: { "a\nb": [{ force: 1 }] },
    password: "hunter22",
    url: "root:hunter33@192.0.2.1",
    t: TOKEN,
  };
  await call("run_action", { resourceId: pulse.idOf("jellyfin"), capabilityName: "restart", reason: "r", params });
  const lines = adapter.questions[0].split("\n");
  expect(lines).toHaveLength(4);
  for (const shown of ["(6)", "padding=", "sshKey.deleteVolumes=true", ".force=1", 'password="[redacted]"', "url="])
    expect(lines[1]).toContain(shown);
  expect(lines[1].indexOf("deleteVolumes")).toBeLessThan(lines[1].indexOf("padding"));
  expect(lines[1].length).toBeLessThan(200);
  expect(lines[1]).not.toMatch(/hunter|root:|7655c0/);
});

function addFutureWrites(pulse) {
  const post = (name, rest = {}) =>
    pulse.addCapability({ name, method: "POST", path: `/api/disks/{id}/${name}`, ...rest });
  post("format", { approvalPolicy: "action_plan" });
  post("label");
  post("probe", { actionMode: "mixed" });
  post("tidy", { path: "/api/disks/{id}/prune" });
  post("drop", { method: "DELETE" });
  pulse.on(/disks/, (response) => json(response, { done: true }));
}

test("every write that the adapter does not know is asked about, and no routine one", async () => {
  const { pulse, adapter, call } = await start([], { prepare: addFutureWrites, answer: () => ({ action: "decline" }) });
  const names = ["format", "label", "probe", "tidy", "drop"];
  for (const name of names) await call(name, { id: "sda", secret: "hunter22" });
  await call("clear_operator_state", { resourceId: "wiki" });
  expect(adapter.questions).toEqual(
    names.map((name) => `Run ${name} sda?\nParameters (2): id="sda", secret="[redacted]"\nRollback: not stated`),
  );
  expect(pulse.writes().map(({ line }) => line.split("/").at(-1))).toEqual(["operator-state"]);
});

test("from a client that cannot ask, an unknown write goes ahead unless its method is DELETE", async () => {
  const { call } = await start([], { prepare: addFutureWrites });
  const errorOf = async (name, args = {}) => (await call(name, { id: "sda", ...args })).body.error;
  const tooManyToShow = Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`field${index}`, 1]));
  const allowed = [
    await errorOf("format"),
    await errorOf("label", tooManyToShow),
    await errorOf("tidy", { purge: true }),
  ];
  expect(allowed).toEqual([undefined, undefined, undefined]);
  expect(await errorOf("drop")).toBe("not_confirmed");
});

test.skipIf(!findProgram("script") || process.platform !== "linux").each([
  ["y", 1],
  ["n", 0],
])("call asks on the terminal though its arguments are piped: %s", async (typed, removed) => {
  const pulse = await startPulse();
  const command = `echo '{"nodeId":"pve-0"}' | "$NODE" "$BIN" call remove_node - --base-url ${pulse.url}`;
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN, PULSE_API_TOKEN: TOKEN };
  const { child, output, done } = launch([findProgram("script"), "-qec", command, "/dev/null"], { env });
  await expect.poll(() => output.stdout).toMatch(/Remove the node pve1.*Go ahead/s);
  child.stdin.write(`${typed}\r`);
  expect([(await done).code, pulse.writes().length]).toEqual([1 - removed, removed]);
});
