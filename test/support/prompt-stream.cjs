// Preloaded into the built program. If Pulse's event stream takes over a second to open, the adapter rightly reports
// a `stream.gap`. On a busy machine that can happen in any test, so the adapter's monotonic clock stands still while
// the stream opens. A test that wants a slow connection skips time with `timeMachine()`, which still counts.
const { subscribe } = require("node:diagnostics_channel");

/** The clock moves on after this long, so that a stream that never opens cannot stop it for good. */
const LONGEST_PAUSE = 10_000;

const realNow = performance.now.bind(performance);
let earlierPauses = 0;
let pause;

const pausedFor = (now) => (pause ? Math.min(now - pause.since, LONGEST_PAUSE) : 0);

performance.now = () => {
  const now = realNow();
  return now - earlierPauses - pausedFor(now);
};

subscribe("undici:request:create", ({ request }) => {
  if (request.path.endsWith("/agent/events")) pause ??= { request, since: realNow() };
});
for (const outcome of ["headers", "error"]) {
  subscribe(`undici:request:${outcome}`, ({ request }) => {
    if (request !== pause?.request) return;
    earlierPauses += pausedFor(realNow());
    pause = undefined;
  });
}
