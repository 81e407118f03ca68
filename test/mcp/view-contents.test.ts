// What the views say, without a browser. test/views has what needs one.
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { demoResource } from "../../src/demo/homelab.ts";
import { forecastData, forecastStorage } from "../../src/tools/insights/forecast-storage.ts";
import { getAttention } from "../../src/tools/insights/get-attention.ts";
import { getMetrics } from "../../src/tools/insights/get-metrics.ts";
import { dataFromText } from "../../src/views/app/result.tsx";
import { AttentionView } from "../../src/views/attention.tsx";
import { problemLines } from "../../src/views/attention-words.ts";
import { ForecastView } from "../../src/views/forecast.tsx";
import { formatOf, MetricsView, titleOf } from "../../src/views/metrics.tsx";
import { linesOf } from "../../src/views/metrics-lines.ts";
import { loneSamples, valueAt, withGaps } from "../../src/views/parts/samples.ts";
import { percent } from "../../src/views/words.ts";
import { startFleet } from "../support/fleet.ts";
import { keepOnly } from "../support/hostile.ts";
import { json } from "../support/pulse.ts";

const htmlOf = (View, data) => renderToString(h(View, { data }));
const textOf = (View, data) =>
  htmlOf(View, data)
    .replace(/<\/?(span|b)\b[^>]*>/g, "")
    .replace(/(\s*<[^>]*>\s*)+/g, "\n");
const forView = async ({ fleet }, work) => (await fleet.answerWithView({}, work)).forView();
const attentionText = async (session) => textOf(AttentionView, await forView(session, getAttention));
const storesOf = async (session) => forecastData(await forView(session, forecastStorage));
const metricsOf = ({ fleet }, asked) => fleet.answer({}, (survey) => getMetrics(survey, asked));
const historyOf = (world, name) => new RegExp(`history.*${encodeURIComponent(world.find(name).sourceId)}(&|$)`);

test("a green top says what was checked, and what is not listed", async () => {
  const session = await startFleet();
  keepOnly(session.world, "pve1", "scratch");
  session.world.find("scratch").backup = { age: 5 };
  expect(await attentionText(session)).toMatch(
    /✓ Nothing needs attention\nChecked: 2 resources.*Not listed: 1 stopped/s,
  );
});

test("what is not covered is shown", async () => {
  expect(await attentionText(await startFleet())).toMatch(/Not covered\n.*off by default in Pulse/s);
});

test("the top is red when no resource could be checked", async () => {
  const session = await startFleet();
  keepOnly(session.world);
  session.fail(/\/api\/resources/);
  expect(await attentionText(session)).toMatch(
    /◆ (Nothing|No resource) could be checked.*Could not be checked\nresources/s,
  );
});

test("every critical stands above every warning", async () => {
  const rows = (await attentionText(await startFleet())).match(/^(◆ critical|▲ warning) \S/gm);
  expect(rows.map(([mark]) => mark).join("")).toMatch(/^◆+▲+$/);
});

test("a row says in plain words why Pulse raises no alert", () => {
  const item = { severity: "warning", state: "silenced", resource: { name: "web" }, message: "It is busy" };
  expect(problemLines({ items: [item] })[0].detail).toBe("your settings keep its alert quiet");
});

test("a row says its resource's name once", async () => {
  expect(await attentionText(await startFleet())).toContain("postgres on docker01: uses more memory every day");
});

