import { expect, test } from "vitest";
import { startOf } from "../../src/fleet/since.ts";

test("a period is read as people write it", () => {
  const hours = (since) =>
    (Date.parse("2030-01-31T00:00:00Z") - startOf(since, Date.parse("2030-01-31T00:00:00Z"))) / 3_600_000;
  const spellings = [
    undefined,
    "24h",
    " last 24 Hours",
    "1 day ago",
    "-1d",
    "yesterday",
    "last night",
    "a day",
    "2030-01-30",
    "2030-01-30t01:00:00+01:00",
  ];
  expect(spellings.map(hours)).toEqual(spellings.map(() => 24));
  for (const since of ["01/02/2030", "2030-01-30T00:00", "2031-01-01", "24"])
    expect(() => hours(since)).toThrow(/since/);
});
