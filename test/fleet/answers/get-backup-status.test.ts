import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { RECOVERY_POINTS } from "../../../src/pulse/monitoring/backups.ts";
import { INSIGHT } from "../../../src/tools/insights/insight.ts";
import { copyOf, startBackupFleet } from "../../support/backups.ts";
import { startFleet, uncheckedIn } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

const lines = ({ problems }) => problems.map(({ problem, resource, host }) => `${problem} ${resource?.name ?? host}`);

test("every guest is covered, and each problem has Pulse's reason", async () => {
  const { ask } = await startFleet();
  const answer = await ask("get_backup_status");
  expect(lines(answer)).toEqual([
    "failed nextcloud",
    "failed Garage Server",
    "failed backup-box",
    "verification_failed photos",
    "no_backup invoices-1200",
    "unprotected scratch",
    "replication_failed firewall",
    "stale wiki",
    "stale minecraft",
  ]);
  expect(answer.problems[1]).toEqual(
    expect.objectContaining({ kind: "job", reason: expect.stringContaining("storage 'usb'") }),
  );
  expect([answer.problems[1].resource, answer.problems.at(-1).resource.inInventory]).toEqual([undefined, false]);
  expect(answer).toMatchObject({
    recoveryPoints: { success: 5, failed: 1, verification_failed: 1 },
    jobs: { failed: 1 },
    resourcesBackedUp: 5,
    protection: { protected: 5, attention: 2, stale: 1, unprotected: 1, no_backup: 1, unknown: 1 },
    cannotKnow: { total: 1, guests: ["old-accounts"] },
    oldSnapshots: { total: 1, oldest: [{ resource: { name: "nextcloud" }, name: "before-php-8", age: "64d" }] },
    unchecked: [{ what: "old-nuc" }],
  });
  expect([answer.notice, answer.hosts[0]]).toEqual([
    undefined,
    { host: "Garage Server", guests: 4, backedUp: 2, failures: 2 },
  ]);
});

