import { expect, test } from "vitest";
import { Failure } from "../../../src/base/failure.ts";
import { Listeners } from "../../../src/base/listeners.ts";
import { keepPolling } from "../../../src/pulse/events/poller.ts";

const MISSING = new Failure("not_found", "404", { status: 404 });
const BROKEN = new Failure("pulse_error", "500", { status: 500 });
const REFUSED = new Failure("missing_scope", "403", { status: 403 });
const FULL = { reason: "overflow", note: "Full." };

/** Each step is a poll of one second: a failure, a blind spot, or "ok". Gives each gap's reason and seconds. */
async function gapsOf(steps) {
  let now = 0;
  const clock = {
    monotonic: () => now,
    async sleep(ms) {
      now += ms;
    },
  };
  const [stop, gaps] = [new AbortController(), []];
  const poller = {
    interval: 10_000,
    reset() {},
    async poll() {
      const step = steps.shift() ?? stop.abort();
      now += 1000;
      if (step instanceof Failure) throw step;
      poller.blindSpot = step === "ok" ? undefined : step;
      return [];
    },
  };
  const gap = ({ reason }, span) => gaps.push(`${reason} ${span / 1000}`);
  await keepPolling(poller, clock, stop.signal, { prompts: new Listeners(), event() {}, outcome() {}, gap });
  return gaps;
}

test.each([
  ["a run of failures is one gap, from the last good poll", ["ok", BROKEN, BROKEN, "ok"], ["poll_failed 12"]],
  ["a route that Pulse never had is no gap", [MISSING, MISSING], []],
  ["a route that goes missing is a gap", ["ok", MISSING], ["poll_failed 12"]],
  ["a failure after a missing route is a gap", [MISSING, BROKEN], ["poll_failed 302"]],
  ["a refusal is tried again as soon as any failure", ["ok", REFUSED, FULL], ["poll_failed 12", "overflow 28"]],
  ["a blind spot is one gap each time it begins", ["ok", FULL, FULL, "ok", FULL], ["overflow 12", "overflow 12"]],
])("%s", async (_, steps, gaps) => {
  expect(await gapsOf(steps)).toEqual(gaps);
});
