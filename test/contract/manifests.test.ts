import { describe, expect, test } from "vitest";
import { approvedRestart, start } from "../support/adapter.ts";
import { hasRecordings, sharedJson, sharedText } from "../support/recordings.ts";

const GENERATIONS = ["2026-05", "v6.0.0", "v6.1.0", "v6.2.1", "v6.3.0"];
const manifestOf = (generation) => sharedJson(`manifests/${generation}.json`);
const startOn = (generation, flags = [], options = {}) =>
  start(flags, { ...options, prepare: ({ world }) => Object.assign(world, { manifest: manifestOf(generation) }) });

describe.skipIf(!hasRecordings)("Pulse's manifests", () => {
  test.each(GENERATIONS)(
    "%s lists its tools in order, in a form that every provider takes, and they work",
    async (generation) => {
      const manifest = manifestOf(generation);
      const expected =
        manifest.surfaceToolContracts?.[0].toolNames ??
        manifest.capabilities.map(({ name }) => name).filter((name) => name !== "subscribe_events");
      const { pulse, adapter, call } = await startOn(generation);
      const { tools } = await adapter.client.listTools();
      expect(tools.slice(0, expected.length).map(({ name }) => name)).toEqual(expected);
      expect(JSON.stringify(tools.map(({ inputSchema }) => inputSchema))).not.toMatch(
        /"(oneOf|anyOf|allOf|dependencies|\$ref)"|[[,]""[\],]/,
      );
      await call("snooze_finding", { finding_id: "007", duration_hours: "24" });
      expect(pulse.writes()[0].body).toEqual({ finding_id: "007", duration_hours: 24 });
      expect(
        (await call("update_operator_state", { resourceId: "wiki", intentionallyOffline: "true" })).body
          .intentionallyOffline,
      ).toBe(true);
      expect(adapter.stderr).toBe("");
    },
  );

  test("zod gives back each of Pulse's schemas, but for the rules that providers reject", async () => {
    const { tools } = await (await startOn("v6.3.0")).adapter.client.listTools();
    for (const { name, inputSchema } of manifestOf("v6.3.0").capabilities.filter((each) => each.inputSchema)) {
      const {
        oneOf: _,
        dependencies: __,
        required,
        ...plain
      } = JSON.parse(JSON.stringify(inputSchema).replace(',""]', "]"));
      const listed = tools.find((tool) => tool.name === name).inputSchema;
      expect(listed, name).toMatchObject(plain);
      expect(listed.required?.toSorted(), name).toEqual(required?.toSorted());
    }
  });

  test("tools, prompts and their metadata are those of the Go adapter", async () => {
    const { adapter } = await startOn("v6.3.0");
    const { tools } = await adapter.client.listTools();
    for (const { name, title, annotations, _meta, outputSchema } of sharedJson("reference/tools-list.json").response
      .result.tools) {
      _meta["pulse.capability"].governance.approvalSummary = expect.any(String);
      const tool = tools.find((each) => each.name === name);
      expect([tool.title, tool.annotations, tool._meta]).toEqual([title, annotations, _meta]);
      expect(Object.keys(tool.outputSchema?.properties ?? {})).toEqual(Object.keys(outputSchema?.properties ?? {}));
    }
    expect(await adapter.client.listPrompts()).toEqual(sharedJson("reference/prompts-list.json").response.result);
  });

  test.each([
    [[], ["monitoring:read"], 7, 6100],
    [["--insights", "--toolsets", "daily"], ["*"], 18, 13_000],
  ])(
    "with %j and %j, the names, descriptions and input schemas of %i tools total at most %i bytes",
    async (flags, scopes, count, most) => {
      const { adapter } = await startOn("v6.3.0", flags, { scopes });
      const lean = (await adapter.client.listTools()).tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema,
      }));
      expect(lean).toHaveLength(count);
      expect(Buffer.byteLength(JSON.stringify(lean))).toBeLessThanOrEqual(most);
    },
  );

  test.each([
    ["v6.0.0", false],
    ["v6.1.0", true],
  ])("%s is sent planHash: %s", async (generation, pinned) => {
    const session = await startOn(generation);
    await approvedRestart(session);
    expect("planHash" in session.pulse.writes()[1].body).toBe(pinned);
  });

  test("the recorded stream gives the Go adapter's notifications, and an outcome for each action", async () => {
    const { pulse, adapter, call } = await startOn("v6.3.0");
    pulse.on(/events/, (response) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).write(sharedText("events.sse")),
    );
    const waited = await call("wait_for_events", { kinds: ["approval.pending"] });
    const after = waited.body.cursor.replace(/\d+$/, "0");
    const outcomes = async () =>
      (await call("wait_for_events", { after, kinds: ["action.completed"] })).body.events.map(
        ({ outcome }) => `${outcome.execution} ${outcome.verification}`,
      );
    const [good, refused] = ["succeeded verified", "failed unknown"];
    await expect
      .poll(outcomes)
      .toEqual([
        good,
        good,
        good,
        good,
        "unknown unverified",
        "succeeded failed",
        "succeeded unverified",
        refused,
        refused,
        good,
      ]);
    expect(adapter.notifications).toEqual([]);

    const prepare = (other) =>
      other.on(/events/, (response) =>
        response.writeHead(200, { "content-type": "text/event-stream" }).write(sharedText("events.sse")),
      );
    const pushing = await start(["--emit-notifications"], { prepare });
    await expect.poll(() => pushing.adapter.notifications).toEqual(sharedJson("reference/notifications.json"));
  });
});
