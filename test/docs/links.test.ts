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

function linksIn(page) {
  return [...withoutCode(readPage(page)).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => {
    const [path, anchor] = link.split("#");
    return { target: path ? posix.join(posix.dirname(page), path) : page, anchor };
  });
}

function leadsSomewhere({ target, anchor }) {
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("every link in %s leads to a file and a heading", (page) => {
  expect(linksIn(page).filter((link) => !leadsSomewhere(link))).toEqual([]);
});

test("the README links to every page", () => {
  expect(PAGES.filter((page) => page !== "README.md" && !readPage("README.md").includes(`](${page}`))).toEqual([]);
});

test("the package has every file that the manual links to", () => {
  // npm adds the README by itself.
  const packed = ["README.md", ...JSON.parse(readPage("package.json")).files];
  expect(PAGES.flatMap(linksIn).filter(({ target }) => !packed.includes(target.split("/")[0]))).toEqual([]);
});
