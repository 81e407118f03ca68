import { expect, test } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { changeAlert } from "../../src/fleet/alert-change.ts";
import { attention } from "../../src/fleet/attention.ts";
import { search } from "../../src/fleet/search.ts";
import { names, startFleet } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

const about = ({ items }, name) => items.filter(({ resource }) => resource.name === name);
const gaps = ({ unchecked = [] }) => unchecked.map(({ what }) => what).join();

test("one cause is one item, and what raises no alert is there too", async () => {
  const { ask, world } = await startFleet();
  const answer = await ask(attention);
  expect(about(answer, "iso")).toEqual([]);
  expect(about(answer, "media")).toMatchObject([
    {
      severity: "critical",
      count: 6,
      message: expect.stringContaining("DEGRADED, with sdc FAULTED"),
      resource: { host: "Garage Server" },
    },
  ]);
  expect(names(answer.items.filter(({ state }) => state === "no_alert")).sort()).toEqual([
    "Example NVMe 1TB",
    "backup-box",
    "blog",
    "blog-7d9f-x2k",
    "firewall",
    "k3s-b",
    "old-nuc",
    "zigbee",
  ]);
  expect(about(answer, "old-nuc")[0].message).toMatch(
    /unreachable.*readings of unbound are old.*\[address\].*no route/,
  );
  expect(about(answer, "shelf").map(({ state }) => state)).toEqual(["open", "acknowledged"]);
  expect([about(answer, "mosquitto"), answer.coverage, answer.unchecked]).toEqual([[], "partial", undefined]);
  expect([answer.total, answer.alerts]).toEqual([answer.items.length, { total: 13, critical: 6, warning: 7 }]);
  const severities = answer.items.map(({ severity }) => severity);
  expect(severities).toEqual(severities.toSorted());

  world.find("nextcloud").alert.state = "suppressed";
  world.operatorStates.set(world.find("zigbee").id, { monitoringMode: "muted" });
  const later = await ask(attention);
  expect(["nextcloud", "zigbee"].map((name) => about(later, name)[0].state)).toEqual(["suppressed", "muted"]);
});

test("a provider's incident and the state that it is about are one item", async () => {
  const { ask, world } = await startFleet();
  const row = {
    ceph: { healthStatus: "HEALTH_WARN", numOsds: 6, numOsdsUp: 5 },
    incidents: [{ summary: "1 PG degraded" }],
  };
  const alert = { severity: "warning", kind: "resource-incident", message: "1 PG degraded" };
  world.resources.push(
    demoResource("reef", "ceph", "ceph", { row, alert }),
    demoResource("atoll", "ceph", "ceph", { row }),
  );
  expect((await ask(attention, "reef")).items).toMatchObject([{ message: "1 PG degraded", state: "open" }]);
  expect((await ask(attention, "atoll")).items).toMatchObject([{ message: expect.stringContaining("5 of 6 OSDs") }]);
});

test("a resource includes its parts and what runs on it", async () => {
  const { ask } = await startFleet();
  expect(names((await ask(attention, "pve2")).items)).toEqual(["media", "Example NVMe 1TB", "firewall"]);
  expect(names((await ask(attention, "k3s-b")).items)).toEqual(["k3s-b", "blog-7d9f-x2k"]);
  expect((await ask(attention, "iso")).items).toMatchObject([{ count: 6 }]);
  expect((await ask(attention, "scratch")).items).toMatchObject([{ severity: "info", message: "Not running" }]);
  expect(await ask(attention, "pihole")).toMatchObject({ total: 0, coverage: "current" });
});

test("a guest of a host that Pulse cannot reach gets no all-clear, and nor does a PBS", async () => {
  const { ask, world } = await startFleet();
  const guest = world.resources.find(({ name, parent }) => name === "unbound" && parent.silentFor);
  const answer = await ask(attention, guest.id);
  expect([gaps(answer), answer.resource.staleFor, answer.coverage]).toEqual(["old-nuc", "3h", "partial"]);
  world.find("backup-box").silentFor = 20;
  expect(about(await ask(attention), "backup-box").map(({ kind }) => kind)).toContain("source");
});

test("Patrol's findings come with a token that cannot list them", async () => {
  const { ask, pulse } = await startFleet({ scopes: ["monitoring:read"] });
  const answer = await ask(attention);
  expect(answer.items.flatMap(({ findingId }) => findingId ?? []).sort()).toEqual([
    "finding-1",
    "finding-2",
    "finding-3",
  ]);
  expect([answer.unchecked, pulse.sent(/patrol\/findings/)]).toEqual([undefined, []]);
});

