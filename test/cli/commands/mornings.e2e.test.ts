import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DAY } from "../../../src/base/time.ts";
import { connect, run, YES } from "../../support/adapter.ts";
import { guestOn } from "../../support/healthy.ts";
import { keepOnly } from "../../support/hostile.ts";
import {
  atTestDate,
  CPU_ALERT,
  containerOn,
  diskOn,
  dockerHost,
  movableDate,
  NO_BACKUP,
  storeOn,
} from "../../support/mornings.ts";
import { newUser } from "../../support/new-user.ts";
import { TOKEN } from "../../support/pulse.ts";

/** A user with a read token and a stored connection, whose fleet is well but for what `add` gives. */
async function startUser(add = (_node) => [], setupFlags = []) {
  const user = await newUser({ scopes: ["monitoring:read"] });
  const { world } = user.pulse;
  keepOnly(world, "pve1", "pihole");
  const node = world.find("pve1");
  for (const resource of world.resources) Object.assign(resource, { growth: 0, spells: [] });
  world.resources.push(...add(node));
  await user.setup(["cursor", ...setupFlags]);
  const cli = (...args) => run(args, { env: { ...user.shell, ...atTestDate() } });
  const handleOf = async (name) =>
    new RegExp(` ${name}\\b.*(alert-[\\da-f]{12})\\)`).exec((await cli("report")).stdout)[1];
  const serve = (flags = [], options = {}) =>
    connect(user.pulse.url, ["--insights", ...flags], {
      env: { ...user.shell, ...atTestDate(), PULSE_API_TOKEN: TOKEN },
      ...options,
    });
  const fileIn = (folder, ending) => join(user.store, folder, `127.0.0.1_${user.pulse.port}.${ending}`);
  return {
    ...user,
    world,
    node,
    cli,
    handleOf,
    serve,
    accepted: fileIn("accepted", "jsonc"),
    memory: fileIn("memory", "json"),
  };
}

const withFullStore = (node) => [storeOn(node, "full", 100)];

describe("accept", () => {
  test("takes a problem out of the exit code, the report lists it, and --undo brings it back", async () => {
    const { cli, handleOf, pulse } = await startUser(withFullStore);
    const handle = await handleOf("full");
    expect((await cli("accept", handle, "--reason", "ticket 4711", "--for", "30d")).code).toBe(0);
    const { code, stdout } = await cli("report", "--exit-code");
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/1 accepted.*Accepted or suppressed\n.*full.*until .*: ticket 4711/s),
    ]);
    expect((await cli("accept")).stdout).toMatch(/full: space.low\n.*ticket 4711.*covers 1 problem now/);
    await cli("accept", "--undo", handle);
    expect([(await cli("report", "--exit-code")).code, pulse.writes()]).toEqual([3, []]);
  });

  test("of a check counts at once in a server that is running, and can be undone while Pulse is down", async () => {
    const { cli, serve, pulse } = await startUser(withFullStore);
    const { call } = await serve();
    await call("get_attention");
    await cli("accept", "space.low", "--resource", "full", "--reason", "archive");
    expect((await call("get_attention")).body.setAside).toEqual({ accepted: 1 });
    pulse.stop();
    expect((await cli("accept", "--undo", "space.low", "--resource", "FULL")).stdout).toContain("Removed");
  });

  test("keeps another organisation apart", async () => {
    const { cli, accepted } = await startUser(withFullStore);
    await cli("accept", "space.low", "--resource", "all", "--reason", "archive", "--org", "acme");
    expect([existsSync(accepted.replace(".jsonc", "@acme.jsonc")), (await cli("report", "--exit-code")).code]).toEqual([
      true,
      3,
    ]);
  });

  test("refuses what it cannot be sure of, and stores nothing", async () => {
    const { cli, accepted } = await startUser(withFullStore);
    const refusals = [
      [["space.low", "--reason", "x"], 2, /--resource all/],
      [["space.lwo", "--resource", "all", "--reason", "x"], 2, /nearest is space.low/],
      [["space.low", "--resource", "all"], 2, /needs --reason/],
      [["space.low", "--resource", "all", "--reason", "x", "--for", "30"], 2, /--for takes a length/],
      [["space.low", "--resource", "ful", "--reason", "x"], 1, /full/],
      [["alert-0123456789ab", "--reason", "x"], 1, /No problem has that handle/],
    ];
    for (const [args, code, message] of refusals)
      expect(await cli("accept", ...args), args.join(" ")).toMatchObject({
        code,
        stderr: expect.stringMatching(message),
      });
    expect(existsSync(accepted)).toBe(false);
  });

  test("and the report name the file and the place of a mistake", async () => {
    const { cli, accepted, store } = await startUser();
    mkdirSync(join(store, "accepted"));
    writeFileSync(accepted, '{\n"accepted": [}');
    const [listed, report] = [await cli("accept"), await cli("report")];
    for (const text of [listed.stderr, report.stdout])
      expect([/line 2, column 14/.test(text), text.includes(accepted)], text).toEqual([true, true]);
  });

  test("and the report store nothing with --demo", async () => {
    const { cli, store } = await startUser();
    const before = readdirSync(store);
    const results = [
      await cli("--demo", "accept", "backup.none", "--resource", "all", "--reason", "x"),
      await cli("--demo", "report", "--only-changes"),
    ];
    expect([results.map(({ code }) => code), readdirSync(store)]).toEqual([[0, 0], before]);
  });
});

