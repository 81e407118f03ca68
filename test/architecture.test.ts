import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.ts";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const page = read("docs", "architecture.md");
/** The first column of the table that has this heading. */
const foldersUnder = (heading) =>
  page
    .split(`| ${heading} |`)[1]
    .split("\n\n")[0]
    .match(/(?<=^\| `)\w+/gm);
const sources = readdirSync(join(ROOT, "src"), { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path: path.replaceAll("\\", "/"), text: read("src", path) }));
const filesWith = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);
/** For each file, the files of src/ that it imports: values or types, at once or on demand. */
const imports = new Map(
  sources.map(({ path, text }) => {
    const targets = text.match(/(?<=(from |import |import\()")\.[^"]+\.tsx?/g) ?? [];
    return [path, targets.map((target) => posix.join(path, "..", target))];
  }),
);

test.each([
  ["src", "Folder", ""],
  ["fleet", "Folder of `fleet/`", "fleet/"],
])("a folder of %s imports only from those above it in docs/architecture.md", (_name, heading, root) => {
  const order = foldersUnder(heading);
  const rankOf = (path) => order.indexOf(path.slice(root.length).split(/[/.]/)[0]);
  const files = [...imports].filter(([path]) => path.startsWith(root));
  const upward = files.flatMap(([path, targets]) =>
    targets
      .filter((target) => target.startsWith(root) && rankOf(target) > rankOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
  expect(files.map(([path]) => path).filter((path) => rankOf(path) < 0)).toEqual([]);
});

test("no file imports itself through others", () => {
  const circles = [];
  const visited = new Set();
  const visit = (path, trail) => {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" → "));
    if (visited.has(path)) return;
    visited.add(path);
    for (const target of imports.get(path) ?? []) visit(target, [...trail, path]);
  };
  for (const path of imports.keys()) visit(path, []);
  expect(circles).toEqual([]);
});

test.each([
  ["an MCP SDK", /"@modelcontextprotocol\/(sdk|server|node)/, /^mcp\//],
  ["process", /\bprocess\.[a-z]/, /^(cli\/|base\/files\.ts)/],
  [
    "Pulse's rule for local-only resources",
    /routing\?\.scope|privacy [!=]==/,
    /^fleet\/(present\/redact|model\/(resource|privacy))\.ts/,
  ],
  ["the assembling of problems", /\b(toProblem|correlate)\(/, /^fleet\/judge\//],
])("%s is used only where it belongs", (_name, use, home) => {
  expect(filesWith(use).filter((path) => !home.test(path))).toEqual([]);
});
