import { expect, test } from "vitest";
import { INCIDENTS, isDiagnosedRightly, startStage } from "../support/incidents.ts";

const SIZES = [6, 25, 100];
const NOISES = [0.2, 0.5, 0.8];
const STAGINGS = SIZES.flatMap((guests) => NOISES.map((noise) => ({ guests, noise })));

/** How many of `rounds` stagings at each size and level of noise get the right answer. */
async function score(incident, rounds, firstSeed) {
  const session = await startStage();
  const wrong = [];
  let [seed, mostRequests] = [firstSeed, 0];
  for (const staging of STAGINGS) {
    for (let round = 0; round < rounds; round++) {
      if (!(await isDiagnosedRightly(session, ++seed, { ...staging, incident }))) wrong.push(seed);
      mostRequests = Math.max(
        mostRequests,
        session.pulse.sent(/metrics-store|charts|timeline|resource-context/).length,
      );
    }
  }
  const total = rounds * STAGINGS.length;
  console.log(`| ${incident ?? "Healthy controls"} | ${total - wrong.length} of ${total} | ${mostRequests} |`);
  return { share: 1 - wrong.length / total, mostRequests };
}

test.each(Object.keys(INCIDENTS).map((incident, index) => [incident, 1000 * (index + 1)]))(
  "the first cause is right in at least 90% of the incidents, within 30 requests: %s",
  async (incident, firstSeed) => {
    const { share, mostRequests } = await score(incident, 4, firstSeed);
    expect([share >= 0.9, mostRequests <= 30]).toEqual([true, true]);
  },
);

test("at most 2% of healthy controls get a cause", async () => {
  expect((await score(undefined, 12, 0)).share).toBeGreaterThanOrEqual(0.98);
});
