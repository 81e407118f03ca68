import { expect, test } from "vitest";
import { approvedRestart, planRestart, start, startWithTime } from "../../support/adapter.ts";
import { json, NOWHERE, onBothGenerations } from "../../support/pulse.ts";

const loseAnswer = (response, { normally }) => normally(NOWHERE).then(() => response.destroy());

onBothGenerations(() => {
  test("a restart that left the container down is an error, with the record", async () => {
    const session = await start();
    const actionId = await approvedRestart(session, "paperless");
    const outcome = { execution: "succeeded", verification: "failed" };
    expect(await session.call("execute_action", { actionId })).toMatchObject({
      isError: true,
      body: { error: "verification_failed", outcome, result: { success: true } },
    });
    expect((await session.call("get_action", { actionId })).structuredContent.outcome).toMatchObject(outcome);
    expect((await session.call("list_actions", { view: "settled" })).structuredContent.actions).toMatchObject([
      { id: actionId, outcome },
    ]);
  });

  test("a lost answer is looked up, and never sent again", async () => {
    const session = await start();
    const actionId = await approvedRestart(session);
    session.pulse.on(/execute$/, loseAnswer);
    for (const _ of [1, 2]) {
      expect((await session.call("execute_action", { actionId })).structuredContent.outcome.verification).toBe(
        "verified",
      );
    }
    expect(session.pulse.sent(/execute$/)).toHaveLength(1);
  });

  test("a lost answer that cannot be looked up is outcome_unknown", async () => {
    const session = await start();
    const actionId = await approvedRestart(session);
    session.world.tokens.forEach((_, token, tokens) => void tokens.set(token, ["actions:execute"]));
    session.pulse.on(/execute$/, loseAnswer);
    for (const _ of [1, 2])
      expect((await session.call("execute_action", { actionId })).body).toMatchObject({
        error: "outcome_unknown",
        actionId,
      });
    expect(session.pulse.sent(/execute$/)).toHaveLength(1);
  });

  test("an execution that starts just after its connection broke is not reported as unstarted", async () => {
    const session = await start();
    const actionId = await approvedRestart(session);
    session.pulse.on(/execute$/, (response, { normally }) => response.destroy() && setTimeout(normally, 200, NOWHERE));
    expect((await session.call("execute_action", { actionId })).body.outcome.execution).toBe("succeeded");
  });

  test("an id that is the name of another route gives no outcome", async () => {
    const { call } = await start();
    expect((await call("get_action", { actionId: "pending" })).body.error).toBe("unexpected_response");
  });

  test.each([503, 500, 403, 404, 200])(
    "after a gateway's empty %i, the execution is looked up, and sent again only if it has not started",
    async (status) => {
      const session = await startWithTime();
      const { pulse, call, time } = session;
      const [forwarded, dropped] = [await approvedRestart(session), await approvedRestart(session, "postgres")];
      pulse.on(/execute$/, async (response, { line, normally }) => {
        if (line.includes(forwarded)) await normally(NOWHERE);
        response.writeHead(status).end();
      });
      const twice = async (actionId) => [
        await call("execute_action", { actionId }),
        await call("execute_action", { actionId }),
      ];
      for (const { body } of await twice(forwarded)) expect(body.outcome.execution).toBe("succeeded");
      if (status === 503)
        for (const { body } of await time.during(twice(dropped), 50))
          expect(body).toMatchObject({ error: "outcome_unknown", actionId: dropped });
      expect(pulse.sent(/execute$/)).toHaveLength(status === 503 ? 3 : 1);
    },
  );

  test("an inconclusive execution is unknown, and a failed read-back is a failure, whatever else the record says", async () => {
    const session = await start();
    const { pulse, call } = session;
    const answerWith = (state, result) =>
      pulse.on(/execute$/, (response) => json(response, { actionId: "a", state, result }));
    answerWith("failed", { success: false, actionResultV2: { execution: { status: "inconclusive" } } });
    for (const _ of [1, 2])
      expect((await call("execute_action", { actionId: "a" })).body.error).toBe("outcome_unknown");
    expect(pulse.sent(/execute$/)).toHaveLength(1);
    answerWith("completed", { success: true, verification: { ran: true, success: false } });
    expect((await call("execute_action", { actionId: "b" })).body.error).toBe("verification_failed");
  });

  test("an execution that Pulse refused may be sent again", async () => {
    const session = await start();
    const { actionId } = await planRestart(session);
    expect((await session.call("execute_action", { actionId })).body.error).toBe("action_not_approved");
    await session.call("decide_action", { actionId, outcome: "approved" });
    expect((await session.call("execute_action", { actionId })).body.outcome.verification).toBe("verified");
  });

  test("a long execution sends progress, blocks no write, outlasts --timeout, and returns running", async () => {
    const session = await startWithTime(["--timeout", "20"]);
    const { pulse, call, time } = session;
    const actionId = await approvedRestart(session);
    const held = [];
    pulse.on(/execute$/, (_response, { normally }) => held.push(normally));
    const progress = [];
    const results = [];
    call("execute_action", { actionId }, { onprogress: (step) => progress.push(step) }).then((result) =>
      results.push(result),
    );
    expect((await call("acknowledge_finding", { finding_id: "finding-1" })).body.success).toBe(true);

    expect(await time.until(() => results.length, 2000)).toBeGreaterThan(30_000);
    expect(results[0].structuredContent).toMatchObject({
      actionId,
      outcome: { execution: "running", summary: expect.stringContaining("get_action") },
    });
    expect(progress.length).toBeGreaterThan(10);
    const repeat = call("execute_action", { actionId });
    await call("acknowledge_finding", { finding_id: "finding-2" });
    await held[0]();
    expect((await repeat).body.outcome.verification).toBe("verified");
    expect(held).toHaveLength(1);
  });
});
