import { Clock } from "../../src/base/clock.ts";
import { fileInMemory } from "../../src/base/kept-file.ts";
import { Secrets } from "../../src/base/secrets.ts";
import { Fleet } from "../../src/fleet/fleet.ts";
import { PulseClient } from "../../src/pulse/http/client.ts";
import { ResourceDirectory } from "../../src/pulse/resource-directory.ts";
import { INSIGHT_TOOLS } from "../../src/tools/insights/index.ts";
import { startPulse, TOKEN } from "./pulse.ts";
import { checkResult } from "./results.ts";

class SkippingClock extends Clock {
  skipped = 0;

  monotonic() {
    return super.monotonic() + this.skipped;
  }
}

/** The model of the fleet in this process, over a real socket to `url`, with time that can be skipped. */
export function connectFleet(url, { insights = true, revealAddresses = false, scopes = ["*"], ...options } = {}) {
  const { files = { accepted: fileInMemory("accepted"), memory: fileInMemory("memory") } } = options;
  const clock = new SkippingClock();
  const settings = { tls: { extraRoots: () => [] }, proxy: { bypass: "" }, headers: {}, timeout: 15_000 };
  const http = new PulseClient({ baseUrl: url, token: TOKEN, secrets: new Secrets([]), ...settings }, clock);
  const live = { manifest: undefined, token: { scopes } };
  const directory = new ResourceDirectory(http, live);
  const fleet = new Fleet({ http, live, directory, files, clock, insights, revealAddresses });

  /** Calls an insight tool as the next of some calls in a row, and gives its body as a client would get it. */
  async function call(name, args = {}, signal = undefined) {
    const tool = INSIGHT_TOOLS.find((each) => each.name === name);
    const write = (request) => http.write(request, {}).finally(() => fleet.forgetAfterWrite(request.path));
    const { body, failed } = await tool.run(tool.input.parse(args), {
      pulse: { fleet },
      signal,
      write,
      beginLocalWrite() {},
    });
    const received = JSON.parse(JSON.stringify(body));
    if (!failed) checkResult(name, received);
    return received;
  }

  /** The same from a fresh look at Pulse, a minute later. */
  function ask(name, args = {}) {
    fleet.forget();
    clock.skipped += 60_000;
    return call(name, args);
  }
  return { clock, fleet, files, call, ask };
}

/** `connectFleet` to a simulated Pulse of its own. */
export async function startFleet(options = {}) {
  const pulse = await startPulse({ scopes: options.scopes, generation: options.generation });
  const fail = (pattern, status = 500) => pulse.on(pattern, (response) => response.writeHead(status).end("No"));
  return { pulse, world: pulse.world, fail, ...connectFleet(pulse.url, options) };
}

export const names = (rows) => rows.map((row) => (row.resource ?? row).name);
export const itemsOf = ({ items }, name) => items.filter(({ resource }) => resource.name === name);
export const told = ({ causes }) => causes.map(({ kind, resource }) => `${kind} ${resource.name}`);
export const uncheckedIn = ({ unchecked = [] }) => unchecked.map(({ what }) => what).join();
