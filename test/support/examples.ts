// The manual's examples. In a `console` block, a line that begins with "$ pulse-mcp --demo" is a command, and what
// follows it is all or part of what that command prints. "…" stands for text that was left out, or that varies.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { ROOT } from "./files.ts";

const DOCS = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "SECURITY.md",
  ...DOCS.map((name) => `docs/${name}`),
];

export const readPage = (page) => readFileSync(join(ROOT, page), "utf8").replaceAll("\r\n", "\n");

export function examplesIn(page) {
  const blocks = [...readPage(page).matchAll(/^ *```console\n(.*?)^ *```/gms)];
  return blocks
    .flatMap(([, block]) => block.replaceAll("\\\n", " ").split(/^ *\$ /m))
    .map((example) => example.trimEnd().split("\n"))
    .filter(([command]) => /^pulse-mcp .*--demo/.test(command))
    .map(([command, ...output]) => ({ page, command, args: argumentsOf(command), shown: output.join("\n") }));
}

/** The examples quote with single quotes only. A server takes a free port in place of the one that is shown. */
function argumentsOf(command) {
  const words = command.replace(/--http \d+/, "--http 0").matchAll(/'([^']*)'|(\S+)/g);
  return [...words].slice(1).map(([, quoted, bare]) => quoted ?? bare);
}

/** The first part of `shown` that `printed` lacks, if there is one. */
export function missingFrom(printed, shown) {
  if (!shown.trimStart().startsWith("{")) return firstMissingLine(printed, shown);
  // A comment in the JSON says that something was left out.
  return firstMissingValue(JSON.parse(printed), parse(shown), "");
}

function firstMissingLine(printed, shown) {
  const linesOf = (text) => text.split("\n").map((line) => line.trim().replace(/ +/g, " "));
  return firstOutOfOrder(linesOf(printed), linesOf(shown).filter(Boolean), isSameText);
}

function firstMissingValue(printed, shown, path) {
  const fault = `${path}: ${JSON.stringify(shown)}`;
  if (typeof shown === "string") return typeof printed === "string" && isSameText(printed, shown) ? undefined : fault;
  if (typeof shown !== "object" || shown === null) return printed === shown ? undefined : fault;
  if (typeof printed !== "object" || printed === null) return fault;
  if (Array.isArray(shown)) {
    if (shown.length === 0) return printed.length === 0 ? undefined : fault;
    const missing = firstOutOfOrder(printed, shown, (item, wanted) => !firstMissingValue(item, wanted, path));
    return missing === undefined ? undefined : `${path}: ${JSON.stringify(missing)}`;
  }
  return Object.entries(shown)
    .map(([key, value]) => firstMissingValue(printed[key], value, `${path}.${key}`))
    .find(Boolean);
}

/** The first of `wanted` that is not among `found`, after the one before it. */
function firstOutOfOrder(found, wanted, isSame) {
  let position = -1;
  return wanted.find((each) => {
    position = found.findIndex((candidate, index) => index > position && isSame(candidate, each));
    return position < 0;
  });
}

/** The demo's times follow the clock, so any time matches any other. So does any port. */
function isSameText(printed, shown) {
  const timeless = (text) =>
    text
      .replace(/\d{4}-\d\d-\d\d(T[\d:.]+Z)?/g, "DATE")
      .replace(/\b\d\d:\d\d\b/g, "TIME")
      .replace(/(?<=127\.0\.0\.1:)\d+/, "PORT");
  const pieces = timeless(shown).split("…");
  const pattern = pieces.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join(".*");
  return new RegExp(`^${pattern}$`, "s").test(timeless(printed));
}
