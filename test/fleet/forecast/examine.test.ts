import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { itemsOf, names, startFleet, uncheckedIn } from "../../support/fleet.ts";
import { json } from "../../support/pulse.ts";

const GIB = 2 ** 30;
const historyOf = ({ sourceId }) => new RegExp(`history.*${encodeURIComponent(sourceId)}`);
const filesystem = (mountpoint, usage, size, device = undefined) => {
  return { mountpoint, device, usage, used: (usage * size * GIB) / 100, total: size * GIB };
};
const store = (name, disk, rest = {}) => demoResource(name, "storage", "dir", { usage: { disk }, ...rest });
const gaining = (points) => ({ gainedIn: (days) => points * Math.min(days, 5) });
const wiki = (rest = {}) => demoResource("wiki", "vm", "qemu", { usage: { memory: 93 }, ...gaining(11), ...rest });

/** A Pulse that monitors only these. */
async function fleetOf(...resources) {
  const session = await startFleet();
  session.world.resources.splice(0, Infinity, ...resources);
  session.world.findings.length = 0;
  return session;
}

test("a guest's leak is told alike by get_attention, find_resources and get_resource", async () => {
  const { call } = await fleetOf(wiki());
  const message = "Its memory is 93% used and grows 11 points a day: full in about 15 hours";
  expect((await call("get_attention")).items).toMatchObject([{ severity: "critical", kind: "capacity", message }]);
  expect((await call("find_resources")).resources).toMatchObject([{ severity: "critical", why: message }]);
  expect(JSON.stringify((await call("get_resource", { resourceId: "wiki" })).problems)).toContain(message);
});

test("a leak with days to go is a warning, and one with weeks to go is nothing", async () => {
  const slow = demoResource("slow", "vm", "qemu", { usage: { memory: 50 }, ...gaining(3) });
  const { call } = await fleetOf(wiki({ usage: { memory: 60 } }), slow);
  expect((await call("get_attention")).items).toMatchObject([{ severity: "warning", resource: { name: "wiki" } }]);
});

test("a guest's disk that fills is in the fleet's forecast too", async () => {
  const guest = (name, rest) => demoResource(name, "vm", "qemu", { usage: { disk: 85 }, ...rest });
  const { call } = await fleetOf(guest("db", { gainedIn: (days) => 5 * days }), guest("calm", gaining(0)));
  expect((await call("get_attention")).items).toMatchObject([
    { severity: "critical", message: "Its disk is 85% used and grows 5 points a day: full in about 3 days" },
  ]);
  expect((await call("forecast_storage")).stores).toMatchObject([{ name: "db", severity: "critical" }]);
});

test("what is full is a problem without any history, unless it has stopped", async () => {
  const row = { agent: { disks: [filesystem("/", 100, 50), filesystem("/srv", 100, 900)] } };
  const { call, fail } = await fleetOf(
    store("brim", 100),
    demoResource("nas", "agent", "linux", { row }),
    wiki({ usage: { memory: 100 } }),
    demoResource("off", "vm", "qemu", { status: "offline", usage: { disk: 100 } }),
  );
  fail(/metrics-store/);
  const { items } = await call("get_attention");
  expect(items.map(({ severity, message }) => `${severity}: ${message.split(";")[0]}`).sort()).toEqual([
    "critical: It is full",
    "critical: Its 900 GiB filesystem is full",
    "critical: Its root filesystem is full",
    "warning: Its memory is full",
  ]);
});

test("a history that fails is unchecked", async () => {
  const { call, fail } = await fleetOf(wiki());
  fail(/metrics-store/);
  const answer = await call("get_attention");
  expect([answer.coverage, uncheckedIn(answer)]).toEqual(["partial", expect.stringContaining("the history of wiki")]);
});

test("too little history is a standing limit, and no gap in coverage", async () => {
  const { call } = await fleetOf(wiki({ historyHours: 20 }));
  const { total, coverage, notCovered } = await call("get_attention");
  expect([total, coverage, notCovered.join()]).toEqual([0, "current", expect.stringContaining("too little history")]);
});

const flatStores = () => Array.from({ length: 40 }, (_, index) => store(`flat-${index}`, 70 + index / 4, gaining(0)));
const calm = { usage: { memory: 50 }, ...gaining(0) };

