import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/base/time.ts";
import { names } from "../../support/fleet.ts";
import { startGroups } from "../../support/groups.ts";
import { json } from "../../support/pulse.ts";

const fromNow = (length) => new Date(Date.now() + length).toISOString();
const OPENSSL = [{ name: "openssl", availableVersion: "3.0.15-1" }, { name: "libssl3" }, { name: "jq" }];

/** pve1 is up to date, pve2 has 23 packages that Pulse does not name, and nas has three that it does. */
async function startPatchDay(options = {}) {
  const fleet = await startGroups(options);
  const { world, add } = fleet;
  world.resources.splice(0, Infinity, ...["pve1", "pve2", "erp-db", "wiki"].map((name) => world.find(name)));
  const checked = { pendingUpdatesCheckedAt: fromNow(-HOUR) };
  Object.assign(world.find("pve1").row.proxmox, checked, {
    pveVersion: "pve-manager/8.3.2/3e76",
    kernelVersion: "Linux 6.8.12-4-pve #1",
  });
  Object.assign(world.find("pve2").row.proxmox, checked, { pveVersion: "pve-manager/8.30.1/aa", pendingUpdates: 23 });
  const host = (name, packageUpdates, rest) =>
    add(name, "agent", { agent: { packageUpdates, kernelVersion: "6.1.0-28" } }, rest);
  const nas = host("nas", { supported: true, pendingCount: 3, packages: OPENSSL });
  nas.row.identity = { ipAddresses: ["192.0.2.24"] };
  const docker = { image: "192.0.2.9:5000/nginx:1.27", composeProject: "shop", updateStatus: {} };
  add("front", "app-container", { docker }, { parent: nas });
  add("Acme HDD", "physical_disk", { physicalDisk: { serial: "WD-WX12D3456" } }, { parent: nas });
  const find = (args) => fleet.ask("find_resources", args);
  const matched = async (query) =>
    Object.fromEntries((await find({ query })).resources.map((row) => [row.name, row.matched]));
  return { ...fleet, host, find, matched };
}
const gapsIn = ({ unchecked = [] }) => Object.fromEntries(unchecked.map(({ what, why }) => [what, why]));

test("a query finds packages, images, projects and versions, and shows what matched", async () => {
  const { matched } = await startPatchDay();
  for (const [query, expected] of [
    ["OpenSSL", { nas: ["package openssl 3.0.15-1"] }],
    ["openssl fix", { nas: ["package openssl 3.0.15-1"] }],
    ["ssl", { nas: ["package openssl 3.0.15-1", "package libssl3"] }],
    ["jq", { nas: ["package jq"] }],
    ["nginx:1.27", { front: ["image [address]/nginx:1.27"] }],
    ["compose:shop", { front: ["project shop"] }],
    ["8.3", { pve1: ["Proxmox 8.3.2"] }],
    ["proxmox 8", { pve1: ["Proxmox 8.3.2"], pve2: ["Proxmox 8.30.1"] }],
    ["kernel 6.8", { pve1: ["kernel 6.8.12-4-pve"] }],
    ["6.1", { nas: ["kernel 6.1.0-28"] }],
    ["8", {}],
  ])
    expect(await matched(query), query).toEqual(expected);
});

test("addresses and serial numbers are found and shown only with --reveal-addresses", async () => {
  const [closed, open] = [await startPatchDay(), await startPatchDay({ revealAddresses: true })];
  const serial = async ({ ask }) => (await ask("get_resource", { resourceId: "Acme HDD" })).facts.serial;
  for (const query of ["192.0.2.24", "192.0.2.9", "192.0", "wx12d3456"])
    expect(await closed.matched(query), query).toEqual({});
  expect((await closed.find({ query: "192.0.2.24" })).notice).toContain("--reveal-addresses");
  expect(await open.matched("192.0.2.24")).toEqual({ nas: ["address 192.0.2.24"] });
  expect(await open.matched("192.0.2.2")).toEqual({});
  expect(await open.matched("wx12d3456")).toEqual({ "Acme HDD": ["serial WD-WX12D3456"] });
  expect([await serial(closed), await serial(open)]).toEqual([undefined, "WD-WX12D3456"]);
});

