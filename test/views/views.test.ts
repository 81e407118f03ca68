import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openPage, openView, showCall } from "../../scripts/lib/browser.mjs";
import { SHOWS_VIEWS } from "../../scripts/lib/views-capability.mjs";
import { connect, run, start } from "../support/adapter.ts";
import { addHostile, keepOnly } from "../support/hostile.ts";
import { json, startPulse } from "../support/pulse.ts";
import { hasRecordings } from "../support/recordings.ts";
import { startReplay } from "../support/replay.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

/** `show` calls a tool and gives its view, which must draw with no error and no request. */
function viewer({ client }) {
  return async (tool, args = {}, options = {}) => {
    const view = await showCall(browser, client, tool, args, options);
    onTestFinished(() => view.page.close());
    expect(view.faults).toEqual([]);
    return { ...view, text: await view.frame.locator("main").innerText() };
  };
}

async function startViews(prepare = (_pulse) => {}) {
  const session = await start(["--insights"], { declares: SHOWS_VIEWS, prepare });
  return { ...session, show: viewer(session.adapter) };
}

const overflows = (frame) => frame.evaluate(() => document.documentElement.scrollWidth > innerWidth);

/** For each tenth of the first chart's plot, whether its main line, which alone is blue, is drawn there. */
const drawnTenths = (frame) =>
  frame.evaluate(() => {
    const [canvas, { offsetLeft, offsetWidth }] = ["canvas", ".u-over"].map((name) => document.querySelector(name));
    return Array.from({ length: 10 }, (_, tenth) => {
      const x = offsetLeft + ((tenth + 0.5) * offsetWidth) / 10;
      const { data } = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height);
      return Number(data.some((red, index) => index % 4 === 0 && data[index + 2] > red + 100));
    }).join("");
  });

test("metrics are drawn beside the host's, with a gap as a gap, and read out under the pointer", async () => {
  const { show, pulse, world } = await startViews();
  const end = Date.now();
  const minutes = Array.from({ length: 61 }, (_, minute) => minute).filter((minute) => minute <= 24 || minute >= 36);
  const cpu = minutes.map((minute) => ({ timestamp: end - minute * 60_000, value: 42 }));
  pulse.on(new RegExp(`history.*${encodeURIComponent(world.find("nextcloud").sourceId)}`), (response) =>
    json(response, { end, metrics: { cpu } }),
  );
  const { frame, text } = await show("get_metrics", { resourceId: "nextcloud" });
  expect(text).toMatch(/nextcloud.*pve1.*CPU flat\s+96%.*No data, which is not zero: Memory/s);
  expect(await drawnTenths(frame)).toBe("1111001111");
  const readout = () => frame.locator(".readout").innerText();
  await frame.locator(".u-over").hover({ position: { x: 20, y: 20 } });
  await expect.poll(readout).toMatch(/nextcloud 42%, pve1 \d/);
  await frame.locator(".u-over").hover();
  await expect.poll(readout).toMatch(/\d: pve1 [\d.]+%$/);
  const [box, plot] = await Promise.all([".readout", ".u-over"].map((name) => frame.locator(name).boundingBox()));
  expect(box.y).toBeGreaterThanOrEqual(plot.y + plot.height);
});

test("a few minutes of history, too short to be a line in a week's chart, are drawn as a dot", async () => {
  const { show, pulse } = await startViews();
  const end = Date.now();
  const cpu = [5, 4, 3].map((minutes) => ({ timestamp: end - minutes * 60_000, value: 42 }));
  pulse.on(/metrics-store\/history/, (response) => json(response, { end, metrics: { cpu } }));
  const { frame } = await show("get_metrics", { resourceId: "nextcloud", range: "7d" });
  const bluePixels = await frame.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, index) => index % 4 === 0 && data[index + 2] > red + 100 && data[index + 3] > 128).length;
  });
  expect(bluePixels).toBeGreaterThan(6);
});

test("stores come worst first, each with its history, and the page follows the host's theme", async () => {
  const { frame, text, tell } = await (await startViews()).show("forecast_storage");
  expect(text).toMatch(/shelf, filesystem 1.95 TiB.*97% used.*backup-store.*Full in 12 days.*local-zfs/s);
  const charts = await frame.locator("canvas").count();
  await frame.getByRole("button").click();
  await expect.poll(() => frame.locator("canvas").count()).toBeGreaterThan(charts);
  expect(await frame.locator("li", { hasText: "mail-gateway" }).innerText()).toMatch(/^mail-gateway\s+○ Withheld\D+$/);

  const background = () => frame.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(255, 255, 255)");
  await tell("setHostContext", { theme: "dark" });
  await expect.poll(background).toBe("rgb(24, 26, 31)");
});

test("problems name their hosts, with their severity in words", async () => {
  const { text } = await (await startViews()).show("get_attention");
  expect(text).toMatch(/◆ critical\s+media on Garage Server.*6 alerts.*▲ warning/s);
  expect(text).toMatch(/tax-office: Pulse marks this resource local-only/);
});