describe("update_alert", () => {
  async function startAsking(flags, options) {
    const user = await startUser(withFullStore);
    const adapter = await user.serve(flags, options);
    const { alert } = (await adapter.call("get_attention")).body.items[0];
    const update = async (args) => (await adapter.call("update_alert", { alert, ...args })).body;
    return { ...user, adapter, update, accept: () => update({ change: "accept", for: "7d", reason: "ticket 4711" }) };
  }

  test("accepts with a read token once the user says yes, and unaccepts without asking", async () => {
    const { accept, update, adapter, cli } = await startAsking([], { answer: () => YES });
    expect(await accept()).toMatchObject({ success: true, states: { accepted: 1 }, until: expect.any(String) });
    expect((await cli("report", "--exit-code")).code).toBe(0);
    expect(await update({ change: "unaccept" })).toMatchObject({ success: true, states: { no_alert: 1 } });
    expect(adapter.questions).toEqual([
      expect.stringMatching(/^Accept a critical problem of full for 7d\?\n.*\nReason: ticket 4711/),
    ]);
  });

  test.each([
    ["says no", { answer: () => ({ action: "decline" }) }],
    ["cannot be asked", {}],
  ])("accepts nothing if the user %s", async (_, options) => {
    const { accept, accepted } = await startAsking([], options);
    expect([await accept(), existsSync(accepted)]).toMatchObject([
      { error: "not_confirmed", command: expect.stringContaining("pulse-mcp accept alert-") },
      false,
    ]);
  });

  test("needs for", async () => {
    const { update, adapter } = await startAsking([], { answer: () => YES });
    expect([(await update({ change: "accept", reason: "x" })).error, adapter.questions]).toEqual([
      "invalid_arguments",
      [],
    ]);
  });

  test("does not claim to unaccept what a whole check covers", async () => {
    const { update, cli } = await startAsking([], {});
    await cli("accept", "space.low", "--resource", "all", "--reason", "x");
    expect(await update({ change: "unaccept" })).toMatchObject({ success: false, error: "not_applied" });
  });

  test("is hidden by --read-only", async () => {
    const { adapter } = await startAsking(["--read-only"], {});
    expect(await adapter.names()).not.toContain("update_alert");
  });

  test("puts an acceptance into the audit log", async () => {
    const log = join((await newUser()).home, "audit.log");
    const { accept } = await startAsking(["--audit-log", log], { answer: () => YES });
    await accept();
    expect(JSON.parse(readFileSync(log, "utf8"))).toMatchObject({
      tool: "update_alert",
      consent: "confirmed",
      result: "ok",
    });
  });

  test("is among the tools that setup has the client ask about", async () => {
    const { setup, home } = await newUser();
    await setup(["claude-code", "--allow-writes", "--insights"]);
    expect(readFileSync(join(home, ".claude", "settings.json"), "utf8")).toContain("mcp__pulse__update_alert");
  });
});

