import fc from "fast-check";
import { expect, test } from "vitest";
import { place } from "../../../src/fleet/analysis/placement.ts";

const puzzleOf = (needs, free) => ({
  needs: new Map(needs.entries()),
  free: new Map(free.entries()),
  canRunOn: () => true,
  drawback: () => 0,
});

test("guests that do not fit when they are spread out are packed tightly", () => {
  expect(place(puzzleOf([6, 5, 5], [10, 6])).unplaced).toEqual([]);
});

test("no node is overfilled, no guest is lost, and a guest is left over only if no node can still take it", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 64 }), { maxLength: 12 });
  const property = fc.property(sizes, sizes, (needs, free) => {
    const { taken, unplaced } = place(puzzleOf(needs, free));
    expect([...[...taken.values()].flat(), ...unplaced].sort((a, b) => a - b)).toEqual([...needs.keys()]);
    for (const [node, guests] of taken) {
      const left = guests.reduce((rest, guest) => rest - needs[guest], free[node]);
      expect(left).toBeGreaterThanOrEqual(0);
      for (const guest of unplaced) expect(needs[guest]).toBeGreaterThan(left);
    }
  });
  fc.assert(property);
});

test("a guest goes to the node that suits it best, unless that leaves another over", () => {
  const preferringFirst = (needs, free) => place({ ...puzzleOf(needs, free), drawback: (_, node) => node });
  expect(preferringFirst([2], [4, 60]).taken.get(0)).toEqual([0]);
  expect(preferringFirst([6, 5, 5], [10, 6]).unplaced).toEqual([]);
});
