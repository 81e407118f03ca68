import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { replaceOutput } from "../../../src/cli/commands/replace-output.ts";
import { scratchFolder } from "../../support/files.ts";

// The folder takes no new file, and the disk fills up where a page says FULL.
vi.mock("../../../src/base/files.ts", () => ({
  writeAtomically() {
    throw Object.assign(new Error("Permission denied"), { code: "EACCES" });
  },
}));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const writeFileSync = (path, content, options) => {
    const [fitting, rest] = String(content).split("FULL");
    fs.writeFileSync(path, fitting, options);
    if (rest !== undefined) throw new Error("No space left on device");
  };
  return { ...fs, writeFileSync };
});

function yesterdaysPage() {
  const file = join(scratchFolder(), "report.html");
  writeFileSync(file, "yesterday");
  return file;
}

test.each(["toFULLday", "today, which is longer, FULL"])(
  "a write in place that fails at %j leaves the last page whole",
  (page) => {
    const file = yesterdaysPage();
    expect(() => replaceOutput(file, page)).toThrow("No space");
    expect(readFileSync(file, "utf8")).toBe("yesterday");
  },
);

test("a shorter page that is written in place leaves nothing of the last", () => {
  const file = yesterdaysPage();
  replaceOutput(file, "today");
  expect(readFileSync(file, "utf8")).toBe("today");
});
