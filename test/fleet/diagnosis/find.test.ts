import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { startFleet, told, uncheckedIn } from "../../support/fleet.ts";
import { guestOn, startHealthy } from "../../support/healthy.ts";
import { INCIDENTS, isDiagnosedRightly, stage, startStage } from "../../support/incidents.ts";
import { json } from "../../support/pulse.ts";

const SMALL = { guests: 6, noise: 0.5 };
const NEIGHBOUR = { ...SMALL, incident: "A neighbour saturates the CPU" };
const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

test.each(Object.keys(INCIDENTS))("the first cause is the planted one: %s", async (incident) => {
  expect(await isDiagnosedRightly(await startStage(), 2, { ...SMALL, incident })).toBe(true);
});

test("a busy neighbour, a harmless spike and short backups are no cause", async () => {
  const answer = await (await startStage()).diagnose(stage(4, SMALL));
  expect([answer.causes, answer.notice]).toEqual([[], "Pulse shows no cause in this period."]);
});

test("a cause has the period of the incident, to within a few minutes", async () => {
  const scene = stage(6, NEIGHBOUR);
  const [{ from, to }] = (await (await startStage()).diagnose(scene)).causes;
  const errors = [Date.parse(from) - scene.truth.period.from, Date.parse(to) - scene.truth.period.to];
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(4 * 60_000);
});

test("an incident at another time than the one asked about is no cause", async () => {
  const scene = stage(6, NEIGHBOUR);
  const answer = await (await startStage()).diagnose(
    scene,
    new Date(scene.truth.period.from - 3 * 3_600_000).toISOString(),
  );
  expect(answer.causes).toEqual([]);
});

test("among 100 guests the neighbour is found in at most 30 requests and 3 KB", async () => {
  const { diagnose, pulse } = await startStage();
  const scene = stage(8, { ...NEIGHBOUR, guests: 100 });
  const answer = await diagnose(scene);
  expect(told(answer)[0]).toBe(`neighbour ${scene.truth.blamed.resource.name}`);
  expect([pulse.requests.length <= 30, JSON.stringify(answer).length <= 3000]).toEqual([true, true]);
});

test("a local-only neighbour is not named, and is not passed over in silence", async () => {
  const scene = stage(6, NEIGHBOUR);
  scene.truth.blamed.resource.localOnly = true;
  const answer = await (await startStage()).diagnose(scene);
  expect([told(answer), uncheckedIn(answer)]).toEqual([["host_load node"], "1 of what runs on node"]);
});

test("of a local-only resource, nothing is diagnosed", async () => {
  const { ask } = await startHealthy((node) => [guestOn(node, "secret", 101, { localOnly: true })]);
  expect(Object.keys(await ask("diagnose", { resourceId: "secret" }))).toEqual([
    "asOf",
    "notCovered",
    "resource",
    "notice",
  ]);
});

test.each([
  ["fails", (response) => response.writeHead(500).end()],
  ["is empty", (response) => json(response, { metrics: {} })],
])("when the history %s, finding no cause is no all-clear", async (_title, answerWith) => {
  const { ask, pulse } = await startHealthy();
  pulse.on(/metrics-store/, answerWith);
  const answer = await ask("diagnose", { resourceId: "web" });
  expect([answer.notice, answer.ruledOut.join()]).toEqual([
    expect.stringContaining("could be checked"),
    expect.not.stringContaining("CPU"),
  ]);
});

test("a container that was killed for lack of memory has that as its one cause", async () => {
  const host = demoResource("apps", "docker-host", "docker", { usage: { cpu: 5, memory: 30 } });
  const docker = { oomKilled: true, exitCode: 137, containerState: "restarting" };
  const row = { docker, metrics: { memory: { total: 2 ** 29 } } };
  const { ask } = await startHealthy(() => [
    host,
    demoResource("ocr", "app-container", "docker", { parent: host, row }),
  ]);
  expect((await ask("diagnose", { resourceId: "ocr" })).causes).toMatchObject([
    { kind: "out_of_memory", message: expect.stringMatching(/limit of 512 MiB.*memory to spare/) },
  ]);
});

test("a guest whose host is down has its host as the first cause", async () => {
  const { ask, world } = await startHealthy();
  world.find("node").silentFor = 30;
  expect(told(await ask("diagnose", { resourceId: "web" }))[0]).toBe("host_problem node");
});

test("a degraded pool on its host is said only to coincide", async () => {
  const row = { storage: { type: "zfspool", zfsPool: { name: "tank", state: "DEGRADED" } } };
  const { ask } = await startHealthy((parent) => [demoResource("tank", "storage", "zfs", { parent, row })]);
  expect((await ask("diagnose", { resourceId: "web" })).causes).toMatchObject([
    { kind: "host_problem", resource: { name: "tank" }, message: expect.stringContaining("coincides with") },
  ]);
});