const fillingStores = (count) => Array.from({ length: count }, (_, index) => store(`fast-${index}`, 60, gaining(10)));

test("the charts clear what is flat, and only what may run out has its own history read", async () => {
  const guests = Array.from({ length: 40 }, (_, index) =>
    wiki({ name: `calm-${index}`, id: `vm-${index}`, sourceId: `calm:${index}`, ...calm }),
  );
  const { call, pulse } = await fleetOf(
    ...flatStores(),
    ...guests,
    store("fast", 55, gaining(10)),
    wiki({ usage: { memory: 60 } }),
  );
  const { items, coverage } = await call("get_attention");
  expect([names(items.filter(({ kind }) => kind === "capacity")), coverage]).toEqual([["fast", "wiki"], "current"]);
  expect([pulse.sent(/charts/).length, pulse.sent(/metrics-store.*range=7d/).length]).toEqual([2, 2]);
});

test("40 stores that fill are all found, whatever was asked before", async () => {
  const { call } = await fleetOf(...flatStores(), ...fillingStores(40));
  const fresh = await call("get_attention");
  await call("forecast_storage");
  const later = await call("get_attention");
  expect([fresh.byCheck, later.byCheck]).toEqual([{ "space.low": 40 }, { "space.low": 40 }]);
});

test.each([
  ["lacks the charts", (response) => response.writeHead(404).end("404 page not found")],
  ["refuses them", (response) => json(response, { error: "missing_scope" }, 403)],
  ["is slow over them", () => {}],
  ["leaves a store out of them", (response) => json(response, { pools: {} })],
])("a Pulse that %s gets the same verdict, from each store's own history", async (_, answer) => {
  const { call, pulse } = await fleetOf(...flatStores(), store("fast", 55, gaining(10)));
  pulse.on(/charts/, answer);
  const { items, coverage } = await call("get_attention");
  expect([names(items), coverage]).toEqual([["fast"], "current"]);
});

test("once Pulse limits the rate of histories, the rest are not asked for, and are unchecked", async () => {
  const { call, pulse } = await fleetOf(...fillingStores(40));
  pulse.on(/metrics-store/, (response) => json(response, "Too many", 429, { "retry-after": "30" }));
  const answer = await call("get_attention");
  expect([answer.coverage, uncheckedIn(answer)]).toEqual(["partial", expect.stringContaining("the growth of fast-")]);
  expect(pulse.sent(/metrics-store/).length).toBeLessThan(10);
});

const alert = (kind, part = undefined) => ({ severity: "warning", kind, message: "Past its threshold", part });
const disks = [filesystem("/", 100, 32, "/dev/sda1")];

test.each([
  ["a store", store("it", 90, { ...gaining(5), alert: alert("usage") })],
  ["memory", wiki({ name: "it", alert: alert("memory") })],
  [
    "a host's filesystem",
    demoResource("it", "agent", "linux", {
      filesystems: { "/": 20, "/srv/My Films": 100 },
      alert: alert("disk", ["/disk:srv-my-films", " (/srv/My Films)"]),
    }),
  ],
  [
    "a host's root filesystem",
    demoResource("it", "agent", "linux", {
      filesystems: { "/": 100, "/srv": 20 },
      alert: alert("disk", ["/disk:unknown", " (/)"]),
    }),
  ],
  [
    "a guest's only filesystem, which has two alerts",
    demoResource("it", "vm", "qemu", {
      usage: { disk: 100 },
      row: { proxmox: { disks } },
      alert: alert("disk"),
      moreAlerts: [alert("disk", ["-disk-dev-sda1", ""])],
    }),
  ],
])("a usage alert and the forecast are one item that says both: %s", async (_name, resource) => {
  const { call } = await fleetOf(resource);
  expect(itemsOf(await call("get_attention"), "it")).toMatchObject([
    { severity: "critical", alert: expect.any(String), message: expect.stringMatching(/full.*; Past its threshold/) },
  ]);
});

test("an alert on another filesystem stays an item of its own", async () => {
  const filesystems = { "/": 100, "/srv": 91 };
  const nas = demoResource("nas", "agent", "linux", { filesystems, alert: alert("disk", ["/disk:srv", " (/srv)"]) });
  const { call } = await fleetOf(nas);
  expect((await call("get_attention")).total).toBe(2);
});

