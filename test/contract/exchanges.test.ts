import { describe, expect, test } from "vitest";
import { start } from "../support/adapter.ts";
import { json } from "../support/pulse.ts";
import { hasRecordings, recordedBody, recording, recordingNames, replay, sharedJson } from "../support/recordings.ts";

/** Requests that break the capability's schema or would change its route, which the adapter must not send. */
const REFUSED = [
  ...["acknowledge_finding-invalid", "add_node-bad-type", "decide_action-invalid-outcome"],
  ...["decide_action-missing-id", "dismiss_finding-bad-reason", "dismiss_finding-invalid"],
  ...["execute_action-missing-id", "get_fleet_context-severity-unknown"],
  ...[
    "get_resource_context-id-two-dots",
    "plan_action-malformed-json",

    "plan_action-unknown-field",
  ],
  ...[
    "plan_action-without-requestedBy",
    "plan_action-wrong-method",
    "resolve_finding-invalid",
    "set_operator_state-bad-timestamp",
  ],
  ...[
    "set_operator_state-end-only",
    "set_operator_state-id-two-dots",
    "set_operator_state-invalid",
    "snooze_finding-fraction",
  ],
  ...["snooze_finding-invalid", "snooze_finding-over-maximum", "test_node_credentials-no-credentials"],
];

/** Execution, verification and error code of every recorded execution that Pulse took on. */
const OUTCOMES = {
  execute_action: ["succeeded", "verified"],
  "execute_action-no-body": ["succeeded", "verified"],
  "execute_action-replay": ["succeeded", "verified"],
  "execute_action-unverified": ["succeeded", "unverified"],
  "execute_action-verification-contradicted": ["succeeded", "failed", "verification_failed"],
  "execute_action-failed": ["unknown", "unverified", "outcome_unknown"],
  "execute_action-after-refusal": ["failed", "unknown", "action_failed"],
  "execute_action-concurrent": ["running", "unknown"],
  "execute_action-retry-while-executing": ["running", "unknown"],
  "execute_action-agent-lost": ["running", "unknown", "action_execution_failed"],
};
const OVERRIDDEN_FLAG = ["set_operator_state-mode-wins-over-flag", "set_operator_state-normal-mode-with-offline-flag"];

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The tool arguments that stand for a recorded request. */
function argumentsOf(capability, { path, body }) {
  const [route, query] = path.split("?");
  const inPath = new RegExp(`^${capability.path.replace(/\{(\w+)\}/, "(?<$1>.*)")}$`).exec(route)?.groups ?? {};
  const ids = Object.entries(inPath).map(([name, text]) => [name, new URLSearchParams(`id=${text}`).get("id")]);
  const flags = capability.name === "set_operator_state" && { intentionallyOffline: false, neverAutoRemediate: false };
  return { ...flags, ...Object.fromEntries(new URLSearchParams(query)), ...parse(body), ...Object.fromEntries(ids) };
}

async function startReplay() {
  const session = await start(["--confirm", "off", "--max-result-bytes", "0"], {
    prepare: ({ world }) => Object.assign(world, { manifest: sharedJson("manifests/v6.3.0.json") }),
  });
  return { ...session, capabilities: session.world.manifest.capabilities };
}

const capabilityNames = hasRecordings
  ? sharedJson("manifests/v6.3.0.json").surfaceToolContracts[0].toolNames
  : ["every capability"];