test("a local-only resource matches no fact, and is said to be left out whatever it has", async () => {
  const { find, host } = await startPatchDay({ revealAddresses: true });
  host("clinic", { supported: true, pendingCount: 1, packages: [{ name: "openssl" }] }, { localOnly: true });
  for (const query of ["openssl", "6.1", "zlib"]) {
    const answer = await find({ query });
    expect(JSON.stringify(answer), query).not.toContain("clinic");
    expect(gapsIn(answer), query).toHaveProperty("1 local-only resources");
  }
});

test("a search for a package names the hosts whose packages Pulse only counts, even if it finds none", async () => {
  const { find } = await startPatchDay();
  for (const query of ["openssl", "zlib"]) expect(gapsIn(await find({ query })).pve2, query).toContain("does not name");
  expect((await find({ query: "wiki" })).unchecked).toBeUndefined();
});

test("what has no data on updates, or a check that failed or is old, does not read as up to date", async () => {
  const { find, host, add, ask } = await startPatchDay();
  host("broken", { supported: true, error: "package update inspection failed" });
  host("fedora", { supported: false });
  host("asleep", { supported: true, checkedAt: fromNow(-5 * DAY) });
  add("denied", "agent", { proxmox: { pendingUpdatesStatus: "unavailable" } });
  add("private-app", "app-container", { docker: { updateStatus: { error: "authentication required" } } });
  const answer = await find({ has: "updates" });
  expect(names(answer.resources).sort()).toEqual(["nas", "pve2"]);
  expect(gapsIn(answer)).toMatchObject({
    "broken, denied, private-app": expect.stringContaining("failed"),
    fedora: expect.stringContaining("no data"),
    asleep: expect.stringContaining("days old"),
    "2 other resources": expect.stringContaining("lacks its agent"),
  });
  expect((await ask("get_resource", { resourceId: "fedora" })).facts.updates).toContain("no data");
  expect((await find({ has: "updates", query: "pve1" })).unchecked).toBeUndefined();
});

test("network and disk I/O rank by both directions together, and what has stopped has neither", async () => {
  const { find, world } = await startPatchDay();
  const rates = (name, ...values) =>
    ["netIn", "netOut", "diskRead", "diskWrite"].forEach((metric, index) => {
      world.find(name).row.metrics[metric] = { value: values[index] };
    });
  rates("erp-db", 5e8, 5e8, 1e9, 9e9);
  rates("wiki", 1e8, 2e9, 2e9, 2e9);
  rates("pve1", 9e9, 9e9, 9e9, 9e9);
  world.find("pve1").status = "offline";
  expect((await find({ sortBy: "network" })).resources[0]).toMatchObject({
    name: "wiki",
    networkBytesPerSecond: 2.1e9,
  });
  expect((await find({ sortBy: "diskIo" })).resources[0]).toMatchObject({ name: "erp-db", diskIoBytesPerSecond: 1e10 });
});

test("an idle guest's peak is shown, also one that is too recent for the week's history", async () => {
  const { find, pulse } = await startPatchDay();
  pulse.on(/metrics-store/, (response) => {
    const max = response.req.url.includes("range=4h") ? 85 : 9;
    json(response, {
      metrics: { cpu: [1, 2].map((hours) => ({ timestamp: Date.now() - hours * HOUR, value: 3, max })) },
    });
  });
  const [idlest] = (await find({ sortBy: "idle", limit: 1 })).resources;
  expect(idlest).toMatchObject({ meanCpuPercent: expect.any(Number), peakCpuPercent: 85 });
});

test("a node's row names its cluster", async () => {
  const { resources } = await (await startPatchDay()).find({ type: "node, vm", sortBy: "name" });
  expect(resources.map(({ cluster }) => cluster)).toEqual([undefined, undefined, "Production West", "Production West"]);
});

const LATER = () => ({ maintenanceStartAt: fromNow(DAY), maintenanceEndAt: fromNow(DAY + HOUR) });

test("muted finds a window that is booked for later, is weekly or is inherited, but not one that is over", async () => {
  const { find, world, pulse } = await startPatchDay();
  const book = (name, state) => world.operatorStates.set(pulse.idOf(name), state);
  book("pve2", { ...LATER(), maintenanceScope: "resource_and_descendants" });
  book("pve1", LATER());
  book("front", { maintenanceStartAt: fromNow(-DAY), maintenanceEndAt: fromNow(-HOUR) });
  const inThreeDays = new Date(Date.now() + 3 * DAY).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });
  book("nas", {
    maintenanceRecurrence: { timezone: "UTC", weekdays: [inThreeDays.toLowerCase()], startMinute: 0, endMinute: 60 },
  });
  const booked = expect.stringMatching(/^booked from/);
  const { resources } = await find({ has: "muted" });
  expect(Object.fromEntries(resources.map(({ name, maintenance }) => [name, maintenance]))).toEqual({
    pve1: booked,
    pve2: booked,
    "erp-db": booked,
    nas: expect.stringContaining("weekly"),
  });
});