describe("report --only-changes", () => {
  test("over a week is quiet when nothing changed, and never about something new", async () => {
    const pass = movableDate();
    const dock = dockerHost();
    const crashLoop = { containerState: "restarting", restartCount: 20, exitCode: 137, oomKilled: true };
    const { cli, handleOf, world, node, pulse, serve } = await startUser((pve) => [
      dock,
      containerOn(dock, "ocr", crashLoop, { status: "warning" }),
      diskOn(pve, "sda", 8),
      guestOn(pve, "bare", 150, NO_BACKUP),
    ]);
    const morning = async () => {
      pass(DAY);
      crashLoop.restartCount += 100;
      const { code, stdout, stderr } = await cli("report", "--only-changes", "--exit-code");
      return [code, stdout ? stdout : stderr];
    };
    const mail = (code, pattern) => [code, expect.stringMatching(pattern)];

    expect(await morning()).toEqual(mail(3, /Problems\n.*ocr.*Backups since/s));
    await cli("accept", await handleOf("ocr"), "--reason", "ticket 4711", "--for", "150h");
    await cli("accept", await handleOf("sda"), "--reason", "ordered");
    await cli("accept", "backup.none", "--resource", "bare", "--reason", "on purpose");
    expect(await morning()).toEqual([0, ""]);

    world.resources.push(storeOn(node, "full", 100));
    // A chat that sees it first must not keep it out of the mail.
    await (await serve()).call("get_attention");
    expect(await morning()).toEqual(mail(3, /gone since.*\n {2}◆ new +full.*\n +Next: .*\n$/));
    expect(await morning()).toEqual([3, ""]);

    pulse.stop();
    expect(await morning()).toEqual(mail(1, /Nothing could be checked/));
    pulse.start();
    world.find("full").usage.disk = 10;
    world.find("sda").row.physicalDisk.smart.reallocatedSectors = 24;
    expect(await morning()).toEqual(
      mail(0, /gone since[^\n]*\n[^\n]*in order again.*worse +sda.*worse than when it was accepted.*gone +full/s),
    );
    expect(await morning()).toEqual([0, ""]);
    expect(await morning()).toEqual(mail(3, /new +ocr.*its acceptance has ended/));
  });

  test("tells once of becoming unable to check", async () => {
    const { cli, pulse } = await startUser();
    await cli("report", "--only-changes");
    pulse.on(/attention/, (response) => response.writeHead(403).end("No"));
    const runs = [await cli("report", "--only-changes"), await cli("report", "--only-changes", "--exit-code")];
    expect(runs).toMatchObject([
      { stdout: expect.stringMatching(/Could not be checked\n +alerts/) },
      { stdout: "", stderr: "", code: 4 },
    ]);
  });

  test("prints everything at its first run that reaches Pulse, even after other reports", async () => {
    const { cli, pulse } = await startUser(withFullStore);
    await cli("report");
    const mend = pulse.on(/./, (response) => response.writeHead(403).end("No"));
    const failed = [await cli("report", "--only-changes"), await cli("report", "--only-changes")];
    mend();
    expect(failed).toMatchObject([
      { code: 1, stdout: expect.stringContaining("Nothing could") },
      { code: 1, stdout: "", stderr: "" },
    ]);
    expect((await cli("report", "--only-changes")).stdout).toMatch(/Problems\n.*full/s);
  });

  test.each([
    ["is damaged", (path) => writeFileSync(path, "{")],
    ["cannot be read", (path) => rmSync(path) ?? mkdirSync(path)],
  ])("prints everything if its memory %s", async (_, spoil) => {
    const { cli, memory } = await startUser(withFullStore);
    await cli("report", "--only-changes");
    spoil(memory);
    expect((await cli("report", "--only-changes")).stdout).toMatch(/The memory of earlier looks.*Problems\n.*full/s);
  });

  test("tells again what it could not write", async () => {
    const { cli, world, home } = await startUser();
    await cli("report", "--only-changes");
    world.find("pihole").alert = CPU_ALERT;
    expect((await cli("report", "--only-changes", "--html", join(home, "missing", "page"))).code).toBe(1);
    expect((await cli("report", "--only-changes")).stdout).toMatch(/new +pihole/);
  });

  test("for one resource keeps its own place", async () => {
    const { cli, world } = await startUser();
    const both = async () => [
      await cli("report", "--only-changes"),
      await cli("report", "--only-changes", "--resource", "pihole"),
    ];
    await both();
    world.find("pihole").alert = CPU_ALERT;
    for (const { stdout } of await both()) expect(stdout).toMatch(/new +pihole/);
  });
});

