import { expect, test } from "vitest";
import { SHOWS_VIEWS } from "../../scripts/lib/views-capability.mjs";
import { connect, start } from "../support/adapter.ts";

const CALLS = [["get_attention"], ["get_metrics", { resourceId: "nextcloud" }], ["forecast_storage"]];
const timeless = (text) => text.replace(/\d{4}-\d\d-\d\dT[\d:]+Z|pg_\w+/g, "");

test("views and their series go only to a client that declares them, and cost others nothing", async () => {
  const { pulse, world, adapter: plain } = await start(["--insights"]);
  const showing = await connect(pulse.url, ["--insights"], { declares: SHOWS_VIEWS });
  const { tools } = await showing.client.listTools();
  const uris = tools.flatMap(({ _meta }) => _meta?.ui?.resourceUri ?? []);
  const listed = async ({ client }) =>
    (await client.listResources()).resources.map(({ uri }) => uri).filter((uri) => uri.startsWith("ui:"));
  expect(uris).toEqual(["attention", "metrics", "forecast"].map((view) => `ui://pulse/${view}.html`));
  expect([await listed(showing), await listed(plain)]).toEqual([uris, []]);
  expect(JSON.stringify(await plain.client.listTools())).not.toContain("ui:");
  await expect(plain.client.readResource({ uri: uris[0] })).rejects.toThrow("pulse://resource/");
  await expect(showing.client.readResource({ uri: "ui://pulse/other.html" })).rejects.toThrow();
  expect((await showing.client.readResource({ uri: uris[1] })).contents).toMatchObject([
    { uri: uris[1], mimeType: "text/html;profile=mcp-app", text: expect.stringContaining('data-view="metrics"') },
  ]);

  const forecast = tools.find(({ name }) => name === "forecast_storage");
  expect(forecast.description.length + JSON.stringify(forecast.inputSchema).length).toBeLessThanOrEqual(500);

  const [data, extraRequests] = [[], []];
  for (const [name, args] of CALLS) {
    const results = [];
    for (const { call } of [plain, showing]) {
      pulse.requests.length = 0;
      results.push({ ...(await call(name, args)), cost: pulse.requests.length });
    }
    const [without, withView] = results;
    expect([without._meta?.["pulse.view"], timeless(without.text)]).toEqual([undefined, timeless(withView.text)]);
    data.push(withView._meta["pulse.view"]);
    extraRequests.push(withView.cost - without.cost);
  }
  const [attention, metrics, stores] = data;
  expect(extraRequests).toEqual([0, 0, 0]);
  expect([attention.items.length, metrics.series.cpu.length, metrics.hostSeries.cpu.length]).toEqual([
    attention.total,
    120,
    120,
  ]);
  expect(stores.stores.find(({ name }) => name === "backup-store").history).toHaveLength(83);

  // A local-only host's load is withheld beside its guest's too.
  Object.assign(world.find("pve1"), { localOnly: true, usage: { cpu: 77.7 } });
  const fresh = await connect(pulse.url, ["--insights"], { declares: SHOWS_VIEWS });
  for (const resourceId of ["nextcloud", "pve1"])
    data.push((await fresh.call("get_metrics", { resourceId }))._meta["pulse.view"]);
  expect([data[3].hostSeries?.cpu ?? [], data[4].series]).toEqual([[], {}]);
  expect(JSON.stringify(data)).not.toMatch(/clients|films|192\.0\.2|lab:/);
});
