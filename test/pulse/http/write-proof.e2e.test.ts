import { expect, test } from "vitest";
import { start, startWithTime, UNATTENDED } from "../../support/adapter.ts";
import { json } from "../../support/pulse.ts";

const plain =
  (status, body = "") =>
  (response) =>
    response.writeHead(status).end(body);

test("a write ends in Pulse's own answer, in a refusal, or in outcome_unknown", async () => {
  const prepare = ({ world }) =>
    Object.assign(
      world.manifest.capabilities.find(({ name }) => name === "remove_node"),
      { responseShape: '{ status: "success" }', errorCodes: ["nodes_locked"] },
    );
  const { pulse, call } = await start(UNATTENDED, { prepare });
  const notPulses = ["", "{}", "null", "[]", '"OK"', "OK", '{"message":"accepted"}', '{"status":"queued"}', "<html>"];
  const cases = [
    ...notPulses.map((body) => [200, body, "outcome_unknown"]),
    ...[202, 204, 408, 500, 501, 502, 503, 504, 522].map((status) => [status, "", "outcome_unknown"]),
    [503, '{"error":"no_healthy_upstream"}', "outcome_unknown"],
    [400, "<html>", "outcome_unknown"],
    [503, '{"error":"nodes_locked"}', "nodes_locked"],
    [404, "No such node", "http_error"],
    [403, "<html>", "http_error"],
    [200, '{"status":"success"}', undefined],
  ];
  for (const [status, body, error] of cases) {
    pulse.on(/DELETE/, plain(status, body));
    const result = await call("remove_node", { nodeId: "pve-0" });
    expect([result.body.error, result.isError], `${status} ${body}`).toEqual([error, error && true]);
  }
  expect(pulse.writes()).toHaveLength(cases.length);
});

test("204 is a success only where Pulse gives no body", async () => {
  const { pulse, call } = await start();
  expect((await call("clear_operator_state", { resourceId: "wiki" })).body).toMatchObject({
    success: true,
    status: 204,
  });
  for (const body of ["", "[]", '{"ok":true}']) {
    pulse.on(/DELETE/, plain(200, body));
    expect((await call("clear_operator_state", { resourceId: "wiki" })).body.error).toBe("outcome_unknown");
  }
});

test("a write that waits too long for its turn says that nothing was sent, and never leaves", async () => {
  const { pulse, call, time } = await startWithTime(["--timeout", "100"]);
  const held = [];
  pulse.on(/acknowledge/, (response) => held.push(response));
  const [first, second, third] = ["a", "b", "c"].map((id) => call("acknowledge_finding", { finding_id: id }));
  await expect.poll(() => held.length).toBe(1);
  await time.skip(60_000);
  json(held[0], { success: true });
  await expect.poll(() => held.length).toBe(2);
  await time.skip(60_000);
  expect((await third).body).toEqual({ error: "timeout", message: expect.stringContaining("nothing was sent") });
  json(held[1], { success: true });
  expect((await Promise.all([first, second])).map(({ isError }) => isError)).toEqual([undefined, undefined]);
  await call("snooze_finding", { finding_id: "d", duration_hours: 1 });
  expect(pulse.writes().map(({ body }) => body.finding_id)).toEqual(["a", "b", "d"]);
});

test("a 403 on a decision says that a token needs an owner", async () => {
  const { pulse, call } = await start();
  pulse.on(/decision/, (response) => json(response, { error: "action_approval_forbidden", message: "No." }, 403));
  expect((await call("decide_action", { actionId: "a", outcome: "approved" })).content[1].text).toContain("owner");
});
