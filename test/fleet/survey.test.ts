import { describe, expect, test } from "vitest";
import { readInventory } from "../../src/fleet/read/inventory.ts";
import { readOverview } from "../../src/fleet/read/overview.ts";
import { startFleet, uncheckedIn } from "../support/fleet.ts";
import { json } from "../support/pulse.ts";

test("a list with a row that cannot be read counts as cut", async () => {
  const { ask, pulse } = await startFleet();
  pulse.on(/resources\?/, (response) =>
    json(response, { data: [{ name: "no id" }, { id: "vm-1", metrics: "odd", tags: 7 }] }),
  );
  expect((await ask("get_attention")).unchecked).toContainEqual({
    what: "resources",
    why: expect.stringContaining("1 of 2"),
  });
});

test("a full page with no count may not be the last, and the reason for a gap has no address", async () => {
  const { ask, pulse } = await startFleet();
  const data = Array.from({ length: 100 }, (_, index) => ({ id: `vm-${index}` }));
  pulse.on(/resources\?/, (response) => json(response, { data }));
  const places = String.raw`192.0.2.1 2001:db8::1: ip:2001:db8::2 02:00:5e:10:00:01 nas:/export dir=/srv D:\vm \\nas\vm`;
  pulse.on(/replication/, (response) => response.writeHead(500).end(`${places} at 10:30:00 on /dev/sda`));
  const whys = (await ask("get_attention")).unchecked.map(({ why }) => why).join();
  expect(whys).toContain("did not say how many");
  expect(whys).toContain(
    "[address] [address] ip:[address] [address] nas:[path] dir=[path] [path] [path] at 10:30:00 on /dev/sda",
  );
});

test("a name that does not exist is not blamed on a failed read of something else", async () => {
  const { ask, fail } = await startFleet();
  fail(/fleet-context/);
  const { message } = await ask("get_attention", { resourceId: "no-such-thing" }).catch((error) => error);
  expect(message).toContain("search with find_resources.");
});

test("a failed read leaves its own source unread, and no other", async () => {
  const { fleet, fail } = await startFleet();
  fail(/fleet-context/);
  const survey = fleet.survey({});
  await Promise.all([readOverview(survey), readInventory(survey)]);
  expect(survey.whyUnread("findings")).toMatchObject({ code: "failed", failure: { info: { status: 500 } } });
  expect(survey.whyUnread("resources")).toBeUndefined();
});

test("a gap that names resources leaves only those unchecked", async () => {
  const survey = (await startFleet()).fleet.survey({});
  survey.note({ source: "history", code: "skipped", resources: [{ id: "a" }], what: "a", why: "No time." });
  expect([{ id: "a" }, { id: "b" }, undefined].map((each) => survey.isUnchecked("history", each))).toEqual([
    true,
    false,
    true,
  ]);
  expect(survey.isUnchecked("backups", { id: "a" })).toBe(false);
});

describe("a standing limit is said only where it bears on the question", () => {
  test.each([
    ["get_attention", {}, /Backups.*Docker.*Growth/],
    ["find_resources", { status: "unwell" }, /Backups.*Docker.*Growth/],
    ["find_resources", { status: "unwell", type: "container" }, /Docker/],
    ["find_resources", { query: "no-such-thing" }, /^$/],
    ["find_resources", { sortBy: "cpu" }, /^$/],
    ["get_backup_status", {}, /^Backups of 1 guest outside Proxmox: Pulse collects none.$/],
    ["forecast_storage", {}, /^$/],
    ["get_history", {}, /^$/],
  ])("%s %j", async (tool, args, limits) => {
    const { notCovered = [] } = await (await startFleet()).ask(tool, args);
    expect(notCovered.join(" ")).toMatch(limits);
  });
});

test("a search with no hits names the source that may hide one, and no read that could not", async () => {
  const { ask, fail } = await startFleet();
  fail(/replication|recovery/);
  expect(uncheckedIn(await ask("find_resources", { query: "no such thing" }))).toBe("old-nuc");
  expect(uncheckedIn(await ask("find_resources", { status: "unwell" }))).toContain("replication");
});
