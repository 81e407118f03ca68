// The promises under random faults, checked against what the server received. `npm run test:faults` is the long form.
//
// To put another tool or kind of event under these faults, add a topic to TOPICS. A topic is a function that takes the
// run (see random-faults/run.ts), and gives any of:
//   steps       functions that each make some calls. Every round starts six of all the topics' steps together
//   meanwhile   what happens in Pulse in each round, while its event stream is cut
//   faulty      a pattern for the reads that should meet faults too. Every POST does
//   check       its assertions, once the faults have ended and the events have caught up
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { onBothGenerations } from "../../support/pulse.ts";
import { actions } from "./random-faults/actions.ts";
import { alerts } from "./random-faults/alerts.ts";
import { findings } from "./random-faults/findings.ts";
import { injectFaults } from "./random-faults/pulse-faults.ts";
import { BUDGET, startRun, totals } from "./random-faults/run.ts";

const IS_LONG = import.meta.env.MODE === "faults";
const SEEDS = Array.from({ length: IS_LONG ? 100 : 2 }, (_, index) => index + 1);
const ROUNDS = 5;
const TOPICS = [findings, actions, alerts];

afterAll(() => IS_LONG && console.log(totals));

onBothGenerations(() => {
  test.each(SEEDS.map((seed) => [seed, seed % 2 ? "stdio" : "HTTP"]))("seed %i, over %s", async (seed, transport) => {
    const run = await startRun(seed, transport === "HTTP");
    const { pulse, world, listener, random, time } = run;
    const topics = TOPICS.map((topic) => topic(run));
    const steps = topics.flatMap((topic) => topic.steps ?? []);
    const stopFaults = injectFaults(run, [/^POST/, ...topics.flatMap((topic) => topic.faulty ?? [])]);

    for (let round = 0; round < ROUNDS; round++) {
      const work = Promise.all(Array.from({ length: 6 }, () => steps[random(steps.length)]()));
      await sleep(random(30));
      if (random(2)) for (const stream of world.subscribers) stream.write('event: finding.created\ndata: {"kind":"fin');
      if (random(3) === 0) {
        totals.restarts++;
        pulse.stop();
      } else pulse.cutStream();
      for (const topic of topics) topic.meanwhile?.();
      await sleep(random(20));
      pulse.start();
      await time.during(work, 1000);
    }
    stopFaults();
    await time.during(listener.call("resolve_finding", { finding_id: "the queue is empty" }));
    await time.until(
      () => world.subscribers.size > 0 && world.publish("end") === undefined && listener.events("end").length,
      1000,
    );

    for (const topic of topics) await topic.check();
    for (const { result } of run.calls) expect(Buffer.byteLength(result?.text ?? "")).toBeLessThanOrEqual(BUDGET);
    totals.calls += run.calls.length;
    totals.writesReceived += pulse.writes().length;
    expect(pulse.writes().length).toBeGreaterThan(8);
  });
});
