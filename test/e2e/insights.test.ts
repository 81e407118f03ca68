import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { start } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";

const startInsights = () => start(["--insights"], { scopes: ["monitoring:read"] });
const QUESTIONS = [
  ["get_attention"],
  ["find_resources", { sortBy: "cpu" }],
  ["get_metrics", { resourceId: "nextcloud" }],
  ["get_backup_status"],
  ["forecast_storage"],
];

test("the four questions get their answers", async () => {
  const { pulse, call } = await startInsights();
  expect((await call("get_attention")).body.items[0]).toMatchObject({
    severity: "critical",
    resource: { id: pulse.idOf("jellyfin") },
  });
  const backups = (await call("get_backup_status")).body;
  expect(backups.recoveryPoints).toEqual({ success: 2, failed: 1 });
  expect(backups.problems.map(({ problem, resource }) => `${problem} ${resource.name}`)).toEqual([
    "failed nextcloud",
    "unprotected scratch",
    "stale wiki",
    "attention nextcloud",
  ]);
  expect((await call("get_metrics", { resourceId: "NextCloud", metrics: "cpu,netin" })).body).toMatchObject({
    metrics: { cpu: { now: 96, peak: 96, trend: "rising" } },
    noData: ["netin"],
    parent: { name: "pve1", cpuPercent: 71 },
  });
  expect((await call("forecast_storage")).body.stores).toMatchObject([
    { name: "backup-store", daysUntilFull: 12 },
    { name: "local-zfs", daysUntilFull: 480 },
    { name: "new-ssd", forecast: "too_little_history" },
  ]);
});

test("find_resources filters and ranks, and a wrong type shows the real ones", async () => {
  const { call } = await startInsights();
  const names = async (args) => (await call("find_resources", args)).body.resources.map(({ name }) => name);
  expect(await names({ type: "VM", sortBy: "memory" })).toEqual(["nextcloud", "home-assistant", "scratch"]);
  expect(await names({ status: "offline, warning", query: "e" })).toEqual(["paperless", "jellyfin"]);
  expect((await call("find_resources", { type: "lxc" })).body.fleet.types["system-container"]).toBe(2);
});

test("a local-only resource shows four fields, and no result has a platform id or an address", async () => {
  const { world, call } = await startInsights();
  const secret = Object.assign(world.find("mail-gateway"), {
    type: "storage",
    usage: { disk: 77.7 },
    alert: { severity: "warning", message: "private" },
    backup: { age: 30, error: "private" },
  });
  for (const [name, args] of [
    ...QUESTIONS,
    ["get_metrics", { resourceId: secret.id }],
    ["get_backup_status", { resourceId: "mail" }],
  ]) {
    const { text, isError } = await call(name, args);
    expect(isError).toBeUndefined();
    expect(text).not.toMatch(/private|77\.7|lab:|192\.0\.2/);
  }
  expect((await call("find_resources", { query: "mail" })).body.resources).toEqual([
    { id: secret.id, name: "mail-gateway", type: "storage", status: "online" },
  ]);
});

test("what cannot be answered is said", async () => {
  const { pulse, world, call } = await startInsights();
  world.resources.push(demoResource("wiki", "vm", "qemu"));
  expect((await call("get_metrics", { resourceId: "wiki" })).body).toMatchObject({
    error: "ambiguous_resource",
    candidates: [{ type: "system-container" }, { type: "vm" }],
  });
  expect((await call("get_metrics", { resourceId: "nope" })).body.error).toBe("resource_not_found");
  expect((await call("get_metrics", { resourceId: "scratch" })).body).toMatchObject({
    metrics: {},
    notice: expect.stringContaining("no data"),
  });
  expect((await call("get_metrics", { resourceId: "pihole", range: "30 days" })).content[1].text).toContain('"7d"');
  expect((await call("get_backup_status", { since: "01/02/2030" })).body.error).toBe("invalid_arguments");
  pulse.on(/attention/, (response) => response.writeHead(404).end("404 page not found"));
  expect((await call("get_attention")).body.error).toBe("route_unavailable");
});

test("on a fleet of 1,400, every answer is under 6 KB, and all together keep well under Pulse's limit", async () => {
  const { pulse, world, call } = await startInsights();
  for (let index = 0; index < 1386; index++) {
    const alert = index % 5 === 0 ? { severity: "warning", message: "Hot" } : undefined;
    const store = index < 400;
    world.resources.push(
      demoResource(`r${index}`, store ? "storage" : "vm", "x", {
        alert,
        usage: { disk: index % 80 },
        growth: 0.1,
        backup: store ? undefined : { age: 5 },
      }),
    );
  }
  const answers = [];
  for (const [name, args] of [...QUESTIONS, ...QUESTIONS]) answers.push(await call(name, args));
  for (const { text, isError } of answers) expect([isError, Buffer.byteLength(text) < 6000]).toEqual([undefined, true]);
  expect(answers.slice(0, 2).map(({ body }) => body.page.total)).toEqual([282, 1400]);
  expect(answers[3].body.recoveryPoints.success).toBe(988);
  expect(answers[4].body).toMatchObject({
    counts: { not_examined: expect.any(Number) },
    notice: expect.stringContaining("Call again"),
  });
  expect(pulse.requests.length).toBeLessThanOrEqual(300);
});

test("a snapshot is no backup, and a record with no usable id is matched by its name", async () => {
  const { pulse, call } = await startInsights();
  const point = (name, kind, outcome, minutesAgo) => ({
    kind,
    outcome,
    completedAt: new Date(Date.now() - minutesAgo * 60_000),
    display: { subjectLabel: name },
    details: { error: `${name} broke` },
  });
  const points = [
    point("wiki", "backup", "failed", 9),
    point("wiki", "snapshot", "success", 1),
    point("mail-gateway", "backup", "failed", 9),
  ];
  const alerts = ["wiki", "mail-gateway"].map((name) => ({
    severity: "critical",
    subjectResourceId: `odd:${name}`,
    subjectResourceName: name,
    title: `${name} broke`,
  }));
  pulse.on(/points/, (response) => json(response, { data: points }));
  pulse.on(/attention/, (response) => json(response, { data: alerts }));
  const { body } = await call("get_backup_status", { resourceId: "wiki" });
  expect(body).toMatchObject({
    resourcesBackedUp: 0,
    snapshots: { success: 1 },
    problems: [{ reason: "wiki broke", succeededSince: false }, { problem: "stale" }],
  });
  expect((await call("get_attention", { resourceId: "wiki" })).body.items).toMatchObject([{ message: "wiki broke" }]);
  for (const name of ["get_attention", "get_backup_status"])
    expect((await call(name)).text).not.toContain("mail-gateway broke");
});

test("one store's broken history does not hide the others", async () => {
  const { pulse, world, call } = await startInsights();
  pulse.on(new RegExp(world.find("local-zfs").sourceId.slice(4)), (response) =>
    json(response, { error: "store_failed" }, 500),
  );
  expect((await call("forecast_storage")).body.counts).toEqual({ filling: 1, too_little_history: 1, unavailable: 1 });
});
