import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAt, parseLength, parseSince, parseWhen } from "../../src/fleet/model/when.ts";

const NOW = Date.parse("2030-01-31T12:00:00Z");

test.each([
  "3h",
  " 3 Hours ago",
  "about 3h ago",
  "-3h",
  "180m",
  "2030-01-31T09:00:00Z",
  "2030-01-31 10:00+01:00",
  "2030-01-31 09:00 UTC",
])("%j is three hours ago", (at) => {
  expect(parseWhen("at", at, NOW).from).toBe(NOW - 3 * 3_600_000);
});

test.each(["2030-01-31T09:00", "09:00", "3", "2030-02-01T09:00:00Z"])("%j is refused", (at) => {
  expect(() => parseWhen("at", at, NOW)).toThrow(/^at /);
});

test("any time of the last week, written in full, is read back exactly", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 7 * 86_400_000 }), (ago) => {
      expect(parseWhen("at", new Date(NOW - ago).toISOString(), NOW).from).toBe(NOW - ago);
    }),
  );
});

test("a period is read as people write it", () => {
  const hours = (since) =>
    (Date.parse("2030-01-31T00:00:00Z") - parseSince(since, Date.parse("2030-01-31T00:00:00Z"))) / 3_600_000;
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
  expect(() => parseSince(since, Date.parse("2030-01-31T00:00:00Z"))).toThrow(/there is no such day/);
});

test("the report reads a date, a time with no zone and today in the local zone", () => {
  const now = new Date(2030, 0, 31, 7).getTime();
  const starts = ["2030-01-31", "Today", "2030-01-30 22:00", "2030-01-29T22:00+1100"].map((since) =>
    parseSince(since, now, "local"),
  );
  const expected = [
    new Date(2030, 0, 31),
    new Date(2030, 0, 31),
    new Date(2030, 0, 30, 22),
    new Date("2030-01-29T11:00Z"),
  ];
  expect(starts).toEqual(expected.map(Number));
});

test.each([
  ["2030-01-30", "2030-01-30T00:00:00Z", "2030-01-31T00:00:00Z"],
  ["2030-01-31", "2030-01-31T00:00:00Z", "2030-01-31T12:00:00Z"],
  ["the last 3 hours", "2030-01-31T09:00:00Z", "2030-01-31T12:00:00Z"],
  ["this morning", "2030-01-30T12:00:00Z", "2030-01-31T12:00:00Z"],
])("%j is a period", (text, from, to) => {
  expect(parseWhen("at", text, NOW)).toMatchObject({ from: Date.parse(from), to: Date.parse(to) });
});

test.each([
  ["last week", 7],
  ["a month", 30],
  ["3 months", 90],
  ["2030-01-29T12:00Z", 2],
])("as a length, %j is %d days", (text, days) => {
  expect(parseLength("range", text, NOW)).toBe(days * 86_400_000);
});

test("a length of nothing is refused by the name of its argument", () => {
  expect(() => parseLength("range", "now", NOW)).toThrow(/^range /);
});

test("at reaches back as far as Pulse's history does", () => {
  expect(parseAt("90d", NOW).from).toBe(NOW - 90 * 86_400_000);
  expect(() => parseAt("91d", NOW)).toThrow(/^at is over 90 days ago/);
});
