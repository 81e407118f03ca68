import { expect } from "vitest";
import { demoResource } from "../../../../src/demo/homelab.ts";
import { handleOf } from "../../../../src/fleet/judge/problem.ts";

/** `update_alert`, and the events `alert.fired` and `alert.resolved`. */
export function alerts(run) {
  const { pulse, world, random, listener, time } = run;
  const raised = [];

  function raise() {
    const alert = {
      severity: "critical",
      kind: "probe",
      message: "It does not answer",
      since: new Date().toISOString(),
    };
    const resource = demoResource(`alerting-${raised.length}`, "vm", "qemu", { alert });
    world.resources.push(resource);
    const entry = {
      resource,
      id: `${resource.sourceId}::probe`,
      handle: handleOf({ topic: { check: "alert.other", about: resource.id, part: "probe" } }),
    };
    raised.push(entry);
    return entry;
  }

  async function acknowledge() {
    const entry = raise();
    entry.isAsked = true;
    entry.call = await run.call("update_alert", { alert: entry.handle, change: "acknowledge" });
  }

  function end(entry) {
    entry.hasEnded = true;
    world.resources.splice(world.resources.indexOf(entry.resource), 1);
  }

  const eventsOf = (kind, { handle }) => listener.events(kind).filter(({ payload }) => payload.alert === handle);

  function meanwhile() {
    raise();
    const told = raised.find((entry) => !entry.isAsked && !entry.hasEnded && eventsOf("alert.fired", entry).length);
    if (told && random(2)) end(told);
  }

  async function check() {
    for (const { id, call } of raised.filter((entry) => entry.call)) {
      const sent = pulse.writes().filter(({ line }) => decodeURIComponent(line).includes(`${id}/acknowledge`));
      expect(sent.length, id).toBeLessThanOrEqual(1);
      const logged = run.auditLines().filter((line) => line.arguments.alert === call.args.alert);
      if (sent.length > 0) expect(logged, id).toHaveLength(1);
      if (!call.result || call.result.body.error === "outcome_unknown") continue;
      expect(world.alertStates.get(id) === "acknowledged", call.result.text).toBe(!call.result.isError);
    }

    // Once one more alert has been announced, the poller has caught up. Its end shows the same for the ends.
    const last = raise();
    await time.until(() => eventsOf("alert.fired", last).length, 5000);
    end(last);
    await time.until(() => eventsOf("alert.resolved", last).length, 5000);

    // An alert that stays open is announced once a poll succeeds.
    for (const entry of raised) {
      const [fired, resolved] = ["alert.fired", "alert.resolved"].map((kind) => eventsOf(kind, entry));
      expect(fired.length, entry.id).toBe(1);
      for (const { payload } of fired) expect(payload.resourceId).toBe(entry.resource.id);
      const payloads = (events) => events.map(({ payload }) => payload);
      expect(payloads(resolved), entry.id).toEqual(entry.hasEnded ? payloads(fired) : []);
    }
  }
  return { steps: [acknowledge], meanwhile, faulty: /patrol\/attention\?|\/api\/resources\?limit/, check };
}
