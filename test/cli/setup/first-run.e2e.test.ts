import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HAS_TERMINAL, newUser } from "../../support/new-user.ts";
import { TOKEN } from "../../support/pulse.ts";

const READER = { scopes: ["monitoring:read"] };

/** The arguments of Cursor's entry, after the script's path. */
function flagsIn(home) {
  return JSON.parse(readFileSync(join(home, ".cursor", "mcp.json"), "utf8")).mcpServers.pulse.args.slice(1);
}

describe.skipIf(!HAS_TERMINAL)("on a terminal", () => {
  test("setup asks for the client, the address, the insights and the token, however they are typed", async () => {
    const { pulse, home, converse } = await newUser();
    const { code, stdout } = await converse("setup", [
      ["number or name", " 4 \r"],
      ["Address [", `  127.0.0.1:${pulse.port}/ \r`],
      ["[Y/n]", "\r"],
      ["(not shown)", ` ${TOKEN} \r`],
    ]);
    expect([code, stdout]).toEqual([0, expect.not.stringContaining(TOKEN)]);
    expect(stdout).toMatch(/try asking: "What needs my attention in Pulse\?"\s*$/);
    const token = ["--token-file", expect.any(String)];
    expect(flagsIn(home)).toEqual([
      "--base-url",
      pulse.url,
      ...token,
      "--read-only",
      "--toolsets",
      "daily",
      "--insights",
    ]);
  });

  test("a wrong answer is explained, and the question is asked again", async () => {
    const { pulse, home, converse } = await newUser();
    const { stdout } = await converse("setup", [
      ["number or name", "emacs\r"],
      ["number or name", "Cursor\r"],
      ["Address [", `${pulse.url}/settings/api\r`],
      ["Address [", `${pulse.url}\r`],
      ["[Y/n]", "maybe\r"],
      ["[Y/n]", "No\r"],
      ["(not shown)", "wrong\r"],
      ["(not shown)", `${TOKEN}\r`],
    ]);
    expect(stdout).toMatch(/knows these clients.*a page in Pulse.*Answer y or n.*does not accept.*Wrote the entry/s);
    expect(flagsIn(home)).not.toContain("--insights");
  });

  test.each([
    ["Ctrl-C", "", "Address [", "\u0003"],
    ["Ctrl-D", "--insights --base-url URL", "(not shown)", "\u0004"],
  ])("%s cancels, and nothing is written", async (_name, flags, prompt, key) => {
    const { pulse, home, converse } = await newUser();
    const { code, stdout } = await converse(`setup cursor ${flags.replace("URL", pulse.url)}`, [[prompt, key]]);
    expect([code, stdout]).toEqual([1, expect.stringContaining("Setup was cancelled. Nothing was written.")]);
    expect(readdirSync(home)).toEqual([]);
  });

  test("a second client is offered the address and the token of the first", async () => {
    const { pulse, setup, converse } = await newUser();
    await setup(["codex"]);
    const { code } = await converse("setup cursor --insights", [
      [`Address [${pulse.url}]`, "\r"],
      ["stored for codex/pulse", "y\r"],
    ]);
    expect(code).toBe(0);
  });

  test("--allow-writes asks for another token if the stored one can only read", async () => {
    const { pulse, setup, converse } = await newUser(READER);
    pulse.world.tokens.set("stronger", ["*"]);
    await setup(["cursor"]);
    const line = `setup cursor --insights --allow-writes --base-url ${pulse.url}`;
    expect((await converse(line, [["(not shown)", "stronger\r"]])).stdout).toContain("the token has *");
  });
});

test("off a terminal, setup adds no flag, names those for alerts, and ends with a question to try", async () => {
  const { pulse, home, setup } = await newUser();
  expect((await setup(["cursor"])).stdout).toMatch(/no alerts.*--insights --toolsets daily.*try asking: ".*\?"\n$/s);
  expect(flagsIn(home)).toEqual(["--base-url", pulse.url, "--token-file", expect.any(String), "--read-only"]);
});

test("off a terminal, setup with no client names the clients", async () => {
  const { command } = await newUser();
  expect(await command(["setup"])).toMatchObject({ code: 2, stderr: expect.stringContaining("claude-desktop") });
});

test("--allow-writes names the scopes that the token lacks, for the chosen tools only", async () => {
  const { setup } = await newUser(READER);
  expect((await setup(["cursor"])).stderr).toBe("");
  const { stderr } = await setup(["cursor", "--allow-writes", "--toolsets", "operator-state"]);
  expect(stderr).toMatch(/can change nothing.*monitoring:write \(for .*set_operator_state/);
  expect(stderr).not.toContain("settings:write");
});

test("setup warns of a token that cannot read the fleet", async () => {
  const { setup } = await newUser({ scopes: ["docker:report"] });
  expect((await setup(["cursor"])).stderr).toContain("lacks the scope monitoring:read");
});

test("doctor says which capabilities are usable, and which scope each of the others needs", async () => {
  const { pulse, command } = await newUser(READER);
  const { stdout } = await command(["doctor", "--base-url", pulse.url], { PULSE_API_TOKEN: TOKEN });
  expect(stdout).toMatch(/usable: .*get_fleet_context/);
  expect(stdout).toMatch(/need the scope settings:read: list_nodes\n/);
  expect(stdout).toContain("need the scope actions:plan or ai:execute: plan_action");
});

test("call says that an insight tool needs --insights", async () => {
  const { command } = await newUser();
  const { code, stderr } = await command(["--demo", "call", "get_attention"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("add --insights")]);
});
