import { lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Clock } from "../../../src/base/clock.ts";
import { fileInMemory, fileOnDisk } from "../../../src/base/kept-file.ts";
import { fileNameOf } from "../../../src/cli/stored/kept-files.ts";
import { changeAcceptances, endOf, readAcceptances } from "../../../src/fleet/kept/accepted-file.ts";
import { readPage } from "../../support/examples.ts";
import { scratchFile, scratchFolder } from "../../support/files.ts";

const HANDLE = "alert-0123456789ab";
const ENTRY = { problem: HANDLE, reason: "café", until: "2030-01-31" };
const CLEAN = JSON.stringify({ version: 1, accepted: [ENTRY] }, null, 2);
const onDisk = (content, mode = undefined) => fileOnDisk(scratchFile(content, mode), new Clock());
const entryOf = (number) => ({ problem: `alert-${String(number).padStart(12, "0")}`, reason: "known" });

test("the manual's example is read", () => {
  const [, example] = /```jsonc\n(.*?)```/s.exec(readPage("docs/report.md"));
  expect(readAcceptances(onDisk(example))).toMatchObject([{ errors: 8 }, { check: "backup.none" }]);
});

test.each([
  ["a byte order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["comments and trailing commas", `/* ours */ ${CLEAN.replace('31"', '31", // soon')}`],
  ["capitals and spaces in a handle", CLEAN.replace(HANDLE, ` ${HANDLE.toUpperCase()} `)],
  ["no version", CLEAN.replace('"version": 1,', "")],
  ["a key that is null", CLEAN.replace('"reason"', '"severity": null, "reason"')],
])("a file with %s is read like a clean one", (_, text) => {
  expect(readAcceptances(onDisk(text))).toEqual([ENTRY]);
});

test.each(["", "\n", "// nothing yet\n"])("the file %j accepts nothing, and can be added to", async (text) => {
  const file = onDisk(text);
  const before = readAcceptances(file);
  await changeAcceptances(file, [ENTRY], () => false);
  expect([before, readAcceptances(file)]).toEqual([[], [ENTRY]]);
});

test.each([
  [CLEAN.replace("until", "untill"), /line 7, column 7: there is no such key. The nearest is "until"/],
  [CLEAN.replace("2030-01-31", "01/02/2030"), /line 7.*"until" takes a date/],
  [CLEAN.replace("2030-01-31", "2030-02-31"), /line 7.*"until" takes a date/],
  [CLEAN.replace("2030-01-31", "2030-01-31 22:00"), /line 7.*with its zone/],
  [CLEAN.replace('"café",', '"café"'), /line 7.*missing comma/],
  [CLEAN.replace('"café"', "“café”"), /line 6.*straight double quotes/],
  [CLEAN.replace('"reason": "café",', ""), /line 4.*"reason" is missing/],
  [CLEAN.replace('"until"', '"reason"'), /line 7.*given twice/],
  [CLEAN.replace(`"problem": "${HANDLE}"`, '"check": "backup.none"'), /line 4.*both "check" and "resource"/],
  [CLEAN.replace(`"problem": "${HANDLE}"`, '"check": "backup.nome"'), /line 5.*the id of a check/],
  [CLEAN.replace('"version": 1', '"version": 2'), /line 2.*Upgrade pulse-mcp/],
  [`<<<<<<< HEAD\n${CLEAN}`, /line 1.*conflict from git/],
  [`# ours\n${CLEAN}`, /line 1.*begins with \/\//],
  [Buffer.from(CLEAN, "utf16le"), /line 1.*Save it as UTF-8/],
  [Buffer.from(CLEAN, "latin1"), /line 6.*Save it as UTF-8/],
])("mistake %# gets its place, and the file is left as it is", async (content, message) => {
  const file = onDisk(content);
  expect(() => readAcceptances(file)).toThrow(message);
  await expect(changeAcceptances(file, [entryOf(1)], () => true)).rejects.toThrow(message);
  expect(readFileSync(file.name)).toEqual(Buffer.from(content));
});

test.each(["2030-01-31 23:00+01:00", "2030-01-31T23:00:00+0100", "2030-01-31t22:00z"])("until may be %s", (until) => {
  const [entry] = readAcceptances(onDisk(CLEAN.replace("2030-01-31", until)));
  expect(endOf(entry)).toBe(Date.parse("2030-01-31T22:00:00Z"));
});

test("a date lasts to the end of its day in UTC", () => {
  expect(endOf(ENTRY)).toBe(Date.parse("2030-01-31T23:59:59Z"));
});

test("adding an entry and removing it gives back the same text, with its comments and line ends", async () => {
  const text = `// ours\r\n${CLEAN.replace("    {", "    // why\n    {").replaceAll("\n", "\r\n")}`;
  const file = onDisk(text);
  await changeAcceptances(file, [entryOf(1)], () => false);
  expect(file.read()).not.toMatch(/[^\r]\n/);
  await changeAcceptances(file, [], ({ problem }) => problem !== HANDLE);
  expect(file.read()).toBe(text);
});

test("any additions and removals leave plain JSON with just the right entries", async () => {
  const numbers = fc.uniqueArray(fc.nat(6), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(numbers, numbers), { maxLength: 6 }), async (steps) => {
      const file = fileInMemory("accepted");
      await file.change(() => '{"accepted":[]}');
      let expected = [];
      for (const [added, removed] of steps) {
        const isObsolete = (entry) => removed.some((number) => entryOf(number).problem === entry.problem);
        await changeAcceptances(file, added.map(entryOf), isObsolete);
        expected = [...added.map(entryOf), ...expected.filter((entry) => !isObsolete(entry))];
      }
      expect(JSON.parse(file.read()).accepted).toEqual(expected);
    }),
  );
});

test("changes at the same moment are all kept", async () => {
  const file = onDisk("");
  await Promise.all([1, 2, 3, 4, 5].map((number) => changeAcceptances(file, [entryOf(number)], () => false)));
  expect(readAcceptances(file)).toHaveLength(5);
});

test.skipIf(process.platform === "win32")("a link stays a link, and its file keeps its mode", async () => {
  const [target, link] = [scratchFile(CLEAN, 0o640), join(scratchFolder(), "link")];
  symlinkSync(target, link);
  await changeAcceptances(fileOnDisk(link, new Clock()), [entryOf(1)], () => false);
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
  expect(readFileSync(target, "utf8")).toContain(entryOf(1).problem);
});

test.each([
  ["http://Pulse.example.com:7655", undefined, "pulse.example.com_7655"],
  ["https://pulse.example.com", "default", "pulse.example.com"],
  ["https://example.com/a/pulse", "acme", "example.com+a+pulse@acme"],
  ["http://[fd00::1]:7655", undefined, "_fd00__1__7655"],
])("the files of %s and %s are called %s", (address, org, name) => {
  expect(fileNameOf(address, org)).toBe(name);
});
