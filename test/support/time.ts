import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { listen } from "./pulse.ts";

const PRELOAD = fileURLToPath(new URL("time-machine.cjs", import.meta.url));

/** Moves the clocks of the adapter that is started with `env`, so that no test sleeps through a long wait. */
export async function timeMachine() {
  const server = createServer({ noDelay: true });
  const connected = once(server, "connection").then(([socket]) => socket.on("error", () => {}));
  const port = await listen(server);
  const move = async (change) => {
    const socket = await connected;
    socket.write(`${JSON.stringify({ monotonic: 0, wall: 0, ...change })}\n`);
    await once(socket, "data");
  };
  const time = {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`, TIME_MACHINE_PORT: String(port) },
    skipped: 0,
    skip(ms) {
      time.skipped += ms;
      if (vi.isFakeTimers()) vi.setSystemTime(Date.now() + ms);
      return move({ monotonic: ms, wall: ms });
    },
    /** From now on a skip also moves the date of this process, and so of the simulated Pulse. */
    moveOwnClock() {
      vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, advanceTimeDelta: 5 });
      onTestFinished(() => vi.useRealTimers());
    },
    /** Says that Pulse will never answer this request, given as "METHOD /path", so that no skip waits for it. */
    async stall(line) {
      (await connected).write(`${JSON.stringify({ stalled: line })}\n`);
    },
    /** Sets the date, as NTP does, while no time passes. */
    stepWallClock: (ms) => move({ wall: ms }),
    /** Skips in steps while `promise` is pending, and gives its value. */
    async during(promise, step = 250) {
      let settled = false;
      const settle = () => {
        settled = true;
      };
      promise.then(settle, settle);
      await time.until(() => settled, step);
      return promise;
    },
    /** Skips in steps until `isMet`, and gives the time that it took. */
    async until(isMet, step = 250) {
      const before = time.skipped;
      await expect.poll(async () => Boolean(await isMet()) || (await time.skip(step)), { interval: 1 }).toBe(true);
      return time.skipped - before;
    },
  };
  return time;
}