describe("the report", () => {
  test("opens with what is new, and not again the next morning", async () => {
    const pass = movableDate();
    const { cli, world } = await startUser();
    await cli("report");
    world.find("pihole").alert = CPU_ALERT;
    const secondBlock = async () => (await cli("report")).stdout.split("\n\n")[1];
    expect(await secondBlock()).toMatch(/^New, worse and gone since .*\n +▲ new +pihole/);
    expect((await cli("report", "--html", "-")).stdout).toMatch(/New, worse and gone.*pihole.*<h2>Problems/s);
    pass(DAY - 5000);
    expect(await secondBlock()).toMatch(/\n +Nothing\.$/);
  });

  test("can be limited to a resource, and is titled by that and by the entry's name", async () => {
    const { cli } = await startUser(
      () => [dockerHost("dock", { alert: { ...CPU_ALERT, severity: "critical" } })],
      ["--name", "lab"],
    );
    const { code, stdout } = await cli("report", "--resource", "pve1", "--exit-code");
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/^Pulse report \(lab\) for pve1, .*Checked 2 resources.*none open/s),
    ]);
    expect(stdout).not.toContain("dock");
  });

  test("for a name that nothing has fails, and is no all-clear", async () => {
    const { cli } = await startUser();
    expect(await cli("report", "--resource", "nonesuch")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("nonesuch"),
    });
  });

  test("and the server's instructions have the same name for the Pulse", async () => {
    const { home } = await startUser(undefined, ["--name", "lab"]);
    const { args } = JSON.parse(readFileSync(join(home, ".cursor", "mcp.json"), "utf8")).mcpServers.lab;
    const { client } = await connect(args[args.indexOf("--base-url") + 1], args.slice(1));
    expect(client.getInstructions()).toContain('the user calls "lab"');
  });
});

describe("report --nagios", () => {
  const DATA = / \| critical=\d+;;0;0 warning=\d+;0;;0 set_aside=\d+;;;0 unchecked=\d+;;;0 resources=\d+;;;0\n$/;
  const withAlert = (rest) => () => [dockerHost("a|b\nc", { alert: { ...CPU_ALERT, ...rest } })];

  test.each([
    [0, "OK", "nothing is wrong", undefined, false],
    [0, "OK", "a critical alert is suppressed", withAlert({ severity: "critical", state: "suppressed" }), false],
    [1, "WARNING", "there is a warning", withAlert({}), false],
    [2, "CRITICAL", "one thing is critical and another unchecked", withFullStore, true],
    [3, "UNKNOWN", "there is a warning and something is unchecked", withAlert({}), true],
  ])("exits with %i, %s, if %s", async (code, word, _, add, isBlind) => {
    const { cli, pulse } = await startUser(add);
    if (isBlind) pulse.on(/recovery|backups/, (response) => response.writeHead(403).end("No"));
    const result = await cli("report", "--nagios");
    expect([result.code, result.stdout]).toEqual([
      code,
      expect.stringMatching(new RegExp(`^PULSE ${word} - [^|\\n]+${DATA.source}`)),
    ]);
  });

  test.each([["--wrong"], ["--json"], ["--since", "never"], ["--resource", "nonesuch"], ["--connection", "none"]])(
    "exits with 3 and one line for %s",
    async (...flags) => {
      const { cli } = await startUser();
      expect(await cli("report", "--nagios", ...flags)).toMatchObject({
        code: 3,
        stdout: expect.stringMatching(/^PULSE UNKNOWN - .+\n$/),
      });
    },
  );
});
