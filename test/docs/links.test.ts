import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PAGES, readPage } from "../support/examples.ts";
import { ROOT } from "../support/files.ts";

const withoutCode = (text) => text.replace(/^ *```.*?^ *```/gms, "");

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = [...withoutCode(readPage(page)).matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(link, page) {
  const [path, anchor] = link.split("#");
  const target = path ? posix.join(posix.dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("every link in %s leads to a file and a heading", (page) => {
  const links = [...withoutCode(readPage(page)).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !leadsSomewhere(link, page))).toEqual([]);
});

test("the README links to every page", () => {
  expect(PAGES.filter((page) => page !== "README.md" && !readPage("README.md").includes(`](${page}`))).toEqual([]);
});
