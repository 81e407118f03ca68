import { describe, expect, test } from "vitest";
import { connectFleet } from "../support/fleet.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

const minutesOf = ({ from, to }) => (Date.parse(to) - Date.parse(from)) / 60_000;
const figure = ({ figures }, of) => figures.find((each) => each.of === of);

/** By the number of the question: whom to ask about, and a check of the answer. */
const QUESTIONS = {
  41: [
    "crm",
    ({ causes }) => {
      expect(causes).toMatchObject([{ kind: "neighbour", resource: { name: "build-runner" } }]);
      const { during, usual } = figure(causes[0], "its traffic");
      expect([minutesOf(causes[0]), during < usual / 2]).toEqual([expect.closeTo(50, -1), true]);
    },
  ],
  42: [
    "erp-app",
    ({ causes }) => {
      expect(causes[0]).toMatchObject({
        kind: "backup",
        resource: { name: "erp-db" },
        recurs: expect.stringContaining("7 of"),
      });
      expect(causes.map(({ resource }) => resource.name)).not.toContain("reports");
    },
  ],
  43: ["wiki", ({ causes }) => expect(causes[0].message).toMatch(/11 points a day for 5 days/)],
  44: [
    "invoice-ocr",
    ({ causes }) =>
      expect(causes).toMatchObject([
        { kind: "out_of_memory", ongoing: true, message: expect.stringMatching(/1 GiB.*will not help/) },
      ]),
  ],
  45: ["mail", ({ causes, unchecked }) => expect([causes, unchecked]).toEqual([[], undefined])],
  51: [
    "cctv",
    ({ causes, ruledOut }) => {
      expect(causes.map(({ resource }) => resource.name)).not.toContain("cctv");
      expect(ruledOut[0]).toMatch(/72% of its 2 cores, which is 9% of pve1/);
    },
  ],
};

describe.skipIf(!hasRecordings)("diagnose, on the office recorded from a real Pulse", () => {
  test("each question of why gets its true answer in one call of 3 KB", async () => {
    const { call } = connectFleet((await startReplay("office")).url, { scopes: ["monitoring:read"] });
    for (const [number, [resourceId, check]] of Object.entries(QUESTIONS)) {
      const answer = await call("diagnose", { resourceId });
      expect(JSON.stringify(answer).length, number).toBeLessThanOrEqual(3000);
      check(answer);
    }
  });
});