test("a host answers for its guests, a PBS for its stores, and a guest with its last backup", async () => {
  const { ask, pulse } = await startFleet();
  const of = (resourceId, since) => ask("get_backup_status", { resourceId, since });
  expect(lines(await of("pve2"))).toEqual([
    "failed Garage Server",
    "verification_failed photos",
    "no_backup invoices-1200",
    "replication_failed firewall",
  ]);
  expect(lines(await of("pve1"))).toContain("stale minecraft");
  const server = await of("backup-box", "2d");
  expect([lines(server), server.stores]).toMatchObject([
    ["failed backup-box", "verification_failed photos"],
    [{ name: "vault", backups: 1 }],
  ]);
  // A corrupt newest copy matters whatever the period.
  expect(lines(await of("pve2", "1h"))).toContain("verification_failed photos");

  pulse.requests.length = 0;
  expect(await of("photos")).toMatchObject({
    lastBackup: { age: "6h", store: "vault", verification: "failed" },
    resourcesBackedUp: 0,
  });
  const firewall = await of("firewall");
  expect([lines(firewall), firewall.notice]).toEqual([["replication_failed firewall"], undefined]);
  expect(await of("invoices-1200")).toMatchObject({ lastBackup: null, protection: { no_backup: 1 } });
  expect((await of("old-accounts")).problems).toMatchObject([
    { problem: "unknown", reason: expect.stringContaining("cannot know") },
  ]);
  expect(pulse.sent(/points|backups\//).filter(({ line }) => !/subjectResourceId=|vmid=/.test(line))).toEqual([]);
});

test("no backup is claimed only where Pulse can see the cluster's backups", async () => {
  const { ask, world } = await startFleet();
  const blind = demoResource("pve9", "agent", "proxmox");
  const guests = [
    ["unseen", blind],
    ["unreached", world.find("old-nuc")],
  ];
  world.resources.push(
    blind,
    ...guests.map(([name, parent]) => demoResource(name, "vm", "qemu", { parent, vmid: 900 })),
  );
  expect(lines(await ask("get_backup_status"))).toEqual(
    expect.arrayContaining(["unknown unseen", "unknown unreached"]),
  );
  expect(lines(await ask("get_backup_status", { resourceId: "unseen" }))).toEqual(["unknown unseen"]);
});

test("a backup that still runs, and is not among the points, is no sign that recording has stopped", async () => {
  const { ask, pulse } = await startFleet();
  const backupTime = new Date(Date.now() - 600_000).toISOString();
  const backups = [{ id: "running", backupType: "vm", vmid: "100", backupTime, inProgress: true }];
  pulse.on(/backups\/pbs/, (response) => json(response, { data: { backups } }));
  expect((await ask("get_backup_status")).notice).toBeUndefined();
});

test("when Pulse has stopped recording, that is said, and Proxmox's own lists fill in", async () => {
  const { ask, world } = await startFleet();
  const before = await ask("get_backup_status");
  world.notRecordingFor = 20;
  for (const args of [{ resourceId: "pihole" }, { since: "1h" }, {}]) {
    const answer = await ask("get_backup_status", args);
    expect([answer.notice, answer.protection.protected]).toEqual([
      expect.stringContaining("stopped recording"),
      args.resourceId ? 1 : 5,
    ]);
  }
  const after = await ask("get_backup_status");
  expect(after.recoveryPoints).toEqual(before.recoveryPoints);
  expect(lines(after).slice(0, 5)).toEqual(lines(before).slice(0, 5));
});

test.each([
  [/points/, "recovery points", "failed nextcloud"],
  [/postures/, "protection", "failed nextcloud"],
  [/backups\/pve/, "Proxmox's", "failed Garage Server"],
  [/backups\/pbs/, "PBS's", "verification_failed photos"],
  [/replication/, "replication", "stale wiki"],
  [/resources\?/, "resources", "failed nextcloud"],
])("when %s fails, that is said and the rest still comes", async (route, what, stillThere) => {
  const { ask, fail, pulse } = await startFleet();
  fail(route);
  const answer = await ask("get_backup_status");
  expect(answer.unchecked.map((gap) => gap.what).join()).toContain(what);
  expect([lines(answer), answer.notice]).toEqual([expect.arrayContaining([stillThere]), undefined]);
  if (what === "resources") expect(JSON.stringify(answer)).not.toMatch(/did not answer|inInventory/);
  pulse.on(route, (response) => json(response, { data: {} }));
  expect((await ask("get_backup_status")).unchecked.map((gap) => gap.what).join()).toContain(what);
});

test("a list of recovery points that ends early is said to", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/points/, (response) => json(response, { data: [], meta: { total: 13, totalPages: 1 } }));
  const { unchecked } = await ask("get_backup_status");
  expect(unchecked).toContainEqual({
    what: expect.stringContaining("recovery points"),
    why: expect.stringMatching(/13/),
  });
});

test("a snapshot and a task are no backups, and a record with no id is matched by its name", async () => {
  const { ask, pulse } = await startFleet();
  const point = (name, kind, outcome, minutesAgo) => ({
    kind,
    outcome,
    completedAt: new Date(Date.now() - minutesAgo * 60_000),
    subjectRef: { name },
    details: { error: outcome === "failed" ? `${name} broke` : "" },
  });
  const data = [
    point("wiki", "backup", "failed", 9),
    point("wiki", "snapshot", "success", 1),
    point("wiki", "other", "success", 2),
    point("mail-gateway", "backup", "failed", 9),
  ];
  pulse.on(/points/, (response) => json(response, { data }));
  expect(await ask("get_backup_status", { resourceId: "wiki" })).toMatchObject({
    recoveryPoints: { success: 0, failed: 1 },
    resourcesBackedUp: 0,
    snapshots: { success: 1 },
    problems: [{ reason: "wiki broke", succeededSince: false }, { problem: "stale" }],
  });
  const answer = await ask("get_backup_status");
  expect([lines(answer), JSON.stringify(answer).includes("mail-gateway broke")]).toEqual([
    expect.arrayContaining(["failed mail-gateway"]),
    false,
  ]);
});

