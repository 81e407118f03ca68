import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/time.ts";
import { demoResource } from "../../../src/demo/homelab.ts";
import { told, uncheckedIn } from "../../support/fleet.ts";
import { guestOn, startHealthy } from "../../support/healthy.ts";
import { spell, startLoaded } from "../../support/load.ts";
import { json } from "../../support/pulse.ts";

const GIB = 2 ** 30;
const minutesAgo = (minutes) => new Date(Date.now() - minutes * MINUTE).toISOString();
const denied = ({ ruledOut }) => ruledOut.join(" ");
const missing = (from, to) => (hoursAgo) => (hoursAgo <= from && hoursAgo > to ? undefined : 5);
const containerOn = (parent, row = {}) => [
  demoResource("app", "app-container", "docker", { parent, row, usage: { cpu: 5, memory: 30 } }),
];

test("with readings and an uptime that cover the period, each cause is ruled out", async () => {
  const answer = await (await startLoaded()).diagnose();
  expect(answer.unchecked).toBeUndefined();
  expect(denied(answer)).toMatch(
    /Its CPU.*Its memory.*Nothing used it up.*No backup.*not restarted, stopped, moved or acted on/,
  );
});

test("a VM that has been up for 14 minutes was restarted, although Pulse logged nothing", async () => {
  const { diagnose, world } = await startLoaded();
  world.find("web").row.uptime = 14 * 60;
  const answer = await diagnose();
  expect([told(answer), denied(answer)]).toEqual([["restart web"], expect.not.stringContaining("restarted")]);
});

test("an uptime that began after the period does not rule out a restart within it", async () => {
  const { diagnose, world } = await startLoaded();
  world.find("web").row.uptime = 14 * 60;
  const answer = await diagnose("5h");
  expect([uncheckedIn(answer), denied(answer)]).toEqual(["its restarts", expect.not.stringContaining("restarted")]);
});

test("an update that was sent 10 seconds ago is a cause before Pulse shows it", async () => {
  const { diagnose, fleet, pulse } = await startLoaded({}, containerOn);
  fleet.actions.note({ actionId: "a", resourceId: pulse.idOf("app"), verb: "update", endedAt: Date.now() - 10_000 });
  expect(told(await diagnose("now", "app"))).toEqual(["action app"]);
});

test.each([
  ["11 of 24 hours", missing(15, 4), undefined],
  ["the 20 minutes around the moment", missing(3 + 1 / 6, 3 - 1 / 6), 180],
])("a host with no readings for %s is unchecked", async (_title, cpu, minutes) => {
  const answer = await (await startLoaded({ node: { cpu, memory: cpu } })).diagnose(minutes && minutesAgo(minutes));
  expect([uncheckedIn(answer), denied(answer)]).toEqual([
    "the load of node",
    expect.not.stringContaining("used it up"),
  ]);
});

test("a local-only neighbour's long backup is said to be withheld", async () => {
  const { diagnose, pulse } = await startLoaded({}, (node) => [guestOn(node, "secret", 109, { localOnly: true })]);
  const task = { id: "t", instance: "node", node: "node", vmid: 109, status: "OK" };
  const backupTasks = [{ ...task, startTime: minutesAgo(200), endTime: minutesAgo(120) }];
  pulse.on(/backups\/pve/, (response) => json(response, { data: { backupTasks, storageBackups: [] } }));
  const answer = await diagnose();
  expect(answer.unchecked).toMatchObject([{ why: expect.stringContaining("withheld") }]);
  expect(JSON.stringify(answer)).not.toMatch(/No backup|secret/);
});

test("a container at 95% CPU has that as a cause", async () => {
  const answer = await (await startLoaded({ app: { cpu: () => 95 } }, containerOn)).diagnose(undefined, "app");
  expect([told(answer), denied(answer)]).toEqual([["own_limit app"], expect.not.stringContaining("95")]);
});

test("a CPU that always works at 92% is neither a cause nor ruled out", async () => {
  const answer = await (await startLoaded({ web: { cpu: () => 92 } })).diagnose();
  expect([answer.causes, answer.notice]).toEqual([[], expect.stringContaining("always that busy")]);
  expect(denied(answer)).not.toContain("Its CPU");
});

