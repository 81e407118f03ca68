import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";

const NODE = { type: "pve", name: "new", host: "https://192.0.2.9:8006" };

test("arguments with one meaning are sent as meant", async () => {
  const { pulse, call } = await start();
  const sentFor = async (name, args) => {
    pulse.requests.length = 0;
    await call(name, args);
    return pulse.writes()[0] ?? pulse.requests[0];
  };
  expect((await sentFor("snooze_finding", { finding_id: "007", duration_hours: "24" })).body).toEqual({
    finding_id: "007",
    duration_hours: 24,
  });
  expect(
    (await sentFor("dismiss_finding", { body: '{"finding_id":7,"reason":"Not_An_Issue"}', note: null })).body,
  ).toEqual({ finding_id: "7", reason: "not_an_issue" });
  const plan = {
    requestId: "1",
    resourceId: "vm-0000000000000000",
    capabilityName: "b",
    reason: "c",
    requestedBy: "d",
  };
  expect((await sentFor("plan_action", { ...plan, params: '{"force":"1"}' })).body).toEqual({
    ...plan,
    params: { force: "1" },
  });
  expect((await sentFor("get_fleet_context", { hasFindings: "True", severity: "", cursor: null })).line).toBe(
    "GET /api/agent/fleet-context?hasFindings=true",
  );
  expect((await sentFor("get_resource_context", { resourceId: "a/b c:%(é)?#" })).line).toBe(
    "GET /api/agent/resource-context/a%2Fb%20c%3A%25%28%C3%A9%29%3F%23",
  );
  expect(await sentFor("test_node_connection", { nodeId: "pve-0" })).toMatchObject({
    line: "POST /api/config/nodes/pve-0/test",
    body: {},
    headers: { "x-pulse-agent-surface": "pulse_mcp" },
  });
});

test("other arguments are refused by name, and nothing is sent", async () => {
  const { pulse, call } = await start();
  const before = pulse.requests.length;
  const cases = [
    ["snooze_finding", { finding_id: "f", duration_hours: "1.5" }, "duration_hours takes an integer from 1 to 168"],
    ["snooze_finding", { findingId: "f", duration_hours: 1 }, "Did you mean finding_id?"],
    ["get_resource_context", { resource_id: "x" }, "resourceId is required (not resource_id)"],
    ["get_fleet_context", { severity: "critcal" }, 'Did you mean "critical"?'],
    ["add_node", { ...NODE, password: "hunter22" }, "exactly one of (user and password) or (tokenName and tokenValue)"],
    ["add_node", { ...NODE, user: "a", password: ["hunter22"] }, "password takes a string"],
    [
      "set_operator_state",
      {
        resourceId: "wiki",
        intentionallyOffline: false,
        neverAutoRemediate: false,
        maintenanceEndAt: "2030-01-01T00:00:00Z",
      },
      "maintenanceEndAt needs maintenanceStartAt",
    ],
    ["update_operator_state", { resourceId: "wiki", maintenanceEndAt: "2030-01-01 00:00" }, "a time with a zone"],
    ["acknowledge_finding", { finding_id: "a", body: { finding_id: "b" } }, "given twice"],
    ...["..", ".", "", " ", "a..b", "a/./b", "\ud800"].map((resourceId) => [
      "clear_operator_state",
      { resourceId },
      "resourceId takes an id",
    ]),
    ["update_node", { nodeId: ".." }, "nodeId takes an id"],
  ];
  for (const [name, args, message] of cases) {
    const result = await call(name, args);
    expect(result).toMatchObject({
      isError: true,
      body: { error: "invalid_arguments", message: expect.stringContaining(message) },
    });
    expect(result.text).not.toContain("hunter22");
  }
  expect(pulse.requests).toHaveLength(before);
});