test.each([
  [/attention/, "alerts", "zigbee"],
  [/replication/, "replication", "media"],
  [/inventory-sources/, "collect", "old-nuc"],
  [/scheduler/, "polls", "old-nuc"],
  [/findings|fleet-context/, "findings", "media"],
  [/resources\?/, "resources", "jellyfin"],
])("when %s fails or is missing, that is said and the rest still comes", async (route, what, stillThere) => {
  const { ask, fail, pulse } = await startFleet();
  const breakages = [
    () => fail(route),
    () => fail(route, 404),
    () => pulse.on(route, (response) => json(response, { ok: true })),
  ];
  for (const breakIt of breakages) {
    breakIt();
    const answer = await ask(attention);
    expect([gaps(answer), answer.coverage]).toEqual([expect.stringContaining(what), "partial"]);
    expect(names(answer.items)).toContain(stillThere);
  }
});

test("when nothing can be read, there is no answer", async () => {
  const { ask, fail } = await startFleet();
  fail(/api/, 401);
  await expect(ask(attention)).rejects.toMatchObject({ info: { status: 401 } });
});

test("details are withheld where a failed or cut inventory leaves it open whether a resource is local-only", async () => {
  const { ask, fail, world, pulse } = await startFleet();
  world.find("tax-office").alert.message = "private";
  world.resources.unshift(...Array.from({ length: 100 }, (_, index) => demoResource(`r${index}`, "vm", "qemu")));
  for (const route of [/nothing/, /resources\?.*page=2/, /resources\?/]) {
    const undo = fail(route);
    const answer = await ask(attention);
    expect(about(answer, "tax-office")).toMatchObject([
      { severity: "critical", notice: expect.stringContaining("local-only") },
    ]);
    expect(JSON.stringify(answer)).not.toMatch(/private|clients|lab:/);
    undo();
  }

  const alert = (name) => ({
    id: name,
    severity: "critical",
    subjectResourceId: `odd:${name}`,
    subjectResourceName: name,
    title: `${name} broke`,
  });
  pulse.on(/attention/, (response) => json(response, { data: ["gone", "tax-office (/srv)", "wiki"].map(alert) }));
  const messages = async (only) =>
    (await ask(attention, only)).items.map(({ message }) => message).filter((text) => /broke/.test(text));
  expect([await messages(), await messages("wiki")]).toEqual([["gone broke", "wiki broke"], ["wiki broke"]]);
  // It could be either namesake's.
  world.resources.push(demoResource("twin", "agent", "x"), demoResource("twin", "vm", "x", { localOnly: true }));
  pulse.on(/attention/, (response) => json(response, { data: [alert("twin")] }));
  expect(await messages()).toEqual([]);
});

test("a list with a row that cannot be read counts as cut", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/resources\?/, (response) =>
    json(response, { data: [{ name: "no id" }, { id: "vm-1", metrics: "odd", tags: 7 }] }),
  );
  expect((await ask(attention)).unchecked).toMatchObject([
    { what: "resources", why: expect.stringContaining("1 of 2") },
  ]);
});

test("a disabled replication job is no fault, and a source that is read only in part is a warning", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/replication/, (response) =>
    json(response, { data: [{ guestName: "paused", enabled: false, failCount: 3 }] }),
  );
  const sources = [{ type: "vmware", name: "vcenter", state: "active", completeness: { state: "degraded" } }];
  pulse.on(/inventory-sources/, (response) => json(response, { sources }));
  const answer = await ask(attention);
  expect([about(answer, "paused"), about(answer, "vcenter")]).toMatchObject([
    [],
    [{ severity: "warning", kind: "source" }],
  ]);
});

