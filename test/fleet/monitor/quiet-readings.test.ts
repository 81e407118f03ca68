import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { itemsOf, names } from "../../support/fleet.ts";
import { guestOn, startHealthy } from "../../support/healthy.ts";

const raised = { cpu: { trigger: 99 } };

test.each([
  ["an override", { overrides: { "guest:node:101": raised } }, [], "raises its threshold to 99"],
  ["an override under its node's key", { overrides: { "node:node:101": raised } }, [], "raises its threshold to 99"],
  ["a disabled override", { overrides: { "guest:node:101": { disabled: true } } }, [], "switches its alerts off"],
  ["a trigger of zero", { overrides: { "guest:node:101": { cpu: { trigger: 0 } } } }, [], "switches that alert off"],
  ["a default of zero", { guestDefaults: { cpu: { trigger: 0 } } }, [], "switched off"],
  ["a switch for all guests", { disableAllGuests: true }, [], "switched off"],
  ["a tag", {}, ["Pulse-Relaxed"], "pulse-relaxed"],
  ["an ignored prefix", { ignoredGuestPrefixes: ["bu"] }, [], "ignore this guest"],
  ["a list of the only tags to watch", { guestTagWhitelist: ["prod"] }, ["test"], "ignore this guest"],
  ["a custom rule", { customRules: [{ enabled: true, thresholds: raised }] }, [], "custom rule"],
])("a reading past the default that %s keeps quiet is a silenced item", async (_title, settings, tags, words) => {
  const { ask, world } = await startHealthy((node) => [
    guestOn(node, "busy", 101, { usage: { cpu: 90 }, row: { tags } }),
  ]);
  world.alertSettings = settings;
  expect((await ask("get_attention")).items).toMatchObject([
    { resource: { name: "busy" }, state: "silenced", severity: "warning", message: expect.stringContaining(words) },
  ]);
});

test("a silenced reading comes after every other item", async () => {
  const alert = { severity: "info", message: "Something small" };
  const { ask, world } = await startHealthy((node) => [
    guestOn(node, "busy", 101, { usage: { cpu: 100 } }),
    guestOn(node, "other", 102, { alert }),
  ]);
  world.alertSettings = { overrides: { "guest:node:101": { disabled: true } } };
  expect(names((await ask("get_attention")).items)).toEqual(["other", "busy"]);
});

test("a load that nothing silences is left to Pulse, and so is a default that the user has raised", async () => {
  const { ask, world } = await startHealthy((node) => [guestOn(node, "busy", 101, { usage: { cpu: 90 } })]);
  expect((await ask("get_attention")).total).toBe(0);
  world.alertSettings = { guestDefaults: { cpu: { trigger: 95 } }, overrides: { "guest:node:101": raised } };
  expect((await ask("get_attention")).total).toBe(0);
});

test("a silenced filesystem is told beside another one that has an alert", async () => {
  const alert = { severity: "warning", kind: "disk", message: "Full", part: ["/disk:a", " (/a)"] };
  const row = { agent: { agentId: "h1" } };
  const host = demoResource("files", "agent", "linux", { filesystems: { "/a": 93, "/b": 92 }, alert, row });
  const { ask, world } = await startHealthy(() => [host]);
  world.alertSettings = { overrides: { "agent:h1/disk:b": { disabled: true } } };
  expect(itemsOf(await ask("get_attention"), "files").map(({ state }) => state)).toEqual(["open", "silenced"]);
});

test("a nearly full disk with no alert and no reason for that is an item", async () => {
  const { ask } = await startHealthy((node) => [guestOn(node, "full", 101, { usage: { disk: 97 } })]);
  expect((await ask("get_attention")).items).toMatchObject([
    { state: "no_alert", message: expect.stringContaining("97%") },
  ]);
});

test("a nearly full disk is an item on a host for which Pulse has no thresholds", async () => {
  const disks = [{ mountpoint: "/", usage: 98, used: 98, total: 100 }];
  const engine = demoResource("engine", "agent", "docker", { row: { docker: { hostSourceId: "d1", disks } } });
  const { ask } = await startHealthy(() => [engine]);
  expect((await ask("get_attention")).items).toMatchObject([
    { state: "no_alert", message: expect.stringContaining("98%") },
  ]);
});

test("a nearly full disk is a silenced item even where the user has raised the default above it", async () => {
  const { ask, world } = await startHealthy((node) => [guestOn(node, "full", 101, { usage: { disk: 97 } })]);
  world.alertSettings = { guestDefaults: { disk: { trigger: 99 } } };
  expect((await ask("get_attention")).items).toMatchObject([
    { state: "silenced", message: expect.stringContaining("raised to 99") },
  ]);
});

test("a Proxmox node with an agent follows the thresholds for agents", async () => {
  const rest = { usage: { memory: 97 }, row: { agent: { agentId: "h1" } } };
  const { ask, world } = await startHealthy(() => [demoResource("both", "agent", "proxmox", rest)]);
  world.alertSettings = { agentDefaults: { memory: { trigger: 0 } } };
  expect((await ask("get_attention")).items).toMatchObject([{ resource: { name: "both" }, state: "silenced" }]);
});

test("a full filesystem is named, so that two of one host can be told apart", async () => {
  const host = demoResource("files", "agent", "linux", { filesystems: { "/": 97, "/data": 96 } });
  const { ask } = await startHealthy(() => [host]);
  expect((await ask("get_attention")).items.map(({ message }) => message)).toEqual([
    "Its root filesystem is 97% full",
    "Its 1.95 TiB filesystem is 96% full",
  ]);
});

test.each([
  [{}, ["no_alert"]],
  [{ pmgDefaults: { deferredQueueWarn: 2000 } }, []],
  [{ pmgDefaults: { deferredQueueWarn: 0 } }, ["silenced"]],
  [{ disableAllPMG: true }, ["silenced"]],
  [{ overrides: { "pmg-mx": { disabled: true } } }, ["silenced"]],
])("with the settings %j, the items about a long mail queue have the states %j", async (settings, states) => {
  const row = { pmg: { instanceId: "pmg-mx", queueDeferred: 300 } };
  const { ask, world } = await startHealthy(() => [demoResource("mx", "pmg", "pmg", { row })]);
  world.alertSettings = settings;
  expect((await ask("get_attention")).items.map(({ state }) => state)).toEqual(states);
});
