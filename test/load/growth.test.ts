import { Session } from "node:inspector/promises";
import { expect, onTestFinished, test } from "vitest";
import { fillWorld, questionsAbout } from "../../scripts/bench/fleet.mjs";
import { startFleet } from "../support/fleet.ts";

/** How often each function of the fleet's code is called during `work`. Unlike a time, that is the same in every run. */
async function countCalls(work) {
  const session = new Session();
  session.connect();
  onTestFinished(() => session.disconnect());
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true });
  await session.post("Profiler.takePreciseCoverage");
  await work();
  const { result } = await session.post("Profiler.takePreciseCoverage");
  const scripts = result.filter(({ url }) => /src\/(fleet|tools)\//.test(url));
  return new Map(
    scripts.flatMap(({ url, functions }) =>
      functions.map(({ functionName, ranges: [{ startOffset, count }] }) => [
        `${url.split("src/").at(-1)} ${functionName} ${startOffset}`,
        count,
      ]),
    ),
  );
}

test.each(Object.entries(questionsAbout()))(
  "the work grows with the fleet, not with its square: %s",
  async (_, question) => {
    const countFor = async (size) => {
      const { world, call } = await startFleet();
      fillWorld(world, size);
      return countCalls(() => call(...question));
    };
    const [small, large] = [await countFor(1000), await countFor(4000)];
    // Four times the fleet makes sixteen times the calls of a function that is called for each pair.
    const squared = [...large].filter(([name, count]) => count > 50_000 && count > 9 * (small.get(name) ?? 0));
    expect([large.size > 100, squared]).toEqual([true, []]);
  },
);
