import { expect, test } from "vitest";
import { planRestart, start } from "../support/adapter.ts";

/** The lines of the question about an action on a guest. The simulator plans only restarts, so one is rewritten. */
async function questionAbout(guest, request, { flags = ["--insights"], prepare = () => {} } = {}) {
  const session = await start(flags, { answer: () => ({ action: "decline" }) });
  const { actionId } = await planRestart(session);
  Object.assign(session.world.actions.get(actionId).request, { resourceId: session.pulse.idOf(guest), ...request });
  prepare(session);
  await session.call("decide_action", { actionId, outcome: "approved" });
  const lines = session.adapter.questions[0].split("\n");
  expect(lines).toHaveLength(4);
  for (const line of lines) expect(line.length).toBeLessThanOrEqual(76);
  return lines;
}

test("the question about stopping a guest gives the reasons to wait", async () => {
  const lines = await questionAbout("scratch", { capabilityName: "stop" });
  expect(lines.slice(1, 3)).toEqual(["Wait: no backup", expect.stringMatching(/^Blast radius: \w/)]);
});

test("the gist does not push a parameter out of the question", async () => {
  const lines = await questionAbout("pihole", { capabilityName: "reboot", params: { force: true } });
  expect(lines.slice(1, 3)).toEqual([
    "Parameters (1): force=true",
    "Blast radius: 2. Impact: no blocker seen; Pulse cannot see HA",
  ]);
});

test("the question still comes if Pulse never answers about the impact, and says so", async () => {
  const prepare = ({ pulse }) => pulse.on(/api\/resources\?/, () => {});
  const lines = await questionAbout("pihole", { capabilityName: "shutdown" }, { prepare });
  expect(lines[1]).toMatch(/^Impact: not (fully )?checked/);
});

test.each([
  ["starting a guest", "start", ["--insights"]],
  ["stopping one without --insights", "stop", []],
])("the question about %s has no gist", async (_, capabilityName, flags) => {
  expect((await questionAbout("scratch", { capabilityName }, { flags }))[1]).toBe("Parameters: none");
});

test.each([[[]], [["--insights"]]])("with %j, a prompt names diagnose and assess_impact if listed", async (flags) => {
  const { adapter } = await start(flags);
  const listed = await adapter.names();
  const prompt = await adapter.client.getPrompt({ name: "pulse_investigate_resource", arguments: { resourceId: "a" } });
  for (const tool of ["diagnose", "assess_impact"])
    expect(prompt.messages[0].content.text.includes(tool), tool).toBe(listed.includes(tool));
});