test("in a large fleet, muted asks first about what the timeline names, and says that it did not ask about all", async () => {
  const { find, add, world, pulse } = await startPatchDay();
  for (let index = 0; index < 120; index++) add(`app-${index}`, "app-container");
  world.operatorStates.set(pulse.idOf("app-119"), LATER());
  pulse.on(/timeline\?.*activity/, (response) =>
    json(response, { recentChanges: [{ resourceId: pulse.idOf("app-119") }] }),
  );
  const answer = await find({ has: "muted" });
  expect([names(answer.resources), pulse.sent(/operator-state/).length]).toEqual([["app-119"], 100]);
  expect(gapsIn(answer)["maintenance that is booked for later"]).toContain("100 of 127");
});

test("a package is found as people ask for it, and so is each of a list", async () => {
  const { matched } = await startPatchDay();
  for (const query of ["the openssl fix", "openssl security patch", "openssl updates", "zlib, openssl"])
    expect(await matched(query), query).toEqual({ nas: ["package openssl 3.0.15-1"] });
  expect(await matched("jq or openssl")).toEqual({ nas: ["package openssl 3.0.15-1", "package jq"] });
});

test("whatever may be a package names the hosts that may need it, also where only an image matches", async () => {
  const { find } = await startPatchDay();
  for (const query of ["curl 8.5", "7zip", "the zlib fix", "zlib, curl", "nginx"])
    expect(gapsIn(await find({ query })).pve2, query).toContain("does not name");
  for (const query of ["8.4", "compose:shop", "kernel 6.8"])
    expect((await find({ query })).unchecked, query).toBeUndefined();
});

test("a version that nothing has is not said of a local-only resource", async () => {
  const { find, host } = await startPatchDay();
  host("clinic", {}, { localOnly: true });
  expect(gapsIn(await find({ query: "8.4" }))).toHaveProperty("1 local-only resources");
});

test("a group is found by the filters that one of its members passes", async () => {
  const { find, add, world } = await startPatchDay();
  const docker = { composeProject: "blog", updateStatus: { updateAvailable: true } };
  add("ghost", "app-container", { docker }, { parent: world.find("nas"), status: "offline" });
  add("mysql", "app-container", { docker: { composeProject: "blog" } }, { parent: world.find("nas") });
  for (const filter of [{ has: "updates" }, { status: "offline" }])
    expect(names((await find({ type: "compose-project", ...filter })).groups ?? []), filter).toEqual(["blog"]);
  expect(gapsIn(await find({ type: "compose-project", has: "updates" })).mysql).toContain("no data");
});

test("groups that are left out are counted", async () => {
  const { find, add, world } = await startPatchDay();
  for (let number = 0; number < 11; number++)
    add(`app${number}`, "app-container", { docker: { composeProject: `p${number}` } }, { parent: world.find("nas") });
  expect((await find({ type: "compose-project" })).notice).toContain("10 of 12 groups");
  expect((await find({ type: "compose-project", limit: 12 })).groups).toHaveLength(12);
});

test("a tag is found as a query too, and as a parent it has what runs on its hosts", async () => {
  const { find, world } = await startPatchDay();
  world.find("pve1").row.tags = ["rack1"];
  expect(names((await find({ query: "tag:rack1" })).resources)).toEqual(["pve1"]);
  expect(names((await find({ parent: "tag:rack1", type: "guest" })).resources)).toEqual(["wiki"]);
});

test("a mistyped tag does not read as a tag with nothing to update", async () => {
  const { find, world } = await startPatchDay();
  world.find("pve2").row.tags = ["prod"];
  expect((await find({ tag: "prodd", has: "updates" })).notice).toContain('The nearest tag is "prod"');
});

test("a container whose image was last checked days ago does not read as up to date", async () => {
  const { find, world } = await startPatchDay();
  world.find("front").row.docker.updateStatus = { lastChecked: fromNow(-5 * DAY) };
  expect(gapsIn(await find({ has: "updates" })).front).toContain("days old");
});
