import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.ts";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const order = read("docs", "architecture.md")
  .split("\n## ")[0]
  .match(/(?<=^\| `)\w+/gm);
const sources = readdirSync(join(ROOT, "src"), { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path: path.replaceAll("\\", "/"), text: read("src", path) }));
const rankOf = (path) => order.indexOf(path.split("/")[0]);
const filesWith = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test("a folder imports only from those above it in docs/architecture.md", () => {
  const upward = sources.flatMap(({ path, text }) =>
    (text.match(/(?<=(from |import\()")\.[^"]+\.ts/g) ?? [])
      .filter((target) => rankOf(posix.join(path, "..", target)) > rankOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test.each([
  ["an MCP SDK", /"@modelcontextprotocol\/(sdk|server|node)/, /^mcp\//],
  ["process", /\bprocess\.[a-z]/, /^cli\//],
])("%s is used only where it belongs", (_name, use, home) => {
  expect(filesWith(use).filter((path) => !home.test(path))).toEqual([]);
});
