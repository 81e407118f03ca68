import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, execute, run } from "../../support/adapter.ts";
import { scratchFolder } from "../../support/files.ts";
import { addHostile, keepOnly } from "../../support/hostile.ts";
import { findProgram } from "../../support/programs.ts";
import { startPulse } from "../../support/pulse.ts";

const report = (pulse, ...flags) => run(["report", "--base-url", pulse.url, ...flags]);
const refuse = (response) => response.writeHead(403).end("No");

test("the text has all five parts, and Pulse's words stay text", async () => {
  const pulse = await startPulse({ scopes: ["monitoring:read"] });
  addHostile(pulse.world);
  const { code, stdout, stderr } = await report(pulse, "--since", "2 hours");
  expect([code, stderr, pulse.writes()]).toEqual([0, "", []]);
  expect(stdout).toMatch(
    /^Pulse report.*\nCould not be checked\n {2}old-nuc.*\nProblems.*sdc FAULTED.*\nBackups since.*no backup +invoices-1200.*\nWhat fills up.*Full in 12 days +backup-store.*\nUpdates.*17 packages.*\nWhat changed.*flapping +mosquitto/s,
  );
  expect(stdout).toContain("<img src=x");
  // What happened three hours ago is outside the period.
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e|^Forged|clients|192\.0\.2|online → offline/mu);
});

test("--json has the tools' answers, and --html one page with no script and no address", async () => {
  const pulse = await startPulse();
  addHostile(pulse.world);
  const file = join(scratchFolder(), "report.html");
  const { code, stdout } = await report(pulse, "--json", "--html", file, "--exit-code");
  const data = JSON.parse(stdout);
  expect([code, data.status, data.problems.items.length]).toEqual([3, "critical", data.problems.total]);
  expect(data).toMatchObject({
    storage: { counts: { filling: 4 } },
    updates: { resources: [{ updates: "17 packages" }, { name: "zigbee" }] },
    changes: { alerts: { flapping: 1 } },
    backups: { protection: { no_backup: 1 } },
  });
  const page = readFileSync(file, "utf8");
  expect(page).toMatch(/&lt;img src=x.*Full in 12 days.*<svg/s);
  expect(page).not.toMatch(/<(img|script|link|b id)|https?:|url\(|var\(|clients/);
});

test("--exit-code is 0 only when all was checked and nothing is critical", async () => {
  const pulse = await startPulse();
  keepOnly(pulse.world, "pve1", "pihole", "local-zfs");
  const well = await report(pulse, "--exit-code");
  expect([well.code, well.stdout.split("\n")[1]]).toEqual([0, "  ✓ Nothing needs attention"]);

  pulse.on(/patrol\/attention/, refuse);
  const blind = await report(pulse, "--exit-code");
  expect([blind.code, blind.stdout]).toEqual([4, expect.stringMatching(/Could not be checked\n {2}alerts/)]);
  expect(blind.stdout).not.toContain("Nothing needs attention");

  pulse.on(/./, refuse);
  const down = await report(pulse, "--html", "-");
  expect(down).toMatchObject({ code: 1, stderr: expect.stringContaining("Nothing could be checked") });
  expect(down.stdout).toMatch(/^<!doctype html>.*Not everything could be checked/s);
});

test("bad input names its fix", async () => {
  const [since, file] = await Promise.all([
    run(["--demo", "report", "--since", "soon"]),
    run(["--demo", "report", "--html", join(scratchFolder(), "no", "report.html")]),
  ]);
  expect(since).toMatchObject({ code: 2, stderr: expect.stringContaining("--since takes a length such as 24h") });
  expect(file).toMatchObject({ code: 1, stderr: expect.stringContaining("Name a file in a folder that exists") });
});

test.skipIf(!findProgram("script") || process.platform !== "linux")("a terminal gets progress and colour", async () => {
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN, TERM: "xterm-256color" };
  const { stdout } = await execute([findProgram("script"), "-qec", '"$NODE" "$BIN" --demo report', "/dev/null"], {
    env,
  });
  expect(stdout).toContain("[5/5] Checking storage");
  expect(stdout).toContain("\u001b[31m◆ critical");
});
