import { describe, expect, test } from "vitest";
import { startPulse, TOKEN } from "../support/pulse.ts";
import { hasRecordings, recording, sharedJson } from "../support/recordings.ts";

/** Every path into a JSON value, with the type found there. */
function shapeOf(value, path = "") {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  if (typeof value !== "object" || value === null) return [`${path}: ${typeof value}`];
  return [`${path}: object`, ...Object.entries(value).flatMap(([key, item]) => shapeOf(item, `${path}.${key}`))];
}

const shapeOfText = (text) => (/^[[{]/.test(text ?? "") ? shapeOf(JSON.parse(text)) : [text ? "text" : "empty"]);

/** In the order of a session. Each request is the recorded one, with the recording's ids swapped for the demo's. */
const SESSION = [
  ...[
    "get_fleet_context",
    "get_fleet_context-no-match",
    "get_resource_context",
    "get_resource_context-by-name",
    "get_resource_context-not-found",
  ],
  ...[
    "list_resource_capabilities",
    "list_resource_capabilities-not-found",
    "get_patrol_control_status",
    "get_operator_state-not-set",
  ],
  ...[
    "set_operator_state",
    "get_operator_state",
    "set_operator_state-replaces-everything",
    "set_operator_state-mode-wins-over-flag",
  ],
  ...[
    "set_operator_state-bad-timestamp",
    "set_operator_state-end-only",
    "set_operator_state-end-before-start",
    "set_operator_state-invalid",
  ],
  ...[
    "set_operator_state-unknown-resource",
    "set_operator_state-empty-object",
    "clear_operator_state",
    "clear_operator_state-again",
  ],
  ...[
    "list_findings",
    "acknowledge_finding",
    "acknowledge_finding-invalid",
    "acknowledge_finding-not-found",
    "snooze_finding",
    "dismiss_finding",
  ],
  ...[
    "resolve_finding",
    "resolve_finding-already-resolved",
    "plan_action",
    "plan_action-replay",
    "plan_action-by-name",
    "plan_action-unknown-field",
  ],
  ...[
    "plan_action-capability-not-found",
    "action-get-pending",
    "actions-pending",
    "actions-list-pending",
    "execute_action-not-approved",
  ],
  ...[
    "decide_action-actionId-in-body",
    "decide_action-plan-hash-mismatch",
    "decide_action-invalid-outcome",
    "decide_action-not-found",
    "decide_action",
  ],
  ...[
    "decide_action-conflict",
    "execute_action-plan-hash-mismatch",
    "execute_action",
    "execute_action-replay",
    "action-get-completed",
  ],
  ...[
    "actions-list-settled",
    "actions-list-bad-view",
    "action-get-not-found",
    "add_node",
    "add_node-duplicate",
    "add_node-bad-type",
    "list_nodes",
  ],
  ...[
    "update_node",
    "update_node-not-found",
    "test_node_connection",
    "test_node_connection-not-found",
    "test_node_credentials",
  ],
  ...[
    "test_node_credentials-no-credentials",
    "discover_lan",
    "remove_node",
    "remove_node-repeated",
    "remove_node-not-found",
    "remove_node-invalid-id",
  ],
  ...[
    "refresh_node_cluster_membership-not-a-cluster",
    "workflow-prompt-activity",
    "workflow-prompt-activity-unknown",
    "unknown-api-route",
  ],
  ...[
    "wrong-base-path",
    "version",
    "security-status-read",
    "extra-patrol-attention",
    "extra-resources-list",
    "extra-resource-vm",
  ],
  ...[
    "extra-resource-not-found",
    "extra-metrics-history-vm",
    "extra-metrics-history-30d",
    "extra-recovery-points-failed",
    "extra-recovery-postures",
  ],
];

describe.skipIf(!hasRecordings)("the simulated Pulse", () => {
  test("answers a session with the recorded statuses, and with no field that Pulse lacks", async () => {
    const { url, world, idOf } = await startPulse();
    world.raiseFinding("wiki", "warning", "The recordings resolve finding-4.");
    const plan = JSON.parse(recording("plan_action").response.body);
    const translate = (text) => {
      const [action] = world.actions.values();
      const swaps = [
        [/app-container-\w{16}/g, idOf("jellyfin")],
        [/agent-\w{16}/g, idOf("docker01")],
        [/vm-\w{16}/g, idOf("nextcloud")],
        ["mock-cluster-1-pve3-119", world.find("nextcloud").sourceId],
        [plan.actionId, action?.id],
        [plan.planHash, action?.plan.planHash],
      ];
      return swaps.reduce((result, [from, to]) => result?.replaceAll(from, to), text);
    };
    // A list's rows differ in their optional fields, so a second recording of the same route counts too.
    const alsoLike = {
      "get_fleet_context-no-match": ["get_fleet_context"],
      "extra-resources-list": ["extra-resources-by-status"],
      get_resource_context: ["get_resource_context-action-pending"],
    };
    for (const name of SESSION) {
      const { request, response } = recording(name);
      const answer = await fetch(url + translate(request.path), {
        method: request.method,
        body: translate(request.body),
        headers: { "x-api-token": TOKEN },
      });
      const known = [name, ...(alsoLike[name] ?? [])].flatMap((each) => shapeOfText(recording(each).response.body));
      const strangers = shapeOfText(await answer.text()).filter((path) => !known.includes(path));
      const type = (header) => header?.split(";")[0];
      expect
        .soft([answer.status, type(answer.headers.get("content-type")), strangers], name)
        .toEqual([response.status, type(response.headers["Content-Type"]), []]);
    }
  });

  test("answers the monitoring routes with no field that the recorded fleets lack", async () => {
    const { url, world } = await startPulse();
    const recorded = ["homelab", "datacentre", "office"].flatMap((fleet) =>
      Object.entries(sharedJson(`fleets/${fleet}.json`).routes),
    );
    const alert = encodeURIComponent(`${world.find("nextcloud").sourceId}::cpu`);
    // Pulse's source has these, but neither fleet had a disk with SMART counters or a PBS job that ran.
    const fromSource = /physicalDisk\.smart|last-run-state/;
    for (const path of [
      "/api/resources?limit=100",
      "/api/ai/patrol/attention?filter=all",
      "/api/alerts/history?limit=0",
      `/api/alerts/delivery-diagnosis?alertIdentifier=${alert}`,
      "/api/resources/timeline",
      "/api/recovery/points",
      "/api/recovery/postures",
      "/api/backups/pve",
      "/api/backups/pbs",
      "/api/replication/jobs",
      "/api/runtime/inventory-sources",
      "/api/monitoring/scheduler/health",
      "/api/charts/workloads",
    ]) {
      const shapes = (body) =>
        shapeOf(body).map((line) => line.replace(/^\.data\.[^.]+(?=\.(cpu|memory|disk)|: object)/, ".data.*"));
      const known = new Set(
        recorded.filter(([key]) => key.split("?")[0] === path.split("?")[0]).flatMap(([, { body }]) => shapes(body)),
      );
      const answer = await fetch(url + path, { headers: { connection: "close", "x-api-token": TOKEN } });
      const strangers = new Set(
        shapes(await answer.json()).filter((line) => !known.has(line) && !fromSource.test(line)),
      );
      expect.soft([answer.status, [...strangers]], path).toEqual([200, []]);
    }
  });

  test("refuses tokens as Pulse does", async () => {
    const { url } = await startPulse({ scopes: ["settings:read"] });
    for (const [name, headers] of [
      ["auth-no-token", {}],
      ["auth-wrong-token", { "x-api-token": "wrong" }],
      ["auth-missing-scope", { "x-api-token": TOKEN }],
    ]) {
      const { request, response } = recording(name);
      const answer = await fetch(url + request.path, { headers });
      expect([answer.status, shapeOfText(await answer.text())], name).toEqual([
        response.status,
        shapeOfText(response.body),
      ]);
    }
  });
});
