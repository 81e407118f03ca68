import { describe, expect, test } from "vitest";
import { ask, QUESTIONS } from "../../scripts/bench/question-calls.mjs";
import { connect } from "../support/adapter.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

const names = (rows) => rows.map((row) => (row.resource ?? row).name);
const told = (items) => items.map(({ resource, message, notice }) => `${resource.name}: ${message ?? notice}`);
const ofKind = ({ problems }, ...kinds) => problems.filter(({ problem }) => kinds.includes(problem));
const has = (text) => expect.stringMatching(text);
const having = (...texts) => expect.arrayContaining(texts.map(has));

/** By the number of the question: a check of its calls' results. */
const ANSWERS = {
  1(first, second) {
    const items = [...first.items, ...second.items];
    expect([first.total, second.page.nextCursor]).toEqual([16, null]);
    expect(Object.keys(first.byCheck).sort()).toEqual([...new Set(items.map(({ check }) => check))].sort());
    expect(told(items)).toEqual(
      having(
        /^tank: .*DEGRADED, with sdd FAULTED/,
        /^Acme HDD 4TB: .*FAILED/,
        /^Acme NVMe 2TB: .*4%/,
        /^nas: .*99/,
        /^nas: RAID/,
        /^clinic: .*withheld/,
        /^shed-1: .*unreachable/,
        /^nextcloud: Replication/,
        /^jellyfin: .*unhealthy/,
        /^local-lvm: .*91/,
        /^win10-1015: /,
        /^backup-job: /,
        /^south-1: Backup job failed/,
        /^dns: Backup failed/,
        /^files: .*verification/,
        /^ledger-db: .*no backup/,
      ),
    );
    expect(items.find(({ kind }) => kind === "zfs")).toMatchObject({ count: 15, resource: { host: "north-1" } });
    expect(items.find(({ kind }) => kind === "raid").state).toBe("acknowledged");
  },
  2: ({ items }) => expect(told(items)).toEqual([has(/99/), has(/RAID/)]),
  3: ({ items }) =>
    expect(names(items)).toEqual([
      "tank",
      "Acme HDD 4TB",
      "files",
      "local-lvm",
      "win10-1015",
      "nextcloud",
      "ledger-db",
    ]),
  4({ items, coverage }) {
    expect(coverage).toBe("partial");
    expect(told(items)).toEqual(having(/cannot collect from shed-1.*cameras, local, local-lvm are old/));
  },
  5(body) {
    expect(body.hosts.map(({ host, backedUp }) => `${host} ${backedUp}`)).toEqual([
      "south-1 0",
      "north-1 5",
      "shed-1 1",
    ]);
    expect(ofKind(body, "failed", "verification_failed")).toMatchObject([
      { resource: { name: "dns", host: "south-1" }, reason: has(/storage 'pbs'/) },
      { kind: "job", host: "south-1", reason: has(/storage 'nas' is not online/) },
      { problem: "verification_failed", resource: { name: "files" } },
    ]);
  },
  6(body) {
    expect(names(ofKind(body, "no_backup", "unprotected", "unknown"))).toEqual(["ledger-db"]);
    expect(names(body.problems.filter(({ resource }) => resource?.inInventory === false))).toEqual([
      "old-wiki",
      "debian-template",
    ]);
  },
  7({ resource }, { resources }) {
    expect(resource.name).toBe("nextcloud");
    expect(resources.map(({ name, parent }) => `${name} ${parent}`).sort()).toEqual(["dns north-1", "dns south-1"]);
  },
  8: ({ resource, metrics, notice }) =>
    expect([resource.diskPercent, metrics, notice]).toEqual([undefined, {}, has(/unknown/)]),
  9: ({ resources }) => expect(resources[0]).toMatchObject({ name: "nas", diskPercent: 99 }),
  10: ({ resources }) => expect(names(resources)).toEqual(["jellyfin"]),
  11({ counts, stores }) {
    expect([counts.filling, counts.too_little_history > 0]).toEqual([undefined, true]);
    expect(stores.slice(0, 3)).toMatchObject([
      { name: "nas", usedPercent: 99 },
      { name: "clinic", severity: "critical" },
      { name: "local-lvm", host: "north-1", usedPercent: 91 },
    ]);
  },
  12: ({ resources }) => expect(resources).toMatchObject([{ name: "north-1", updates: "23 packages" }]),
  13: ({ resources }) => expect(resources[0]).toMatchObject({ name: "pi", temperature: 88 }),
  14: ({ resources }) => expect(names(resources)).toEqual(["nextcloud", "proxy"]),
  15: ({ oldSnapshots }) =>
    expect(oldSnapshots.oldest).toMatchObject([
      { resource: { name: "nextcloud" }, name: "before-upgrade", age: "100d" },
    ]),
  16: ({ items }) =>
    expect(items.find(({ resource }) => resource.name === "redis")).toMatchObject({ flaps: 3, state: "resolved" }),
  17: ({ resource }) => expect([resource.name, resource.addresses]).toEqual(["proxy", undefined]),
  18(first, second) {
    expect([first.alerts, second.page.nextCursor]).toEqual([{ total: 20, critical: 5, warning: 15 }, null]);
    expect(told([...first.items, ...second.items].filter(({ state }) => state === "no_alert"))).toEqual(
      having(
        /^Samsung 980 PRO 2TB: .* 0%/,
        /^Prod Euw1 K8s 03: .*NotReady/,
        /^checkout-web-01: Repl/,
        /^observability-core-01: Repl/,
      ),
    );
  },
  19: ({ items }) => expect(told(items)).toEqual([has(/DEGRADED, with sdb2 FAULTED/)]),
  20: ({ items }) =>
    expect(items.map(({ severity, resource }) => `${severity} ${resource.type}`)).toEqual(
      Array(4).fill("critical docker-service"),
    ),
  21: ({ resources }) => expect(resources.map(({ why }) => typeof why)).toEqual(Array(8).fill("string")),
  22: (body) =>
    expect(
      ofKind(body, "failed")
        .map(({ resource, reason }) => `${resource.name} ${reason}`)
        .sort(),
    ).toEqual([has(/^archive\/backups /), has(/^checkout-web-02 .*timed out/), has(/^checkout-web-14 .*timed out/)]),
  23(body) {
    expect(names(ofKind(body, "no_backup"))).toEqual(["backup-orchestrator-01", "backup-orchestrator-23"]);
    expect([ofKind(body, "unprotected").length, body.cannotKnow.total]).toEqual([7, 20]);
  },
  24: (body) => expect([body.resourcesBackedUp, names(ofKind(body, "failed"))]).toEqual([10, ["checkout-web-02"]]),
  25: ({ resources }) =>
    expect(names(resources.filter(({ diskPercent }) => diskPercent > 90))).toEqual(["Apollo-114", "West Production C"]),
  26: (...both) =>
    expect(both.map(({ resources }) => names(resources))).toEqual([["West Production C"], ["analytics-batch-01"]]),
  27: ({ metrics }) => expect(metrics.cpu.series).toHaveLength(12),
  28: ({ resources }) =>
    expect(names(resources.filter(({ why }) => /DEGRADED/.test(why)))).toEqual(["west-c-service-pool", "archive"]),
  29: ({ facts, notice, problems }) =>
    expect([facts.ceph.health, notice, problems]).toEqual(["HEALTH_OK", has(/stale/), []]),
  30: ({ problems }) =>
    expect(problems).toMatchObject([
      { on: "Prod Euw1 K8s 03", message: expect.stringMatching(/^Pending: PodInitializing.*NotReady/) },
    ]),
  31: ({ resources }) =>
    expect(names(resources.filter(({ why }) => /\d of \d/.test(why))).sort()).toEqual([
      "backend-openvpn",
      "backend-sftp",
      "frontend-database",
      "infra-sabnzbd",
      "node-exporter",
    ]),
  32: ({ resources }) =>
    expect(names(resources.filter(({ updates }) => updates === "a newer image"))).toEqual([
      "gitea",
      "nginx",
      "vaultwarden",
    ]),
  33: ({ consumers }) => expect(consumers).toEqual(["client-portal-01", "ops-observability-01", "finance-jump-01"]),
  34: (guests, { resources: [most] }) =>
    expect([guests.resources.length, most.name, Math.round(most.memoryFreeBytes / 2 ** 30)]).toEqual([
      13,
      "West Production D",
      78,
    ]),
  35: (body) =>
    expect(body).toMatchObject({
      lastBackup: { age: "6h", verification: "verified" },
      problems: [{ problem: "replication_failed" }],
    }),
  36: (day, week) => expect([day.alerts.began, week.alerts.began]).toEqual([19, 68]),
  37: ({ problems }) => expect(problems[0].notified).toBe("no: notifications inactive"),
  38: ({ resources }) => expect(resources[0]).toMatchObject({ name: "cold-archive-01", meanCpuPercent: 7.2 }),
  39({ resource, items }) {
    expect(resource).toMatchObject({ name: "Production West", type: "proxmox-cluster" });
    expect(told(items)).toEqual(
      having(/^west-c-service-pool/, /^Samsung 980 PRO 2TB/, /^West Production A/, /dev-portal-01/),
    );
  },
  40: ({ problems }) =>
    expect(problems).toMatchObject([
      { problem: "failed", resource: { name: "archive/backups" }, succeededSince: false },
    ]),
  41: ({ causes }) => expect(causes).toMatchObject([{ kind: "neighbour", resource: { name: "build-runner" } }]),
  42: ({ causes }) => expect(causes[0]).toMatchObject({ kind: "backup", resource: { name: "erp-db" } }),
  43: ({ items }) =>
    expect(told(items.filter(({ kind }) => kind === "capacity"))).toEqual([
      has(/^wiki: .*11 points a day: full in about 1[456] hours/),
    ]),
  44: ({ items }) =>
    expect(told(items.filter(({ resource }) => resource.name === "invoice-ocr"))).toEqual([
      has(/^invoice-ocr: OOMKilled.*1 GiB/),
    ]),
  45: ({ causes }) => expect(causes).toEqual([]),
  46: ({ items }) => expect(names(items.filter(({ noise }) => noise))).toEqual(["search"]),
  47: ({ items }) =>
    expect(told(items.filter(({ state }) => state !== "open"))).toEqual([
      has(/^wiki: .*threshold to 99/),
      has(/^payroll: .*no backup/),
    ]),
  48: ({ verdict }) => expect(verdict).toBe("no_blocker_seen"),
  49: ({ verdict }) => expect(verdict).toBe("wait"),
  50: ({ promised }) =>
    expect(promised).toMatchObject([
      { name: "pve2", memoryGiB: 128, promisedGiB: 152, stoppedGiB: 8 },
      { name: "pve1", memoryGiB: 64, promisedGiB: 36 },
      { name: "pve3", memoryGiB: 48, promisedGiB: 19 },
    ]),
  51: ({ causes }) => expect(names(causes)).not.toContain("cctv"),
  52: ({ problems }, { items }) => expect([problems, names(items)]).toEqual([[], ["invoice-ocr", "wiki", "payroll"]]),
};