test("nothing, a failed check and a failed call each look like what they are", async () => {
  const { show, pulse, adapter } = await startViews(({ world }) => {
    keepOnly(world, "pve1", "scratch");
    world.find("scratch").backup = { age: 5 };
  });
  expect((await show("get_attention")).text).toContain("✓ Nothing needs attention");
  expect((await show("get_metrics", { resourceId: "scratch" })).text).toContain("does not mean that the load is zero");
  expect((await show("get_metrics", { resourceId: "nobody" })).text).toMatch(/The call failed.*nobody/s);
  pulse.on(/patrol\/attention/, (response) => response.writeHead(403).end("No"));
  // The first adapter would answer from the alerts that it has just read.
  const showAnew = viewer(await connect(pulse.url, ["--insights"], { declares: SHOWS_VIEWS }));
  expect((await showAnew("get_attention")).text).toMatch(
    /not everything could be checked.*Could not be checked\s+alerts/s,
  );

  const { frame, tell } = await openView(browser, adapter.client, "forecast_storage");
  const text = () => frame.locator("main").innerText();
  expect(await text()).toContain("Asking Pulse");
  await tell("sendToolCancelled", {});
  await expect.poll(text).toContain("cancelled");
  await tell("sendToolResult", { content: [], _meta: { "pulse.view": { stores: 5 } } });
  await expect.poll(text).toContain("No chart for this answer");
});

test.each([
  ["get_attention", {}, /\d critical.*jellyfin.*more are not shown/s],
  ["forecast_storage", {}, /backup-store.*Full in 12 days.*drawn from the answer's text/s],
  ["get_metrics", { resourceId: "nextcloud" }, /CPU.*mean.*drawn from the answer's text/s],
])("%s is drawn from its text if the host passes on nothing else", async (name, args, facts) => {
  const { client } = (await startViews()).adapter;
  const { frame, tell, faults } = await openView(browser, client, name);
  const { content } = await client.callTool({ name, arguments: args });
  await tell("sendToolResult", { content });
  await expect.poll(() => frame.locator("main").innerText()).toMatch(facts);
  if (name === "get_metrics") expect(await drawnTenths(frame)).toMatch(/0.*0.*0/);
  expect(faults).toEqual([]);
});

test("a later page, which lacks the notices, is not drawn", async () => {
  const { show, call } = await startViews();
  const { page } = (await call("get_attention")).body;
  expect((await show("get_attention", { cursor: page.nextCursor })).text).toContain("No chart for this answer");
});

test("an error shows its advice and its candidates", async () => {
  const { frame, tell } = await openView(browser, (await startViews()).adapter.client, "get_metrics");
  const candidates = [{ id: "vm-1", name: "web", type: "vm", host: "pve1" }];
  const texts = [JSON.stringify({ error: "ambiguous_resource", message: "2 match.", candidates }), "Try an id."];
  await tell("sendToolResult", { content: texts.map((text) => ({ type: "text", text })) });
  await expect.poll(() => frame.locator("main").innerText()).toMatch(/2 match. Try an id.\s+web vm · on pve1 · vm-1/);
});

test("a view stops waiting after a minute, and still draws a late result", async () => {
  const { client } = (await startViews()).adapter;
  const { page, frame, tell } = await openView(browser, client, "get_attention", { hasOwnClock: true });
  const text = () => frame.locator("main").innerText();
  await page.clock.fastForward(60_000);
  await expect.poll(text).toContain("No answer has come");
  await tell("sendToolResult", await client.callTool({ name: "get_attention" }));
  await expect.poll(text).toContain("jellyfin");
});

test("right-to-left names keep their places in the legend", async () => {
  const { show, world } = await startViews();
  const guest = Object.assign(world.find("nextcloud"), { name: "אורח" });
  world.find("pve1").name = "מארח";
  const { frame } = await show("get_metrics", { resourceId: guest.id });
  const leftOf = async (name) => (await frame.locator(".key", { hasText: name }).boundingBox()).x;
  expect(await leftOf("אורח")).toBeLessThan(await leftOf("מארח"));
});

test("hostile text stays text, and fits 400 px, in each view and in the report", async () => {
  const { show, pulse, world } = await startViews();
  const guest = addHostile(world);
  const frames = [];
  for (const [tool, args] of [["get_attention"], ["forecast_storage"], ["get_metrics", { resourceId: guest.id }]])
    frames.push((await show(tool, args, { width: 400 })).frame);
  const { page, faults } = await openPage(browser, { width: 400 });
  await page.setContent((await run(["report", "--base-url", pulse.url, "--html", "-"])).stdout);
  for (const frame of [...frames, page]) {
    expect(await frame.locator("main").innerText()).toContain("<img src=x onerror=alert(1)>");
    expect(await frame.locator("main").innerText()).not.toContain("\u202e");
    expect([await frame.locator("img, #evil").count(), await overflows(frame)]).toEqual([0, false]);
  }
  expect(faults).toEqual([]);
});

test("the report needs no script, and prints in light colours from a dark screen", async () => {
  const { page } = await openPage(browser, { javaScriptEnabled: false, colorScheme: "dark" });
  await page.setContent((await run(["report", "--base-url", (await startPulse()).url, "--html", "-"])).stdout);
  expect(await page.getByRole("img", { name: "backup-store: Full in 12 days" }).isVisible()).toBe(true);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(24, 26, 31)");
  await page.emulateMedia({ media: "print" });
  expect(await background()).toBe("rgb(255, 255, 255)");
});

describe.skipIf(!hasRecordings)("on a recorded fleet", () => {
  test.each([
    ["homelab", "nextcloud", /sdd FAULTED.*nas, filesystem 100 GiB.*CPU/s],
    ["datacentre", "115", /NotReady.*Apollo-114.*Network out/s],
  ])("%s has all three views", async (fleet, resourceId, facts) => {
    const show = viewer(await connect((await startReplay(fleet)).url, ["--insights"], { declares: SHOWS_VIEWS }));
    let all = "";
    for (const [tool, args] of [["get_attention"], ["forecast_storage"], ["get_metrics", { resourceId }]]) {
      const { text, frame } = await show(tool, args, { width: 400 });
      expect(await overflows(frame)).toBe(false);
      all += text;
    }
    expect(all).toMatch(facts);
    expect(all).not.toMatch(/patients|undefined|NaN|Invalid Date/);
  });
});