test("notices are in a person's words", async () => {
  const session = await startFleet();
  const text = (await attentionText(session)) + textOf(ForecastView, await storesOf(session));
  expect(text).toMatch(/notifications are off.*Guests' disks are left out/s);
  expect(text).not.toMatch(/[a-z]_[a-z]|resourceId|see unchecked|prunesSeen/);
});

test("a nearly full store with no date has its alert's severity, and stands above those with none", async () => {
  expect(textOf(ForecastView, await storesOf(await startFleet()))).toMatch(
    /shelf, filesystem 1.95 TiB\n◆ Low on space, no history.*backup-store\n▲ Full in 12 days.*Full in over a year/s,
  );
});

test("a full local-only store is critical, and gives no figure", async () => {
  const session = await startFleet();
  keepOnly(session.world, "pve1");
  session.world.resources.push(demoResource("secret", "storage", "dir", { usage: { disk: 100 }, localOnly: true }));
  expect(textOf(ForecastView, await storesOf(session))).toMatch(/secret\n◆ Needs attention, withheld\n[^\d\n]+\npve1/);
});

test("no stores is red if they could not be checked", () => {
  const data = forecastData({ asOf: "2026-01-01T00:00:00Z", stores: [], unchecked: [{ what: "stores", why: "No." }] });
  expect(textOf(ForecastView, data)).toContain("◆ No store could be checked");
});

test("a store with minutes of history gets a bar, and no chart", () => {
  const now = Date.parse("2026-01-01T00:00:00Z");
  const history = [now - 5 * MINUTE, now].map((time) => [time, 40]);
  const stores = [{ name: "new", usedPercent: 40, forecast: "too_little_history", history }];
  const html = htmlOf(ForecastView, forecastData({ asOf: new Date(now).toISOString(), stores }));
  expect([html.includes('class="meter"'), html.includes("<svg")]).toEqual([true, false]);
});

test("charts and bars carry their own colours, and no line of a chart is too long to mail", async () => {
  const html = htmlOf(ForecastView, await storesOf(await startFleet()));
  expect(html).toMatch(/height:8px;background:#b91c1c.*stroke="#92500a"/s);
  expect(html).not.toMatch(/<path(?![^>]* stroke="#)/);
  const lines = html.match(/<svg.*?<\/svg>/gs).flatMap((chart) => chart.split("\n"));
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(600);
});

test("a guest that ran for one sample each night is drawn as dots", async () => {
  const session = await startFleet();
  const end = Date.now();
  const cpu = [6, 5, 4, 3, 2, 1].map((days) => ({ timestamp: end - days * DAY, value: 92 }));
  session.pulse.on(historyOf(session.world, "nextcloud"), (response) => json(response, { end, metrics: { cpu } }));
  const data = await metricsOf(session, { resourceId: "nextcloud", range: "7d" });
  const dotsOf = (drawn) => loneSamples(linesOf(drawn, "cpu").at(-1).samples).length;
  expect([dotsOf(data), dotsOf({ ...data, series: {} })]).toEqual([6, 6]);
});

test("the peaks of the buckets are drawn above their means", async () => {
  const session = await startFleet();
  const end = Date.now();
  const cpu = [3, 2, 1].map((minutes) => ({ timestamp: end - minutes * MINUTE, value: 21, max: 99 }));
  session.pulse.on(historyOf(session.world, "nextcloud"), (response) => json(response, { end, metrics: { cpu } }));
  const lines = linesOf(await metricsOf(session, { resourceId: "nextcloud" }), "cpu");
  const peaks = lines.find(({ role }) => role === "peak");
  expect(peaks.samples.map(([, value]) => value)).toEqual([99, 99, 99]);
});

test("there is a value on a line and at a dot, and none inside a gap", () => {
  const hours = [0, 1, 10, 20];
  const samples = withGaps(
    hours.map((hour) => [hour * HOUR, hour]),
    2 * HOUR,
  );
  const values = [0.4, 1.5, 9.5, 10.01, 21].map((hour) => valueAt(samples, hour * HOUR, MINUTE));
  expect(values).toEqual([0, undefined, undefined, 10, undefined]);
});

test.each([
  ["nextcloud", /◆ Its history could not be read/],
  ["pve1", /Could not be checked\nits host's history/],
])("a failed history of %s does not read as no history", async (name, words) => {
  const session = await startFleet();
  session.fail(historyOf(session.world, name));
  const text = textOf(MetricsView, await metricsOf(session, { resourceId: "nextcloud" }));
  expect(text).toMatch(words);
  expect(text).not.toContain("no history");
});

test("a disk's busy time is not titled like fullness", () => {
  expect(["physical_disk", "storage"].map((type) => titleOf("disk", { type }))).toEqual([
    "Time busy",
    "Disk space used",
  ]);
});

test("a rate under a byte a second keeps its digits", () => {
  expect([0, 0.5, 1].map(formatOf({ unit: "bytes/s" }))).toEqual(["0 B/s", "0.5 B/s", "1 B/s"]);
});

test("only what is full is called 100%", () => {
  expect([99.97, 100].map(percent)).toEqual(["99.9%", "100%"]);
});

test("from the text alone, no line is drawn across a gap that it does not show, and its peak is drawn", async () => {
  const session = await startFleet();
  const end = Date.now();
  const minutes = Array.from({ length: 60 }, (_, minute) => 60 - minute).filter((ago) => ago < 28 || ago > 33);
  const cpu = minutes.map((ago) => ({ timestamp: end - ago * MINUTE, value: 20, max: ago === 10 ? 99 : 20 }));
  session.pulse.on(historyOf(session.world, "nextcloud"), (response) => json(response, { end, metrics: { cpu } }));
  const body = await session.ask("get_metrics", { resourceId: "nextcloud" });
  const [peaks, means] = linesOf(dataFromText("metrics", body), "cpu");
  expect(peaks.samples.map(([, value]) => value)).toEqual([99]);
  expect(loneSamples(means.samples)).toHaveLength(body.metrics.cpu.series.length);
});

test("the text has the stores with a severity first, so that its first page draws them", async () => {
  const { stores } = await (await startFleet()).ask("forecast_storage");
  expect(stores.map(({ severity }) => severity?.[0] ?? "-").join("")).toMatch(/^c+w+-+$/);
});
