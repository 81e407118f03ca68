import { Clock } from "../../src/base/clock.ts";
import { Secrets } from "../../src/base/secrets.ts";
import { Fleet } from "../../src/fleet/fleet.ts";
import { PulseClient } from "../../src/pulse/http/client.ts";
import { ResourceDirectory } from "../../src/pulse/resource-directory.ts";
import { startPulse, TOKEN } from "./pulse.ts";

class SkippingClock extends Clock {
  skipped = 0;

  monotonic() {
    return super.monotonic() + this.skipped;
  }
}

/** The model of the fleet in this process, over a real socket to the simulated Pulse, with time that can be skipped. */
export async function startFleet({ insights = true, revealAddresses = false, scopes = ["*"] } = {}) {
  const pulse = await startPulse({ scopes });
  const clock = new SkippingClock();
  const settings = { tls: { extraRoots: () => [] }, proxy: { bypass: "" }, headers: {}, timeout: 15_000 };
  const http = new PulseClient({ baseUrl: pulse.url, token: TOKEN, secrets: new Secrets([]), ...settings }, clock);
  const live = { manifest: undefined, token: { scopes } };
  const fleet = new Fleet({
    http,
    live,
    directory: new ResourceDirectory(http, live),
    clock,
    insights,
    revealAddresses,
  });
  /** Gives an answer as a client would get it, from a fresh look at Pulse. */
  const ask = async (answer, args = undefined) => {
    fleet.forget();
    clock.skipped += 60_000;
    return JSON.parse(JSON.stringify(await answer(await fleet.survey(), args)));
  };
  const fail = (pattern, status = 500) => pulse.on(pattern, (response) => response.writeHead(status).end("No"));
  return { pulse, world: pulse.world, clock, fleet, ask, fail };
}

export const names = (rows) => rows.map((row) => (row.resource ?? row).name);
