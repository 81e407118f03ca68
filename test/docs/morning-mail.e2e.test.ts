import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, execute, run } from "../support/adapter.ts";
import { missingFrom, readPage } from "../support/examples.ts";
import { scratchFolder } from "../support/files.ts";
import { storeOn } from "../support/mornings.ts";
import { startPulse } from "../support/pulse.ts";

const [SCRIPT] = /^#!\/bin\/sh\n.*?^EOF\n/ms.exec(readPage("docs/guide.md"));

/** A home with the command installed, and with a `sendmail` that prints the mail. */
function makeHome() {
  const home = scratchFolder();
  const bin = join(home, ".local", "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "pulse-mcp"), `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`, { mode: 0o755 });
  writeFileSync(join(bin, "sendmail"), "#!/bin/sh\ncat\n", { mode: 0o755 });
  return home;
}

const mailOf = async (home) => (await execute(["/bin/sh", "-c", SCRIPT], { env: { HOME: home } })).stdout;

test.skipIf(process.platform === "win32")("the guide's script mails the report after setup", async () => {
  const [home, { url }] = [makeHome(), await startPulse()];
  await run(["setup", "claude-desktop", "--base-url", url, "--insights", "--toolsets", "daily"], {
    env: { HOME: home },
  });
  expect(await mailOf(home)).toMatch(/^To: .*\nSubject: Pulse: CRITICAL\n.*\n\n<!doctype html>.*jellyfin/is);
});

test.skipIf(process.platform === "win32")("the guide's script says why there is no report", async () => {
  expect(await mailOf(makeHome())).toMatch(/Subject: Pulse: the check FAILED\n.*No connection is stored/s);
});

test.skipIf(process.platform === "win32")(
  "the guide's script sends nothing on a second Tuesday that is the same",
  async () => {
    const [home, { url }] = [makeHome(), await startPulse()];
    writeFileSync(join(home, ".local", "bin", "date"), "#!/bin/sh\necho 2\n", { mode: 0o755 });
    await run(["setup", "claude-desktop", "--base-url", url], { env: { HOME: home } });
    expect([await mailOf(home), await mailOf(home)]).toEqual([expect.stringContaining("CRITICAL"), ""]);
  },
);

test("the guide shows what a second morning prints", async () => {
  const [, shown] = /^\$ pulse-mcp report --only-changes\n(.*?)^```/ms.exec(readPage("docs/guide.md"));
  const { url, world } = await startPulse();
  const env = { HOME: scratchFolder() };
  const morning = () => run(["report", "--base-url", url, "--only-changes"], { env });
  world.resources.push(storeOn(world.find("pve1"), "uploads", 100));
  await morning();
  world.find("uploads").usage.disk = 10;
  world.resources.push(storeOn(world.find("pve1"), "archive", 100));
  const { stdout } = await morning();
  expect(missingFrom(stdout, shown), stdout).toBeUndefined();
});
