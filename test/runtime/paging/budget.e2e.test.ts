import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { start } from "../../support/adapter.ts";
import { json } from "../../support/pulse.ts";

const addGuests = (world, count) =>
  world.resources.unshift(...Array.from({ length: count }, (_, index) => demoResource(`guest-${index}`, "vm", "qemu")));

test("a large fleet comes worst first, in pages that join up, from one request", async () => {
  const { pulse, world, call } = await start();
  addGuests(world, 1400 - world.resources.length);
  const pages = [await call("get_fleet_context")];
  const criticals = pages[0].body.resources.map(({ findings, alerts }) => findings.critical + (alerts?.critical ?? 0));
  expect([pages[0].body.resources[0].resourceName, criticals]).toEqual([
    "jellyfin",
    criticals.toSorted((a, b) => b - a),
  ]);
  expect(pages[0].body).toMatchObject({
    summary: { resources: 1400, findings: { critical: 1, warning: 2 } },
    page: { total: 1400 },
  });
  while (pages.at(-1).body.page.nextCursor)
    pages.push(await call("get_fleet_context", { cursor: pages.at(-1).body.page.nextCursor }));
  for (const { text, body, structuredContent } of pages)
    expect([Buffer.byteLength(text) <= 32000, body]).toEqual([true, structuredContent]);
  expect(pages.flatMap(({ body }) => body.resources.map(({ canonicalId }) => canonicalId)).sort()).toEqual(
    world.resources.map(({ id }) => id).sort(),
  );
  expect(pulse.sent(/fleet-context/)).toHaveLength(1);
  expect((await call("list_nodes", { cursor: pages[0].body.page.nextCursor })).body.error).toBe("cursor_expired");
  expect((await call("get_fleet_context", { cursor: "page 2" })).body.message).toContain("Start again");
});

test("paged findings come by severity, and 0 switches paging off", async () => {
  const prepare = ({ world }) => {
    for (let index = 0; index < 300; index++)
      world.raiseFinding("wiki", index === 299 ? "critical" : "warning", `#${index}`);
  };
  const [paged, whole] = await Promise.all([start([], { prepare }), start(["--max-result-bytes", "0"], { prepare })]);
  const { body } = await paged.call("list_findings");
  expect(body.items.slice(0, 3).map(({ severity }) => severity)).toEqual(["critical", "critical", "warning"]);
  expect(body).toMatchObject({ count: 303, summary: { critical: 2, warning: 301 } });
  expect((await whole.call("list_findings")).body).toHaveLength(303);
});

test("continuing a write's result does not repeat the write, and errors keep to the budget", async () => {
  const { pulse, call } = await start(["--max-result-bytes", "2000"]);
  pulse.on(/discover/, (response) => json(response, { error: "odd", dump: "x".repeat(9000) }, 500));
  const { body, isError } = await call("discover_lan");
  expect([isError, body.error, body.omitted.fields]).toEqual([true, "odd", "dump"]);
  expect((await call("discover_lan", { cursor: body.omitted.cursor })).body.fragment).toMatch(
    /^\{"error":"odd","dump":"xxx/,
  );
  expect(pulse.writes()).toHaveLength(1);
});

test.each([
  [[], "--insights"],
  [["--insights"], "Call get_attention"],
])("with %j, an empty list is no all-clear, in either form", async (flags, pointer) => {
  const { world, call } = await start(flags);
  world.findings = [];
  for (const { content, structuredContent } of [
    await call("get_fleet_context", { hasFindings: true }),
    await call("list_findings"),
  ]) {
    for (const form of [content, structuredContent])
      expect(JSON.stringify(form)).toMatch(new RegExp(`Patrol findings only.*${pointer}`));
  }
});

test.each([1000, 1500])("when four routes fail, a first page of %i bytes has each as unchecked", async (budget) => {
  const { pulse, call } = await start(["--insights", "--max-result-bytes", String(budget)]);
  for (const route of [/attention/, /replication/, /inventory-sources/, /scheduler/])
    pulse.on(route, (response) => json(response, { error: "broken", message: route.source.repeat(40) }, 500));
  const { body, text } = await call("get_attention");
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget);
  expect(body.unchecked.length).toBeGreaterThanOrEqual(4);
  expect(body.coverage).toBe("partial");
});
