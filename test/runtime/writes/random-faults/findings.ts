import { expect } from "vitest";

/** A plain write, a plain read, and the event `finding.created`. */
export function findings(run) {
  const { pulse, world, random } = run;
  const earlierFindings = world.findings.length;
  const raise = () => world.raiseFinding("wiki", random(5) === 0 ? "info" : "warning", "x".repeat(200));
  const acknowledge = () => run.call("acknowledge_finding", { finding_id: raise() });
  const read = () => run.call("get_fleet_context", {});

  function check() {
    const received = pulse.sent(/findings?\/acknowledge|patrol\/acknowledge/).map(({ body }) => body.finding_id);
    const asked = run.calls.map(({ args }) => args.finding_id).filter((id) => received.includes(id));
    // No write is sent twice, and writes keep their order. Calls on separate connections have no order to keep.
    expect(run.isHttp ? received.toSorted() : received).toEqual(run.isHttp ? asked.toSorted() : asked);
    const logged = run.auditLines().map((line) => line.arguments.finding_id);
    for (const id of received)
      expect(
        logged.filter((each) => each === id),
        id,
      ).toHaveLength(1);

    // No answer claims a success that did not happen, or denies one that did.
    for (const { args, result } of run.answered("acknowledge_finding")) {
      const wasApplied = world.findings.some(({ id, acknowledged_at }) => id === args.finding_id && acknowledged_at);
      if (wasApplied) expect(received).toContain(args.finding_id);
      if (result.body.error !== "outcome_unknown") expect(wasApplied, result.text).toBe(!result.isError);
    }

    for (const { id, detected_at, severity } of world.findings.slice(earlierFindings)) {
      const isUnlisted = (gap) => severity === "info" && /info/.test(gap.notes);
      run.expectEventOnce("finding.created", ({ findingId }) => findingId === id, detected_at, isUnlisted);
    }
  }
  return { steps: [acknowledge, acknowledge, read], meanwhile: raise, faulty: /fleet-context/, check };
}