test("a local-only PBS's failed job is told without its details, and a container's backups are unknown", async () => {
  const { ask, world } = await startFleet();
  world.find("backup-box").localOnly = true;
  expect((await ask("get_backup_status")).problems.filter(({ host }) => host === "backup-box")).toEqual([
    {
      problem: "failed",
      severity: "critical",
      kind: "job",
      at: null,
      host: "backup-box",
      check: "withheld",
      alert: expect.stringMatching(/^alert-/),
      notice: expect.stringContaining("local-only"),
    },
  ]);
  expect((await ask("get_backup_status", { resourceId: "jellyfin" })).notice).toContain("cannot know");
});

test("a cut list of points is no sign that recording has stopped, and leaves requests for the alerts", async () => {
  const { call, ask, pulse, fleet } = await startFleet();
  const data = [{ provider: "kubernetes", kind: "backup", outcome: "success", completedAt: new Date() }];
  pulse.on(/points/, (response) => json(response, { data, meta: { total: 50_000, totalPages: 100 } }));
  const answer = await ask("get_backup_status");
  expect([answer.notice, lines(answer)]).toEqual([undefined, expect.arrayContaining(["failed nextcloud"])]);
  const survey = fleet.survey();
  while (survey.api.allowance.left(RECOVERY_POINTS.path) > 30)
    await survey.list("points", RECOVERY_POINTS, { from: `${survey.api.allowance.left(RECOVERY_POINTS.path)}` }, 100);
  fleet.forget();
  const attention = await call("get_attention");
  expect(attention.alerts.total).toBeGreaterThan(0);
  expect(uncheckedIn(attention)).not.toMatch(/alerts|resources/);
});

test.each([
  ["critical until a backup succeeds", 31, "critical"],
  ["a warning once a later backup has succeeded", 0.1, "warning"],
])("a failed backup is %s", async (_title, hoursSinceSuccess, severity) => {
  const { ask, world } = await startFleet();
  world.find("nextcloud").backup.age = hoursSinceSuccess;
  const { problems } = await ask("get_backup_status", { resourceId: "nextcloud" });
  expect(problems.find(({ problem }) => problem === "failed").severity).toBe(severity);
});

test("a group has a row for each guest, with its copies in each store", async () => {
  const { addGuest, serve, ask } = await startBackupFleet();
  const [web, db] = ["web", "db"].map((name) => addGuest(name, undefined, { row: { tags: ["prod"] } }));
  addGuest("toy", { age: 2 });
  const onNas = { repositoryRef: { namespace: "pve", name: "nas" } };
  const onPbs = { provider: "proxmox-pbs", repositoryRef: { namespace: "vault", name: "main" }, verified: true };
  const newest = { ...copyOf(web, 2), ...onPbs };
  serve(/points/, [newest, { ...copyOf(web, 3), ...onNas }, { ...copyOf(web, 27), ...onNas }]);
  serve(/postures/, []);
  expect((await ask("get_backup_status", { resourceId: "tag:prod" })).guests).toEqual([
    { id: db.id, name: "db", protection: "no_backup", lastBackupAt: null },
    {
      id: web.id,
      name: "web",
      protection: "protected",
      lastBackupAt: expect.stringContaining(newest.completedAt.slice(0, 16)),
      copies: { "vault/main": 1, nas: 2 },
      verification: "verified",
    },
  ]);
});

test("a host's row for a local-only guest has neither its name nor its backups", async () => {
  const { addGuest, ask } = await startBackupFleet();
  addGuest("clinic", { age: 2 }, { localOnly: true });
  const { guests } = await ask("get_backup_status", { resourceId: "pve" });
  expect(guests).toEqual([{ notice: expect.stringContaining("local-only") }]);
});

test("25 guests' rows fit on one page, and a larger group is told how to get rows", async () => {
  const { addGuest, ask } = await startBackupFleet();
  for (let index = 0; index < 25; index++) addGuest(`application-${index}`, { age: 2, nights: 7, onPbs: "ok" });
  const small = await ask("get_backup_status", { resourceId: "pve" });
  expect([small.guests.length, JSON.stringify(small).length < INSIGHT.pageBytes]).toEqual([25, true]);
  addGuest("one-more", { age: 2 });
  const large = await ask("get_backup_status", { resourceId: "pve" });
  expect([large.guests, large.notice]).toEqual([undefined, expect.stringContaining("25 guests")]);
});