test("a PBS datastore and the store that points to it are one item", async () => {
  const ofType = (type) => ({ ...gaining(5), row: { storage: { type } } });
  const { call } = await fleetOf(
    store("main", 90, ofType("pbs-datastore")),
    store("pbs-main", 90, ofType("pbs")),
    store("other", 90, ofType("dir")),
  );
  expect((await call("get_attention")).total).toBe(2);
});

test("a VM's history is of the sum of its filesystems, which are named without their paths", async () => {
  const several = [filesystem("/", 50, 16), filesystem("/var", 60, 8), filesystem("/home", 40, 8)];
  const vm = demoResource("db", "vm", "qemu", { usage: { disk: 50 }, growth: 1, row: { proxmox: { disks: several } } });
  const { call } = await fleetOf(vm);
  const { stores } = await call("forecast_storage", { resourceId: "db" });
  expect(stores.map(({ filesystem, usedPercent, forecast }) => [filesystem, usedPercent, forecast])).toEqual([
    ["all", 50, "filling"],
    ["8 GiB #2", 60, "no_data"],
    ["/", 50, "no_data"],
    ["8 GiB #1", 40, "no_data"],
  ]);
  expect((await call("get_metrics", { resourceId: "db" })).notice).toContain("the sum of its filesystems");
});

test("a container's writable layer fills nothing", async () => {
  const { call } = await fleetOf(demoResource("app", "app-container", "docker", { usage: { disk: 95 }, growth: 5 }));
  const [row] = (await call("forecast_storage", { resourceId: "app" })).stores;
  expect([row.forecast, row.usedPercent, row.severity]).toEqual(["no_data", undefined, undefined]);
  expect((await call("find_resources")).resources[0].diskPercent).toBeUndefined();
  expect((await call("get_resource", { resourceId: "app" })).facts.diskUse).toBeUndefined();
  expect((await call("get_metrics", { resourceId: "app" })).notice).toContain("fills nothing");
});

test("a ZFS dataset that does not grow is full when its siblings have taken the free space", async () => {
  const dataset = store("tank/docs", 20, { row: { storage: { type: "zfs-dataset" } } });
  const { call, pulse } = await fleetOf(dataset);
  const end = Date.now();
  const points = (fromFree) =>
    Array.from({ length: 85 }, (_, index) => ({
      timestamp: end - index * 7_200_000,
      value: fromFree((1600 + (400 * index) / 12) * GIB),
    }));
  const metrics = {
    avail: points((free) => free),
    total: points((free) => free + 400 * GIB),
    usage: points((free) => (100 * 400 * GIB) / (free + 400 * GIB)),
  };
  pulse.on(historyOf(dataset), (response) => json(response, { end, metrics }));
  expect((await call("forecast_storage")).stores).toMatchObject([{ daysUntilFull: 4, severity: "critical" }]);
});

test.each([
  ["above", 60, 25, undefined],
  ["above, with no room for as much again", 90, 40, "warning"],
  ["below", 20, 90, undefined],
])("a present level far %s its history gets no date", async (_name, present, past, severity) => {
  const odd = store("odd", past, gaining(2));
  const { ask } = await fleetOf(odd);
  await ask("forecast_storage");
  odd.usage.disk = present;
  const [row] = (await ask("forecast_storage")).stores;
  expect([row.pattern, row.daysUntilFull, row.severity]).toEqual(["unlike_history", undefined, severity]);
});

/** Disks that are 85% used, of which the last fills first. */
const fillingDisks = (count) =>
  Array.from({ length: count }, (_, index) =>
    demoResource(`vm${index}`, "vm", "qemu", { usage: { disk: 85 }, gainedIn: (days) => (2.5 + index / 4) * days }),
  );

test("disks that fill keep a row each, the soonest first", async () => {
  const { items } = await (await fleetOf(...fillingDisks(4))).call("get_attention");
  expect(items.map(({ resource }) => resource.name)).toEqual(["vm3", "vm2", "vm1", "vm0"]);
});

test("over ten disks that fill are one item, which has the dates of the soonest", async () => {
  const { items } = await (await fleetOf(...fillingDisks(11))).call("get_attention");
  expect(items).toMatchObject([
    { members: 11, message: expect.stringMatching(/^vm10: .* in about 3 days; likewise: vm9 in about 3 days, vm8 /) },
  ]);
});
