import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, ENV, execute, launch, run } from "../../support/adapter.ts";
import { scratchFolder } from "../../support/files.ts";
import { addHostile, keepOnly } from "../../support/hostile.ts";
import { findProgram } from "../../support/programs.ts";
import { startPulse } from "../../support/pulse.ts";

const report = (pulse, ...flags) => run(["report", "--base-url", pulse.url, ...flags]);
const refuse = (response) => response.writeHead(403).end("No");

/** A fleet of three, which takes a fraction of the time that the demo's takes to judge. */
async function startWell() {
  const pulse = await startPulse();
  keepOnly(pulse.world, "pve1", "pihole", "local-zfs");
  return pulse;
}

/** Runs a line of the shell, in which `pulse_mcp` is the built program, pointed at a fleet that is well. */
async function inShell(line, env = {}) {
  const { url } = await startWell();
  return execute(["/bin/sh", "-c", `pulse_mcp() { "$NODE" "$BIN" --base-url ${url} "$@"; }; ${line}`], {
    env: { ...ENV, NODE: process.execPath, BIN, ...env },
  });
}

test("the text has all its parts, and Pulse's words stay text", async () => {
  const pulse = await startPulse({ scopes: ["monitoring:read"] });
  addHostile(pulse.world);
  const { code, stdout, stderr } = await report(pulse, "--since", "2 hours");
  expect([code, stderr, pulse.writes()]).toEqual([0, "", []]);
  expect(stdout).toMatch(
    /^Pulse report.*\nCould not be checked\n {2}old-nuc.*\nNot covered.*\nProblems.*sdc FAULTED.*invoices-1200.*\nBackups since.*\nWhat fills up.*\nUpdates.*17 packages.*\nWhat changed.*ended +mosquitto/s,
  );
  expect(stdout).toContain("<img src=x");
  // What happened three hours ago is outside the period.
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e|^Forged|clients|192\.0\.2|online → offline/mu);
});

test("--json has the tools' answers, and withholds what they do whatever the page beside it shows", async () => {
  const file = join(scratchFolder(), "report.html");
  const { stdout } = await report(await startPulse(), "--json", "--html", file, "--show-local-only");
  const data = JSON.parse(stdout);
  expect(Object.keys(data).join()).toBe("status,asOf,since,unchecked,problems,backups,storage,updates,changes");
  expect(data).toMatchObject({
    status: "critical",
    problems: { total: data.problems.items.length },
    storage: { counts: { filling: 3 } },
    updates: { resources: [{ updates: "17 packages" }, { name: "zigbee" }] },
    changes: { alerts: { flapping: 1 } },
    backups: { protection: { no_backup: 1 } },
  });
  expect(stdout).not.toMatch(/\/srv|"place"|"history"/);
  expect(readFileSync(file, "utf8")).toContain("/srv/clients");
});

test("a page in a file has no script, no terminal escape and no override of direction", async () => {
  const pulse = await startPulse();
  addHostile(pulse.world);
  const file = join(scratchFolder(), "report.html");
  await report(pulse, "--html", file);
  const page = readFileSync(file, "utf8");
  expect(page).toMatch(/&lt;img src=x.*<svg/s);
  expect(page).not.toMatch(/<(img|script|link|b id)|url\(|var\(|clients|[^\P{Cc}\n]|\u202e/u);
});

test("links keep the base URL's path, and drop its credentials", async () => {
  const pulse = await startPulse({ prefix: "/pulse" });
  const { stdout } = await run(["report", "--base-url", pulse.url.replace("//", "//ann:hunter22@"), "--html", "-"]);
  const links = [...stdout.matchAll(/href="([^"]*)"/g)].map(([, link]) => link);
  expect(links).toContain(`${pulse.url}/proxmox/backups?q=nextcloud`);
  expect(links.filter((link) => !link.startsWith(`${pulse.url}/`))).toEqual([]);
  expect(stdout).not.toContain("hunter22");
});

test("a date in --since begins at local midnight", async () => {
  const { stdout } = await run(["report", "--base-url", (await startWell()).url, "--json", "--since", "2025-01-10"], {
    env: { TZ: "Australia/Sydney" },
  });
  expect(JSON.parse(stdout).since).toBe("2025-01-09T13:00:00Z");
});

describe("the exit code", () => {
  const alertOfSeverity = (severity) => (pulse) => {
    pulse.world.find("pihole").alert = { severity, message: "It is busy" };
  };
  test.each([
    [0, "nothing is wrong", () => {}, "✓ Nothing needs attention"],
    [0, "there is one warning", alertOfSeverity("warning"), "▲ 1 warning"],
    [1, "nothing can be read", (pulse) => pulse.on(/./, refuse), "◆ Nothing could be checked"],
    [3, "one alert is critical", alertOfSeverity("critical"), "◆ 1 critical"],
    [4, "one route fails", (pulse) => pulse.on(/patrol\/attention/, refuse), "▲ Not everything could be checked"],
  ])("is %i when %s", async (expected, _, arrange, verdict) => {
    const pulse = await startWell();
    arrange(pulse);
    const { code, stdout } = await report(pulse, "--exit-code");
    expect([code, stdout.split("\n")[1].trim()]).toEqual([expected, verdict]);
  });

  test("is 2 for a day that does not exist", async () => {
    expect(await run(["--demo", "report", "--exit-code", "--since", "2026-02-31"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--since is 2026-02-31, and there is no such day"),
    });
  });

  test("is 1 for a page in a folder that does not exist", async () => {
    expect(await report(await startWell(), "--html", join(scratchFolder(), "no", "report.html"))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Name a file in a folder that exists"),
    });
  });

  test("is still 3 when the reader of the output has left", async () => {
    const pulse = await startWell();
    alertOfSeverity("critical")(pulse);
    const { child, done } = launch([process.execPath, BIN, "report", "--base-url", pulse.url, "--exit-code"], {
      env: ENV,
      ownProcess: true,
    });
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 3, stderr: "" });
  });
});