describe.skipIf(!hasRecordings)("recorded exchanges", () => {
  test.each(capabilityNames)("%s", async (tool) => {
    const { pulse, call, capabilities } = await startReplay();
    const capability = capabilities.find(({ name }) => name === tool);
    // What the guards read before and after a write.
    pulse.on(/resource-context/, (response, { line }) =>
      json(response, { canonicalId: decodeURIComponent(line.split("/").at(-1)) }),
    );
    if (tool !== "get_fleet_context")
      pulse.on(/fleet-context/, (response) =>
        json(response, { resources: tool === "set_operator_state" ? [{ canonicalId: "vm:101" }] : [] }),
      );
    pulse.on(/GET .*operator-state/, (response) => replay(response, "get_operator_state"));
    pulse.on(/GET \/api\/config\/nodes/, (response) => replay(response, "list_nodes"));
    const lostId = recordedBody("action-get-executing").audit.id;
    pulse.on(new RegExp(`GET /api/actions/${lostId}`), (response) => replay(response, "action-get-executing"));
    const own = new RegExp(`^${capability.method} ${capability.path.replace(/\{\w+\}/, "[^/]+")}(\\?|$)`);

    for (const name of recordingNames().filter((each) => each.split("-")[0] === tool)) {
      const { request, response } = recording(name);
      pulse.on(own, (answer) => replay(answer, name));
      pulse.requests.length = 0;
      const args = argumentsOf(capability, request);
      const result = await call(tool, args);
      const sent = pulse.sent(own);
      if (REFUSED.includes(name)) {
        expect([result.body.error, sent], name).toEqual(["invalid_arguments", []]);
        continue;
      }
      // The action of this one is the one whose agent was lost, so it is only looked up.
      const lookedUp = name === "execute_action-retry-while-executing";
      // The resolver asks again about a name that Pulse does not know.
      const asked = capability.method === "GET" ? Math.min(sent.length, 1) : sent.length;
      expect(asked, name).toBe(lookedUp ? 0 : 1);
      if (sent[0]?.body) {
        const { actionId: _, canonicalId: __, setAt: ___, setBy: ____, ...fields } = parse(request.body) ?? {};
        expect(sent[0].body, name).toMatchObject(fields);
        expect(
          Object.keys(sent[0].body).filter((key) => capability.path.includes(`{${key}}`)),
          name,
        ).toEqual([]);
      }

      const body = parse(response.body);
      if (name in OUTCOMES) {
        const [execution, verification, error = lookedUp ? "action_execution_failed" : undefined] = OUTCOMES[name];
        expect([result.body.outcome, result.body.error, result.isError], name).toMatchObject([
          { execution, verification },
          error,
          error && true,
        ]);
        if (!lookedUp) expect(result.body, name).toMatchObject(body);
      } else if (response.status >= 300) {
        expect([result.isError, result.structuredContent], name).toEqual([true, undefined]);
        if (body) expect(result.text, name).toBe(response.body);
        else
          expect(result.body, name).toMatchObject({
            error: "http_error",
            message: expect.stringContaining(response.body.trim()),
          });
      } else {
        expect(tool, `${name} needs an entry in OUTCOMES`).not.toBe("execute_action");
        expect(result.structuredContent, name).toMatchObject(
          Array.isArray(body) ? { items: body, count: body.length } : (body ?? { status: 204 }),
        );
        expect(result.body, name).toMatchObject(body ?? {});
        if (/^(set|clear)_operator/.test(tool))
          expect(result.body.previous, name).toEqual(recordedBody("get_operator_state"));
        if (tool === "set_operator_state") expect("warning" in result.body, name).toBe(OVERRIDDEN_FLAG.includes(name));
      }
    }
  });

  test.each([
    ["auth-no-token", "Authentication required"],
    ["auth-wrong-token", "unauthorized"],
    ["auth-missing-scope", "missing_scope"],
    ["rate-limited", "rate_limited"],
    ["double-slash-returns-html", "unexpected_response"],
    ["path-id-dot", "redirected"],
    ["method-not-allowed", "http_error"],
    ["org-header-other-org", "access_denied"],
  ])("%s is %s", async (name, error) => {
    const { pulse, call } = await startReplay();
    pulse.on(/fleet-context/, (response) => replay(response, name));
    expect(await call("get_fleet_context")).toMatchObject({ isError: true, body: { error } });
  });

  test("the window that wiped a record now keeps it, and the flag that did nothing now works", async () => {
    const { pulse, world, call } = await startReplay();
    const update = async (stored, change) => {
      world.operatorStates.set(pulse.idOf("wiki"), recordedBody(stored));
      return (await call("update_operator_state", { resourceId: "wiki", ...change })).body;
    };
    const { note, criticality, autoRemediationPolicy } = recordedBody("get_operator_state");
    expect(await update("get_operator_state", { maintenanceFor: "2h" })).toMatchObject({
      note,
      criticality,
      autoRemediationPolicy,
    });
    expect(await update("set_operator_state-offline", { intentionallyOffline: false })).toMatchObject({
      monitoringMode: "normal",
      intentionallyOffline: false,
    });
  });

  test("recorded actions get their outcome", async () => {
    const { pulse, call } = await startReplay();
    const outcomes = async (name, tool, args) => {
      pulse.on(/GET \/api\/actions/, (response) => replay(response, name));
      const { body } = await call(tool, args);
      return (body.actions ?? [body]).map(({ outcome }) => `${outcome.execution} ${outcome.verification}`);
    };
    expect(await outcomes("action-get-completed", "get_action", { actionId: "a" })).toEqual(["succeeded verified"]);
    expect(await outcomes("action-get-pending", "get_action", { actionId: "a" })).toEqual(["not_started unknown"]);
    expect(await outcomes("actions-list-settled", "list_actions", { view: "settled" })).toEqual([
      "failed unknown",
      "failed unknown",
      "succeeded unverified",
    ]);
  });
});