test("a capability from the future works, whatever its schema", async () => {
  const inputSchema = {
    $defs: {
      size: { type: "integer", exclusiveMinimum: 0 },
      tree: { type: "object", properties: { child: { $ref: "#/$defs/tree" } } },
    },
    type: "object",
    properties: {
      mode: { enum: ["grow", "shrink", ""] },
      size: { $ref: "#/$defs/size" },
      force: { type: ["boolean", "null"] },
      tree: { $ref: "#/$defs/tree" },
      label: { type: "string", pattern: "(?i)^[a-z]+$" },
    },
    not: { required: ["tree", "label"] },
    ...JSON.parse(
      '{"if":{"properties":{"mode":{"const":"shrink"}},"required":["mode"]},"then":{"required":["force"]}}',
    ),
    dependentRequired: { mode: ["size"] },
    unevaluatedProperties: false,
  };
  const prepare = (pulse) => {
    pulse.addCapability({
      name: "resize",
      method: "PATCH",
      path: "/api/disks/{diskId}",
      inputSchema,
      outputSchema: { $ref: "#/nowhere" },
    });
    pulse.on(/disks/, (response) => json(response, { done: true }));
  };
  const { pulse, adapter, call } = await start([], { prepare });
  const tool = (await adapter.client.listTools()).tools.find(({ name }) => name === "resize");
  expect(Object.keys(tool.inputSchema).sort()).toEqual(["properties", "required", "type"]);
  expect(tool.inputSchema.properties.mode.enum).toEqual(["grow", "shrink"]);
  expect(tool.description).toContain('With mode="shrink", give force.');

  for (const args of [{ size: 0 }, { mode: "grow" }, { tree: { child: { child: 1 } } }]) {
    expect((await call("resize", { diskId: "d", ...args })).body.error).toBe("invalid_arguments");
  }
  expect(
    (await call("resize", { diskId: "d", mode: "", size: "5", force: "true", label: "Ab" })).structuredContent,
  ).toEqual({ done: true });
  expect(pulse.writes()).toMatchObject([
    { line: "PATCH /api/disks/d", body: { mode: "", size: 5, force: true, label: "Ab" } },
  ]);
});

test("a read answers in spite of unknown arguments, and names them; a near miss or a write does not", async () => {
  const { pulse, call } = await start();
  const fleet = await call("get_fleet_context", { hasFindings: true, verbose: 1 });
  for (const form of [fleet.body, fleet.structuredContent])
    expect(form).toMatchObject({ ignoredArguments: ["verbose"], resources: { length: 3 } });
  expect(pulse.sent(/fleet-context\?/).at(-1).line).toBe("GET /api/agent/fleet-context?hasFindings=true");
  // Pulse's schema for this one is open, so the argument goes along, as it does through the Go adapter.
  const findings = await call("list_findings", { limit: 2 });
  expect([findings.body.length, findings.structuredContent.undeclaredArguments, findings.content[1].text]).toEqual([
    2,
    ["limit"],
    expect.stringContaining("limit"),
  ]);
  expect((await call("get_fleet_context", { has_findings: true })).body.message).toContain("Did you mean hasFindings?");
  expect((await call("acknowledge_finding", { finding_id: "finding-1", verbose: 1 })).body.error).toBe(
    "invalid_arguments",
  );
  expect(pulse.writes()).toEqual([]);
});

test("n8n's four arguments are dropped where a tool does not declare them, and a blank is left out", async () => {
  const inputSchema = {
    properties: {
      action: { type: "string" },
      steps: { type: "array", items: { properties: { wait: { type: "integer", default: 1 } }, required: ["wait"] } },
    },
  };
  const prepare = (pulse) => pulse.addCapability({ name: "power", method: "POST", path: "/api/power", inputSchema });
  const { pulse, call } = await start([], { prepare });
  const extras = { toolCallId: "1", sessionId: "2", action: "sendMessage", chatInput: "Hello" };
  await call("acknowledge_finding", { finding_id: "finding-1", ...extras });
  await call("power", extras);
  expect((await call("power", { steps: [{}] })).body.message).toContain("steps.0.wait is required");
  expect(pulse.writes().map(({ body }) => body)).toEqual([{ finding_id: "finding-1" }, { action: "sendMessage" }]);
  const blanks = { resourceId: "", kinds: [], after: " ", timeoutSeconds: 0, ...extras };
  expect(Object.keys((await call("wait_for_events", blanks)).body)).not.toContain("ignoredArguments");
  expect((await call("wait_for_events", blanks)).body.warning ?? "").not.toContain("resource");
});

test("a filter that a read does not apply is the first thing said, and a tag is refused with the way to give it", async () => {
  const { call } = await start(["--insights"]);
  for (const tool of ["get_fleet_context", "get_attention", "find_resources"]) {
    const { content } = await call(tool, { datacentre: "west" });
    expect(content[0].text, tool).toMatch(/^\{"ignoredArguments":\["datacentre"\]/);
  }
  for (const tool of ["get_backup_status", "list_findings"]) {
    const { body } = await call(tool, { tag: "prod" });
    expect(body, tool).toMatchObject({ error: "invalid_arguments", message: expect.stringContaining('"tag:prod"') });
  }
});