test("what went down with its host is one item with it, and gets no all-clear of its own", async () => {
  const { ask, world } = await startFleet();
  const silent = { sourceStatus: { docker: { status: "stale", lastSeen: new Date(Date.now() - 3 * 86_400_000) } } };
  const host = demoResource("barn", "agent", "docker", { status: "offline", row: silent });
  const alert = { severity: "warning", kind: "docker-container-state", message: "Exited" };
  const on = (name, rest) => demoResource(name, "app-container", "docker", { parent: host, ...rest });
  const sick = { severity: "warning", kind: "docker-container-health", message: "Unhealthy" };
  world.resources.push(host, on("a", { alert }), on("b", { alert }), on("c", { alert: sick }), on("calm"));
  const { items } = await ask(attention, "barn");
  expect(items).toMatchObject([
    { resource: { name: "barn" }, severity: "critical", message: "It is offline; down with it: a, b", count: 2 },
    { resource: { name: "c" } },
  ]);
  expect(await ask(attention, "calm")).toMatchObject({
    total: 0,
    coverage: "partial",
    unchecked: [{ why: "Its readings are 3d old. Its host barn is offline." }],
  });

  const [own] = (await ask(attention, "a")).items;
  const sent = [];
  for (const handle of [items[0].alert, own.alert]) {
    const post = async (path) => sent.push(path);
    await ask((survey) => changeAlert(survey, { alert: handle, change: "acknowledge" }, post));
  }
  expect([own.resource.name, sent.length, sent[2]]).toEqual(["a", 3, sent[0]]);

  silent.sourceStatus.docker.lastSeen = new Date(Date.now() + 60_000);
  host.row = { ...silent, lastSeen: silent.sourceStatus.docker.lastSeen };
  expect(names((await ask(attention, "barn")).items)).toEqual(["barn", "a", "b", "c"]);
});

test("faults that Pulse's status hides are items, and an empty Pulse is no all-clear", async () => {
  const { ask, world } = await startFleet();
  const stale = { sourceStatus: { agent: { status: "stale" } } };
  const watch = { reasons: [{ severity: "monitor", summary: "Warm" }] };
  const zfsPool = { name: "p", state: "ONLINE", devices: [{ name: "cache0", state: "FAULTED" }] };
  const faulty = [
    demoResource("secret", "agent", "x", { status: "warning", localOnly: true, row: stale }),
    demoResource("cluster", "k8s-cluster", "x", { status: "offline" }),
    demoResource("dataset", "storage", "x", { status: "offline", row: { storage: {}, proxmox: null } }),
    demoResource("new", "agent", "x", { status: "unknown" }),
    demoResource("disk", "physical_disk", "x", { row: { physicalDisk: { health: "FAILED", risk: watch } } }),
    demoResource("pool", "storage", "x", { row: { storage: { zfsPool } } }),
    demoResource("array", "agent", "x", { row: { agent: { raid: [{ device: "md0", failedDevices: 1 }] } } }),
  ];
  world.resources.push(...faulty);
  expect(names((await ask(attention)).items)).toEqual(expect.arrayContaining(names(faulty)));
  world.resources.length = 0;
  expect((await ask(attention)).unchecked).toMatchObject([{ why: expect.stringContaining("lists none") }]);
});

test("a question about one resource is answered while the resources cannot be read", async () => {
  const { ask, fail } = await startFleet();
  fail(/resources\?/);
  const known = await ask(attention, "jellyfin");
  expect([known.items, gaps(known)]).toMatchObject([
    [{ message: expect.stringContaining("health check") }, { kind: "finding" }],
    "resources",
  ]);
  await expect(ask(search, {})).rejects.toMatchObject({ info: { status: 500 } });
  fail(/api\/resources/);
  const doubtful = await ask(attention, "tax-office");
  expect(doubtful.items).toMatchObject([{ severity: "critical", notice: expect.stringContaining("may be") }]);
  await expect(ask(attention, "made-up")).rejects.toMatchObject({ code: "resource_not_found" });
});

test("a full page with no count may not be the last, and the reason for a gap has no address", async () => {
  const { ask, pulse } = await startFleet();
  const data = Array.from({ length: 100 }, (_, index) => ({ id: `vm-${index}` }));
  pulse.on(/resources\?/, (response) => json(response, { data }));
  const places = String.raw`192.0.2.1 2001:db8::1: ip:2001:db8::2 02:00:5e:10:00:01 nas:/export dir=/srv D:\vm \\nas\vm`;
  pulse.on(/replication/, (response) => response.writeHead(500).end(`${places} at 10:30:00 on /dev/sda`));
  const whys = (await ask(attention)).unchecked.map(({ why }) => why).join();
  expect(whys).toContain("did not say how many");
  expect(whys).toContain(
    "[address] [address] ip:[address] [address] nas:[path] dir=[path] [path] [path] at 10:30:00 on /dev/sda",
  );
});