test.each([
  [96, []],
  [100, ["own_limit web"]],
])("an hour at %i%% of a CPU that works at 93%% has the causes %j", async (level, causes) => {
  const cpu = (hoursAgo) => (hoursAgo > 3 && hoursAgo < 4 ? level : 93);
  expect(told(await (await startLoaded({ web: { cpu } })).diagnose())).toEqual(causes);
});

test("memory that is always full is neither a cause nor ruled out", async () => {
  const answer = await (await startLoaded({ web: { memory: () => 97 } })).diagnose();
  expect([answer.causes, answer.notice]).toEqual([[], expect.stringContaining("cache")]);
  expect(denied(answer)).not.toContain("Its memory");
});

test("a fall in traffic that still lasts has no end", async () => {
  const { diagnose } = await startLoaded({ web: { netout: spell(1.5, -1, 1e5, 1e6) } });
  expect((await diagnose()).notice).toMatch(/traffic fell .* until now/);
});

test("that nothing is wrong now is not offered for a period that is over", async () => {
  expect(denied(await (await startLoaded()).diagnose("5h"))).not.toContain("no fault");
});

test.each([
  ["a load average of 12 on 4 cores", { loadAverage: [13, 12, 9] }, 30, ["host_load node"]],
  ["a load average of 4 on 4 cores", { loadAverage: [4, 4, 4] }, 30, []],
  ["full swap beside full memory", { swapUsed: 7 * GIB, swapTotal: 8 * GIB }, 90, ["host_load node"]],
  ["full swap beside free memory", { swapUsed: 7 * GIB, swapTotal: 8 * GIB }, 30, []],
  ["a little swap beside full memory", { swapUsed: GIB / 4, swapTotal: 8 * GIB }, 90, []],
])("%s is judged for the present only", async (_title, fields, memory, causes) => {
  const { diagnose, world } = await startLoaded();
  Object.assign(world.find("node").row.proxmox, fields);
  world.find("node").usage.memory = memory;
  expect([told(await diagnose("now")), told(await diagnose("5h"))]).toEqual([causes, []]);
});

test.each([
  [
    "climbed to its limit",
    (hoursAgo) => (hoursAgo < 1 ? 20 : Math.max(20, 110 - 10 * hoursAgo)),
    /climbed steadily.*may be leaking/,
  ],
  ["jumped to its limit", spell(1.1, 1, 99, 20), /limit is too low, or it is leaking/],
])("a killed container that %s is not simply told to raise it", async (_title, memory, advice) => {
  const killed = (node) => containerOn(node, { docker: { oomKilled: true } });
  const { causes } = await (await startLoaded({ app: { memory } }, killed)).diagnose(undefined, "app");
  expect(causes[0].message).toMatch(advice);
});

test("a moment beyond a week is judged by that day's peak", async () => {
  const { diagnose } = await startLoaded({ node: { cpu: spell(20 * 24 - 10, 20 * 24 - 11, 99) } });
  const [busy, quiet] = [await diagnose(minutesAgo((19.5 * 24 * HOUR) / MINUTE)), await diagnose("15d")];
  expect(busy.unchecked).toContainEqual({ what: "the CPU of node", why: expect.stringContaining("99% that day") });
  expect([denied(busy), denied(quiet)].map((text) => text.includes("The CPU of node"))).toEqual([false, true]);
});

test("a moment beyond the week that Pulse gives without a licence is unchecked", async () => {
  const answer = await (await startHealthy()).ask("diagnose", { resourceId: "web", at: "20d" });
  expect([JSON.stringify(answer.unchecked), denied(answer)]).toEqual([
    expect.stringContaining("licence"),
    expect.not.stringContaining("CPU"),
  ]);
});

test("a leak is judged from the same history as in get_attention", async () => {
  const { call, pulse, world } = await startLoaded({
    web: { memory: (hoursAgo) => Math.max(38, 93 - (11 * hoursAgo) / 24) },
  });
  world.find("web").usage.memory = 88;
  const [{ causes }, { items }] = [
    await call("diagnose", { resourceId: "web" }),
    await call("get_attention", { resourceId: "web" }),
  ];
  for (const { message } of [causes[0], items[0]]) expect(message).toContain("11 points a day");
  expect(pulse.sent(/metrics-store.*maxPoints=84/)).toHaveLength(1);
});
