import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { start, YES } from "../../../support/adapter.ts";
import { scratchFile } from "../../../support/files.ts";
import { startHttp } from "../../../support/http.ts";
import { streamOpened } from "../../../support/pulse.ts";
import { seededIntegers } from "../../../support/random.ts";
import { timeMachine } from "../../../support/time.ts";

export const BUDGET = 4000;
export const totals = {
  calls: 0,
  cancelled: 0,
  dropped: 0,
  writesReceived: 0,
  faults: 0,
  restarts: 0,
  events: 0,
  recovered: 0,
  admitted: 0,
};

const ASKS = { answer: () => YES };

/** An adapter with a hold on its clocks. Its `listener` is a client that stays, and hears the events. */
export async function startRun(seed, isHttp) {
  const [random, time, auditLog] = [seededIntegers(seed), await timeMachine(), scratchFile("")];
  const flags = ["--insights", "--emit-notifications", "--audit-log", auditLog, "--timeout", "4"];
  flags.push("--max-result-bytes", `${BUDGET}`);
  const served = await (isHttp ? startHttp(flags, { env: time.env }) : start(flags, { env: time.env, ...ASKS }));
  const { pulse } = served;
  const listener = isHttp ? await served.connect(ASKS) : served.adapter;
  await streamOpened(pulse.world);
  // Pulse's clock and the adapter's must move together, as they do on real machines.
  time.moveOwnClock();
  const calls = [];

  /**
   * Makes one call, and gives its entry in `calls`, which has a `result` unless the call was interrupted. Over HTTP,
   * half of the calls get a session of their own, in either revision, and those are interrupted by dropping their
   * connections. The others are cancelled. `interruptWhen` is a promise, and by default a random moment or never.
   */
  async function call(name, args, interruptWhen = randomMoment(random)) {
    const entry = { name, args };
    calls.push(entry);
    const isAlone = isHttp && random(2) === 0;
    const adapter = isAlone ? await served.connect({ ...ASKS, stateless: random(2) === 0 }) : listener;
    const cancel = new AbortController();
    let isInterrupted = false;
    void interruptWhen.then(() => {
      if (entry.result) return;
      isInterrupted = true;
      totals[isAlone ? "dropped" : "cancelled"]++;
      return isAlone ? adapter.client.close() : cancel.abort();
    });
    try {
      entry.result = await adapter.call(name, args, { signal: cancel.signal });
    } catch (error) {
      if (!isInterrupted) throw error;
    }
    return entry;
  }

  /** An event arrives once, or a gap admits its loss. `isAdmittedBy` names further gaps that may admit it. */
  function expectEventOnce(kind, matches, at, isAdmittedBy = (_gap) => false) {
    const gaps = listener.events("stream.gap").map(({ payload }) => payload);
    const arrived = listener.events(kind).filter(({ payload }) => matches(payload));
    const covers = ({ from, to }) =>
      Date.parse(from) - 2000 <= Date.parse(at) && Date.parse(at) <= Date.parse(to) + 2000;
    const admitted = gaps.some((gap) => covers(gap) && (gap.unrecovered.includes(kind) || isAdmittedBy(gap)));
    expect(arrived.length || Number(admitted), JSON.stringify([kind, at, gaps])).toBe(1);
    totals.events++;
    totals.recovered += Number(arrived[0]?.recovered === true);
    totals.admitted += Number(arrived.length === 0);
  }

  return {
    isHttp,
    random,
    time,
    pulse,
    world: pulse.world,
    listener,
    calls,
    call,
    expectEventOnce,
    /** Each of these is awaited with a request that may meet a fault, before Pulse handles it. */
    beforeRequest: [],
    answered: (name) => calls.filter((entry) => entry.name === name && entry.result),
    auditLines: () =>
      readFileSync(auditLog, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

function randomMoment(random) {
  return new Promise((resolve) => random(6) === 0 && setTimeout(resolve, random(40)));
}
