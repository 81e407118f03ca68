// Preloaded into the built program by `timeMachine()`, so that a test can move its clocks.
const { subscribe } = require("node:diagnostics_channel");
const { connect } = require("node:net");
const { createInterface } = require("node:readline");

// This preload replaces the usual one in NODE_OPTIONS, so it loads that one itself.
require("./prompt-stream.cjs");

const real = { setTimeout, clearTimeout, wall: Date.now, monotonic: performance.now.bind(performance) };
const ahead = { wall: 0, monotonic: 0 };
const timers = new Map();
const requests = new Set();

Date.now = () => real.wall() + ahead.wall;
performance.now = () => real.monotonic() + ahead.monotonic;

function arm(timer) {
  real.clearTimeout(timer.armed);
  timer.armed = real.setTimeout(timer.fire, Math.max(1, timer.due - performance.now()));
  return timer.armed;
}
globalThis.setTimeout = (action, ms = 0, ...args) => {
  const fire = () => {
    timers.delete(handle);
    action(...args);
  };
  const timer = { due: performance.now() + ms, fire };
  const handle = arm(timer);
  timers.set(handle, timer);
  return handle;
};
globalThis.clearTimeout = (handle) => {
  real.clearTimeout(timers.get(handle)?.armed ?? handle);
  timers.delete(handle);
};

// A skip waits for the requests that are on their way, or it would time them out.
subscribe("undici:request:create", ({ request }) => !/\/(events|execute)$/.test(request.path) && requests.add(request));
for (const end of ["trailers", "error"]) subscribe(`undici:request:${end}`, ({ request }) => requests.delete(request));

const control = connect(Number(process.env.TIME_MACHINE_PORT), "127.0.0.1").setNoDelay();
control.on("error", () => {});
createInterface({ input: control }).on("line", async (line) => {
  const { monotonic, wall, stalled } = JSON.parse(line);
  if (stalled) return requests.delete([...requests].findLast(({ method, path }) => `${method} ${path}` === stalled));
  for (let tries = 0; requests.size > 0 && tries < 100; tries++) await new Promise((go) => real.setTimeout(go, 5));
  ahead.monotonic += monotonic;
  ahead.wall += wall;
  for (const timer of [...timers.values()].sort((a, b) => a.due - b.due)) arm(timer);
  real.setTimeout(() => control.write("done\n"), 2);
});
