// The four promises under random faults, checked against what the server received. `npm run test:faults` is the long form.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { start, YES } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { NOWHERE, streamOpened } from "../../support/pulse.ts";
import { seededIntegers } from "../../support/random.ts";
import { timeMachine } from "../../support/time.ts";

const IS_LONG = import.meta.env.MODE === "faults";
const SEEDS = Array.from({ length: IS_LONG ? 100 : 2 }, (_, index) => index + 1);
const ROUNDS = 5;
const BUDGET = 4000;
const totals = {
  calls: 0,
  cancelled: 0,
  writesReceived: 0,
  faults: 0,
  restarts: 0,
  events: 0,
  recovered: 0,
  admitted: 0,
};

const applied = (answer) => (response, normally) => normally(NOWHERE).then(() => answer(response));
const FAULTS = [
  (response) => response.destroy(),
  (response) => response.writeHead(503).end(),
  (response) => response.writeHead(200).end(),
  (response) => response.writeHead(200).end('{"message":"accepted"}'),
  () => {},
  applied(() => {}),
  applied((response) => response.destroy()),
  applied((response) => response.writeHead(502).end("<html>")),
  applied((response) => response.writeHead(503).end('{"error":"upstream_reset"}')),
  applied((response) => response.writeHead(200).write('{"succ', () => response.destroy())),
];

afterAll(() => IS_LONG && console.log(totals));

test.each(SEEDS)("seed %i", async (seed) => {
  const [random, time, auditLog] = [seededIntegers(seed), await timeMachine(), scratchFile("")];
  const flags = ["--emit-notifications", "--audit-log", auditLog, "--max-result-bytes", `${BUDGET}`, "--timeout", "4"];
  const { pulse, world, adapter, call } = await start(flags, { env: time.env, answer: () => YES });
  await streamOpened(world);
  const earlierFindings = world.findings.length;
  // Pulse's clock and the adapter's must move together, as they do on real machines.
  time.moveOwnClock();
  const stopFaults = pulse.on(/^POST|fleet-context/, (response, { normally }) => {
    if (random(3) > 0) return normally();
    totals.faults++;
    return FAULTS[random(FAULTS.length)](response, normally);
  });

  const made = [];
  const make = (name, args, wasApplied) => {
    const cancel = new AbortController();
    if (random(6) === 0) setTimeout(() => cancel.abort(), random(40));
    const entry = { name, args, wasApplied };
    made.push(entry);
    return call(name, args, { signal: cancel.signal }).then(
      (result) => Object.assign(entry, { result }),
      () => totals.cancelled++,
    );
  };
  const raise = () => world.raiseFinding("wiki", random(5) === 0 ? "info" : "warning", "x".repeat(200));
  const acknowledge = () => {
    const id = raise();
    return make("acknowledge_finding", { finding_id: id }, () =>
      world.findings.some((each) => each.id === id && each.acknowledged_at),
    );
  };
  const restart = () => {
    const { id } =
      world.resources[world.resources.push(demoResource(`app-${made.length}`, "app-container", "docker")) - 1];
    const ran = () =>
      [...world.actions.values()].some(({ request, state }) => request.resourceId === id && state === "completed");
    const args = { resourceId: id, capabilityName: "restart", reason: "r" };
    // An impatient model asks twice.
    return Promise.all([make("run_action", args, ran), random(2) && make("run_action", args, ran)]);
  };
  const read = () => make("get_fleet_context", {}, () => true);

  for (let round = 0; round < ROUNDS; round++) {
    const work = Promise.all(Array.from({ length: 6 }, () => [acknowledge, acknowledge, restart, read][random(4)]()));
    await sleep(random(30));
    if (random(2)) for (const stream of world.subscribers) stream.write('event: finding.created\ndata: {"kind":"fin');
    if (random(3) === 0) {
      totals.restarts++;
      pulse.stop();
    } else pulse.cutStream();
    raise();
    await sleep(random(20));
    pulse.start();
    await time.during(work, 1000);
  }
  stopFaults();
  await time.until(
    () => world.subscribers.size > 0 && world.publish("end") === undefined && adapter.events("end").length,
    1000,
  );
  await time.during(call("acknowledge_finding", { finding_id: "the queue is empty" }));

  // No write is sent twice, and writes keep their order.
  const acknowledged = pulse
    .sent(/acknowledge/)
    .map(({ body }) => body.finding_id)
    .slice(0, -1);
  expect(acknowledged).toEqual(made.map(({ args }) => args.finding_id).filter((id) => acknowledged.includes(id)));
  const lines = pulse.sent(/decision|execute$/).map(({ line }) => line);
  expect(lines).toEqual([...new Set(lines)]);
  const executed = pulse.sent(/execute$/).map(({ line }) => world.actions.get(line.split("/")[3]).request.resourceId);
  expect(executed).toEqual([...new Set(executed)]);

  // No success that did not happen, no denial of what did, and no flood.
  for (const { name, result, wasApplied } of made.filter(({ result }) => result)) {
    const { isError, body, text } = result;
    if (!isError && body.outcome?.execution !== "running") expect(wasApplied(), text).toBe(true);
    if (isError && name === "acknowledge_finding" && body.error !== "outcome_unknown")
      expect(wasApplied(), text).toBe(false);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(BUDGET);
  }
  const logged = readFileSync(auditLog, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).arguments.finding_id);
  for (const id of acknowledged)
    expect(
      logged.filter((each) => each === id),
      id,
    ).toHaveLength(1);

  // Each event arrives once, or a gap admits its loss.
  const gaps = adapter.events("stream.gap").map(({ payload }) => payload);
  const expectOnce = (kind, key, id, at, isListed) => {
    const arrived = adapter.events(kind).filter(({ payload }) => payload[key] === id);
    const covers = ({ from, to }) =>
      Date.parse(from) - 2000 <= Date.parse(at) && Date.parse(at) <= Date.parse(to) + 2000;
    const admitted = gaps.some(
      (gap) => covers(gap) && (gap.unrecovered.includes(kind) || (!isListed && /info/.test(gap.notes))),
    );
    expect(arrived.length || Number(admitted), JSON.stringify([id, at, gaps])).toBe(1);
    totals.events++;
    totals.recovered += Number(arrived[0]?.recovered === true);
    totals.admitted += Number(arrived.length === 0);
  };
  for (const { id, detected_at, severity } of world.findings.slice(earlierFindings))
    expectOnce("finding.created", "findingId", id, detected_at, severity !== "info");
  for (const { id, state, updatedAt } of world.actions.values())
    if (state === "completed") expectOnce("action.completed", "actionId", id, updatedAt, true);
  totals.calls += made.length;
  totals.writesReceived += pulse.writes().length;
  expect(pulse.writes().length).toBeGreaterThan(8);
});