const PRIVATE =
  /\d+\.\d+\.\d+\.\d+|([\da-f]{2}:){5}|mock-cluster|vc-mock|orion-2-mock|lab-agent|patients|\/data|SER81|https?:/;

describe.skipIf(!hasRecordings)("an operator's questions, on fleets recorded from a real Pulse", () => {
  test.each(Object.keys(QUESTIONS))("each gets its true answer on the %s, in two calls of 6 KB", async (fleet) => {
    const { call } = await connect((await startReplay(fleet)).url, ["--insights"]);
    for (const [question, calls] of Object.entries(QUESTIONS[fleet])) {
      const bodies = await ask(calls, async (tool, args) => {
        const { text, body, isError } = await call(tool, args);
        const fits = Buffer.byteLength(text) <= (tool === "get_resource" ? 2000 : 6000);
        expect([isError, fits, PRIVATE.exec(text)?.[0]], question).toEqual([undefined, true, undefined]);
        return body;
      });
      expect(calls.length).toBeLessThanOrEqual(2);
      expect.soft(() => ANSWERS[Number.parseInt(question, 10)](...bodies), question).not.toThrow();
    }
  });

  test("with --reveal-addresses, proxy has its address, and clinic is still withheld", async () => {
    const { call } = await connect((await startReplay("homelab")).url, ["--insights", "--reveal-addresses"]);
    expect((await call("get_resource", { resourceId: "proxy" })).body.resource).toMatchObject({
      vmid: "150",
      addresses: ["192.0.2.150"],
    });
    const { text } = await call("get_attention");
    expect([text.includes("nas (/data)"), text.includes("patients")]).toEqual([true, false]);
  });

  test("three tools in a row read the datacentre's inventory once, and beside histories make at most 40 requests", async () => {
    const { url, requests } = await startReplay("datacentre");
    const { call, names } = await connect(url, ["--insights"]);
    await names();
    requests.length = 0;
    for (const tool of ["get_attention", "get_backup_status", "find_resources"]) await call(tool);
    expect(requests.filter((path) => path.startsWith("/api/resources?limit="))).toHaveLength(4);
    // The recording has no charts, so each history is read by itself.
    expect(requests.filter((path) => !path.includes("metrics-store")).length).toBeLessThanOrEqual(40);
  });

  test("without --insights, a VMID and a name are found", async () => {
    const { url } = await startReplay("homelab");
    const { call } = await connect(url);
    const context = async (resourceId) => (await call("get_resource_context", { resourceId })).body;
    expect((await context("101")).resourceName).toBe("nextcloud");
    expect((await context("north-1")).resourceType).toBe("agent");
    expect((await context("dns")).candidates.map(({ host }) => host)).toEqual(["south-1", "north-1"]);
  });

  test.each(["homelab", "office", "datacentre"])(
    "the %s's alerts are counted as get_attention counts them",
    async (fleet) => {
      const { url } = await startReplay(fleet);
      const { call } = await connect(url, ["--insights"]);
      const { notice: _, ...counts } = (await call("get_fleet_context")).body.alerts;
      expect(counts).toEqual((await call("get_attention")).body.alerts);
    },
  );
});
