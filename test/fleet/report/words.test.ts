import { expect, test } from "vitest";
import { withoutName } from "../../../src/fleet/present/without-name.ts";
import { foldLines } from "../../../src/views/report/fold.ts";
import { timeOf } from "../../../src/views/words.ts";

test.each([
  ["web has stopped", "has stopped"],
  ["Docker container 'web' is unhealthy", "Docker container is unhealthy"],
  ["web: the disk is slow", "the disk is slow"],
  ['VM "web" is off', "VM is off"],
  ["ZFS pool web is DEGRADED", "ZFS pool is DEGRADED"],
  ["Its last web is 12d old", "Its last web is 12d old"],
  ["web-2 has stopped", "web-2 has stopped"],
  ["Backup of 'web' failed", "Backup of 'web' failed"],
])("in the row of web, %j reads %j", (message, expected) => {
  expect(withoutName(message, "web")).toBe(expected);
});

test.each([
  ["Backup", "Backup failed: no space", "Backup failed: no space"],
  ["Docker", "Docker container is unhealthy", "Docker container is unhealthy"],
  ["Docker", "Docker is unreachable", "is unreachable"],
])("in the row of %s, which is an ordinary word too, %j reads %j", (name, message, expected) => {
  expect(withoutName(message, name)).toBe(expected);
});

test("a time has its year only if that is another", () => {
  const year = new Date().getFullYear();
  expect(timeOf(`${year - 1}-06-15T12:00:00`)).toBe(`15 Jun ${year - 1}, 12:00`);
  expect(timeOf(`${year}-06-15T12:00:00`)).toBe("15 Jun, 12:00");
});

test("folding keeps every line short, and changes no word, tag or entity, wherever the limit falls", () => {
  const rest = `<b class="a b">${"😀&amp;>".repeat(300)}</b><br/>${"<i></i>".repeat(300)}${"word ".repeat(300)}`;
  const asShown = (html) =>
    html
      .replaceAll("<!--\n-->", "")
      .replace(/\n(\/?>)/g, "$1")
      .replaceAll("\n", " ");
  for (let offset = 0; offset < 1000; offset += 7) {
    const html = `<p>${"x".repeat(offset)}${rest}</p>`;
    const folded = foldLines(html);
    expect(Math.max(...folded.split("\n").map((line) => Buffer.byteLength(line)))).toBeLessThan(998);
    expect(asShown(folded)).toBe(html);
    expect(folded).not.toMatch(/&\w*<!--|<\/?\n|\/\n>/);
  }
});