test("a Pulse that hangs is waited for once, and not again for each route", async () => {
  const pulse = await startPulse();
  pulse.on(/./, () => {});
  const { code, stdout } = await report(pulse, "--timeout", "1");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/◆ Nothing could be checked.*no answer within 1 s/s)]);
  expect(pulse.sent(/alerts|backups|recovery/)).toEqual([]);
});

describe.skipIf(!existsSync("/dev/full"))("on a full disk", () => {
  test.each(["report --exit-code --json", "report", "tools", "doctor", "--help"])(
    "%s fails, and says why",
    async (args) => {
      const { code, stderr } = await inShell(`pulse_mcp ${args} > /dev/full`);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/Cannot write the output: .*no space left/)]);
    },
  );

  test("output that fits only in part fails too", async () => {
    const FILE = join(scratchFolder(), "report.txt");
    const { code, stderr } = await inShell('ulimit -f 1; pulse_mcp report > "$FILE"', { FILE });
    expect([code, stderr]).toEqual([1, expect.stringContaining("Cannot write the output")]);
  });

  test("the last good page is kept whole", async () => {
    const folder = scratchFolder();
    const FILE = join(folder, "report.html");
    writeFileSync(FILE, "yesterday");
    const { code } = await inShell('ulimit -f 1; pulse_mcp report --html "$FILE"', { FILE });
    expect([code, readFileSync(FILE, "utf8"), readdirSync(folder)]).toEqual([1, "yesterday", ["report.html"]]);
  });
});

describe.skipIf(process.platform === "win32")("--html FILE", () => {
  test("says that the check failed, in place of yesterday's page, if the token file is missing", async () => {
    const folder = scratchFolder();
    const file = join(folder, "report.html");
    writeFileSync(file, "yesterday");
    const flags = ["--base-url", "http://127.0.0.1:1", "--token-file", join(folder, "gone"), "--html", file];
    expect((await run(["report", ...flags], { env: { PULSE_API_TOKEN: "" } })).code).not.toBe(0);
    const page = readFileSync(file, "utf8");
    expect([page, page.includes(folder)]).toEqual([expect.stringMatching(/Nothing could be checked.*token/s), false]);
  });

  test("keeps a link, and the permissions of the file behind it", async () => {
    const folder = scratchFolder();
    const [file, link] = [join(folder, "report.html"), join(folder, "latest.html")];
    writeFileSync(file, "yesterday");
    chmodSync(file, 0o640);
    symlinkSync(file, link);
    await report(await startWell(), "--html", link);
    expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
    expect(readFileSync(file, "utf8")).toMatch(/^<!doctype html>/);
  });

  test("makes a new file as the umask asks, so that a web server can read it", async () => {
    const FILE = join(scratchFolder(), "report.html");
    await inShell('umask 022; pulse_mcp report --html "$FILE"', { FILE });
    expect(statSync(FILE).mode & 0o777).toBe(0o644);
  });
});

test.skipIf(!findProgram("script") || process.platform !== "linux")("a terminal gets progress and colour", async () => {
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN, TERM: "xterm-256color" };
  const { stdout } = await execute([findProgram("script"), "-qec", '"$NODE" "$BIN" --demo report', "/dev/null"], {
    env,
  });
  expect(stdout).toContain("Reading from Pulse");
  expect(stdout).toContain("\u001b[31m◆ critical");
});
