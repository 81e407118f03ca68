import { describe, expect, test } from "vitest";
import { start } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";
import { hasRecordings, recordedBody, replay } from "../support/recordings.ts";

const VM = "vm-1ba1a6408dd9bd4c";

/** A Pulse made of the `extra-*` recordings. `ask` checks what holds for every answer. */
async function startRecorded() {
  const { pulse, call } = await start(["--insights"], { scopes: ["monitoring:read"] });
  const lists = ["list", "by-status", "storage"].flatMap((name) => recordedBody(`extra-resources-${name}`).data);
  const resources = [
    ...new Map(
      [...lists, recordedBody("extra-resource-vm"), recordedBody("extra-resource-node")].map((row) => [row.id, row]),
    ).values(),
  ];
  pulse.on(/resources\?/, (response, { line }) => {
    const query = new URLSearchParams(line.split("?")[1]);
    json(response, {
      data: resources.filter(
        ({ name, type }) => name.includes(query.get("q") ?? "") && type === (query.get("type") ?? type),
      ),
    });
  });
  pulse.on(/resources\//, (response, { line }) => {
    const resource = resources.find(({ id }) => line.endsWith(id));
    return resource ? json(response, resource) : replay(response, "extra-resource-not-found");
  });
  const answerWith = (pattern, name) => pulse.on(pattern, (response) => replay(response, name));
  const ask = async (tool, args) => {
    const result = await call(tool, args);
    expect(Buffer.byteLength(result.text)).toBeLessThan(6000);
    expect(result.text).not.toMatch(/\d+\.\d+\.\d+\.\d+|([\da-f]{2}:){5}|mock-|vc-mock|orion-2|\/dev\/vda|ds:\/\//);
    return result.body;
  };
  return { pulse, ask, answerWith };
}

describe.skipIf(!hasRecordings)("the insight tools on recorded routes", () => {
  test("resources by use, and a local-only one with only its identity and severity", async () => {
    const { ask } = await startRecorded();
    expect((await ask("find_resources", { query: "analytics-batch" })).resources).toMatchObject([
      { id: VM, cpuPercent: 25.4, memoryPercent: 46.3 },
    ]);
    const percentages = (await ask("find_resources", { type: "storage", sortBy: "disk" })).resources.map(
      ({ diskPercent }) => diskPercent,
    );
    expect(percentages).toEqual(percentages.toSorted((a, b) => b - a));
    expect(Object.keys((await ask("find_resources", { query: "mail-gateway-us" })).resources[0])).toEqual([
      "id",
      "name",
      "type",
      "status",
      "severity",
      "why",
    ]);
  });

  test("metrics are asked for by metricsTarget, and no data or no licence is said", async () => {
    const { pulse, ask, answerWith } = await startRecorded();
    answerWith(/history/, "extra-metrics-history-vm");
    const { metrics } = await ask("get_metrics", { resourceId: "analytics-batch-01" });
    expect(pulse.sent(/history/)[0].line).toContain("resourceType=vm&resourceId=mock-cluster-1-pve3-119&range=1h");
    const cpu = recordedBody("extra-metrics-history-vm").metrics.cpu;
    expect(Object.keys(metrics)).toHaveLength(7);
    expect(metrics.cpu.peak).toBeCloseTo(Math.max(...cpu.map(({ max }) => max)), 1);
    expect(metrics.cpu.mean).toBeCloseTo(cpu.reduce((sum, { value }) => sum + value, 0) / cpu.length, 1);

    answerWith(/history/, "extra-metrics-history-7d");
    expect((await ask("get_metrics", { resourceId: VM, range: "7d", metrics: ["cpu"] })).metrics.cpu).toMatchObject({
      peak: 33.6,
      series: [25.8, 26, 25.8, 26.3],
    });
    answerWith(/history/, "extra-metrics-history-canonical-id");
    expect(await ask("get_metrics", { resourceId: VM, range: "2h", metrics: ["cpu"] })).toMatchObject({
      noData: ["cpu"],
    });
    answerWith(/history/, "extra-metrics-history-30d");
    expect((await ask("get_metrics", { resourceId: VM, range: "30d" })).range).toBe("7d");
    expect((await ask("get_metrics", { resourceId: "vm-0000000000000000" })).error).toBe("resource_not_found");
  });

  test("two days of storage history with one prune in them are too little for a forecast", async () => {
    const { ask, answerWith } = await startRecorded();
    answerWith(/history/, "extra-metrics-history-storage");
    expect((await ask("forecast_storage")).counts).toEqual({ too_little_history: 44, no_data: 3, local_only: 1 });
  });
});
