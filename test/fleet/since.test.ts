import { expect, test } from "vitest";
import { startOf } from "../../src/fleet/model/since.ts";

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

test.each(["2026-02-31", "2029-02-29T10:00Z", "2026-13-01", "2026-04-00"])("%s is refused as no day", (since) => {
  expect(() => startOf(since, Date.parse("2030-01-31T00:00:00Z"))).toThrow(/there is no such day/);
});

test("the report reads a date, a time with no zone and today in the local zone", () => {
  const now = new Date(2030, 0, 31, 7).getTime();
  const starts = ["2030-01-31", "Today", "2030-01-30 22:00", "2030-01-29T22:00+1100"].map((since) =>
    startOf(since, now, "local"),
  );
  const expected = [
    new Date(2030, 0, 31),
    new Date(2030, 0, 31),
    new Date(2030, 0, 30, 22),
    new Date("2030-01-29T11:00Z"),
  ];
  expect(starts).toEqual(expected.map(Number));
});