test.each([
  ["move", (node, other) => [{ kind: "relationship_change", from: other.id, to: node.id, observedAt: minutesAgo(60) }]],
  [
    "restart",
    () => [
      { kind: "state_transition", from: "offline", to: "online", observedAt: minutesAgo(55) },
      { kind: "state_transition", from: "online", to: "offline", observedAt: minutesAgo(62) },
    ],
  ],
])("a %s in the timeline is a cause", async (kind, rowsOf) => {
  const other = demoResource("other", "agent", "proxmox");
  const { ask, world, pulse } = await startHealthy(() => [other]);
  const recentChanges = rowsOf(world.find("node"), other).map((row) => ({ ...row, resourceId: pulse.idOf("web") }));
  pulse.on(/timeline/, (response) => json(response, { recentChanges }));
  expect(told(await ask("diagnose", { resourceId: "web", at: "1h ago" }))).toEqual([`${kind} web`]);
});

test("an action that Pulse ran on it is a cause, and one that was only planned is not", async () => {
  const { ask, pulse } = await startHealthy();
  const recentActions = ["completed", "pending_approval"].map((state) => ({
    capabilityName: "reboot",
    state,
    updatedAt: minutesAgo(5),
  }));
  pulse.on(/resource-context/, (response) => json(response, { recentActions }));
  expect(told(await ask("diagnose", { resourceId: "web", at: "now" }))).toEqual(["action web"]);
});

test("a long replication of it is a cause", async () => {
  const { ask, pulse } = await startHealthy();
  const job = {
    instance: "node",
    guestId: 100,
    enabled: true,
    lastSyncTime: minutesAgo(90),
    lastSyncDurationSeconds: 2400,
  };
  pulse.on(/replication/, (response) => json(response, { data: [job] }));
  expect(told(await ask("diagnose", { resourceId: "web" }))).toEqual(["replication web"]);
});

test("a leak that goes on comes before a busy host that did not show in its traffic", async () => {
  const scene = stage(6, { ...SMALL, incident: "The same, at one time each day" });
  scene.victim.leak = { perDay: 11, level: 93 };
  const total = scene.victim.memoryGiB * 2 ** 30;
  scene.victim.resource.row.metrics.memory = { used: 0.93 * total, total };
  const { causes } = await (await startStage()).diagnose(scene);
  expect(causes.map(({ kind }) => kind)).toEqual(["memory_growth", "neighbour"]);
});

test("a busy host that did not show in its traffic is said only to coincide", async () => {
  const scene = stage(6, { ...SMALL, incident: "The same, at one time each day" });
  const [{ message }] = (await (await startStage()).diagnose(scene)).causes;
  expect(message).toContain("coincides with");
});

test("a guest whose neighbour used up their host is cleared of that itself", async () => {
  const { ruledOut } = await (await startStage()).diagnose(stage(6, NEIGHBOUR));
  expect(ruledOut).toContain("It was not itself what used up the CPU of node.");
});

test("a fault that slows nothing is not denied in ruledOut", async () => {
  const row = { physicalDisk: { diskType: "nvme", wearout: 4, health: "PASSED" } };
  const { ask } = await startHealthy((parent) => [demoResource("worn", "physical_disk", "proxmox", { parent, row })]);
  expect((await ask("diagnose", { resourceId: "worn" })).ruledOut).toContain(
    "Pulse reports no fault, such as a crash or a failing disk, that would slow or stop it.",
  );
});

test("a Kubernetes cluster is told of its members' faults", async () => {
  const { ask } = await startFleet();
  const [{ id }] = (await ask("find_resources", { type: "k8s-cluster" })).resources;
  expect(told(await ask("diagnose", { resourceId: id })).join()).toContain("blog");
});

test("of a store, the answer says that no load was examined", async () => {
  const { ask } = await startHealthy((parent) => [demoResource("tank", "storage", "zfs", { parent })]);
  expect((await ask("diagnose", { resourceId: "tank" })).notCovered.join()).toContain("Its load");
});

test("a neighbour that cut its traffic comes before a long nightly backup that did not", async () => {
  const scene = stage(6, { ...SMALL, incident: "A neighbour saturates the disks" });
  scene.backup(
    scene.guests.find((guest) => guest.steady),
    80,
    90,
  );
  expect(told(await (await startStage()).diagnose(scene))[0]).toBe(`neighbour ${scene.truth.blamed.resource.name}`);
});

test("a nightly job of short backups is a cause at a moment within it", async () => {
  const scene = stage(4, SMALL);
  const answer = await (await startStage()).diagnose(scene, new Date(scene.job.from + 10 * 60_000).toISOString());
  expect(told(answer)).toEqual(["backup node"]);
});
