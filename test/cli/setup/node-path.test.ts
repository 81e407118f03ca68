import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { nodePath } from "../../../src/cli/setup/node-path.ts";
import { scratchFolder } from "../../support/files.ts";
import { WINDOWS } from "../../support/programs.ts";

/** Makes `own` the running Node in a new folder. Each of `others` is a link to it, or a program with that exit code. */
function chosen(own, others) {
  const root = realpathSync(scratchFolder());
  for (const [name, exit] of Object.entries({ [own]: 0, ...others })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    if (exit === "link") symlinkSync(join(root, own), join(root, name));
    else writeFileSync(join(root, name), `#!/bin/sh\nexit ${exit}\n`, { mode: 0o755 });
  }
  const { execPath } = process;
  process.execPath = join(root, own);
  vi.stubEnv("PATH", ["fnm_multishells/1_2/bin", "profile/bin"].map((name) => join(root, name)).join(":"));
  onTestFinished(() => {
    process.execPath = execPath;
    vi.unstubAllEnvs();
  });
  return nodePath("script.js").slice(root.length + 1);
}

describe.skipIf(WINDOWS)("the path to Node", () => {
  test.each([
    ["brew/Cellar/node@22/22.1.0/bin/node", "brew/opt/node@22/bin/node"],
    ["mise/installs/node/22.1.0/bin/node", "mise/installs/node/latest/bin/node"],
    ["mise/installs/node/22.1.0/bin/node", "mise/installs/node/22/bin/node"],
    ["fnm/node-versions/v22.1.0/installation/bin/node", "fnm/aliases/default/bin/node"],
    [".nvm/versions/node/v22.1.0/bin/node", ".nvm/current/bin/node"],
    [".volta/tools/image/node/22.1.0/bin/node", ".volta/bin/node"],
    [".asdf/installs/nodejs/22.1.0/bin/node", ".asdf/shims/node"],
    [".nodenv/versions/22.1.0/bin/node", ".nodenv/shims/node"],
    ["snap/node/9000/bin/node", "snap/node/current/bin/node"],
    ["nix/store/abc-nodejs-22.1.0/bin/node", "profile/bin/node"],
  ])("%s becomes %s", (own, stable) => {
    expect(chosen(own, { [stable]: "link" })).toBe(stable);
  });

  test("stays where the other is missing, cannot run the program, or lasts as long as one shell", () => {
    const own = "fnm/node-versions/v22.1.0/installation/bin/node";
    for (const others of [{}, { "fnm/aliases/default/bin/node": 1 }, { "fnm_multishells/1_2/bin/node": "link" }])
      expect(chosen(own, others)).toBe(own);
  });
});
