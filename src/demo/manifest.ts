import type { JsonObject } from "../base/json.ts";

/** The releases of Pulse that the demo can act as. "6.9" includes what Pulse's source has gained since that release. */
export const GENERATIONS = ["6.3", "6.9"] as const;
export type Generation = (typeof GENERATIONS)[number];

const text = (description: string): JsonObject => ({ type: "string", description });
const flag = (description: string): JsonObject => ({ type: "boolean", description });
const choice = (description: string, values: string[]): JsonObject => ({ ...text(description), enum: values });
const time = (description: string): JsonObject => ({ ...text(description), format: "date-time" });

function input(properties: JsonObject, required: string[] = [], rules: JsonObject = {}): JsonObject {
  return { inputSchema: { type: "object", properties, required, additionalProperties: false, ...rules } };
}

/** What Pulse's answers to the writes have in them. */
const ANSWERS_WITH: [RegExp, string[]][] = [
  [/_node(_|$)/, ["status"]],
  [/^(plan|decide|execute)_action$/, ["actionId"]],
  [/^refresh_action$/, ["audit"]],
  [/^apply_declarative_config$/, ["applied"]],
];

/** `route` is the method and the path. A GET is a read, and anything else a write unless `rest` says otherwise. */
function capability(
  name: string,
  route: string,
  scope: string,
  description: string,
  rest: JsonObject = {},
): JsonObject {
  const [method, path] = route.split(" ");
  const outputSchema = {
    type: "object",
    additionalProperties: true,
    required: ANSWERS_WITH.find(([route]) => route.test(name))?.[1],
  };
  return {
    name,
    description,
    method,
    path,
    scope,
    actionMode: method === "GET" ? "read" : "write",
    approvalPolicy: "scope_only",
    outputSchema,
    ...rest,
  };
}

const nodeId = text("An id from list_nodes.");
const finding_id = text("An id from list_findings.");
const actionId = { ...text("The id that plan_action gave."), pattern: "^[a-zA-Z0-9_-]+$" };
const node = {
  type: choice("Proxmox VE, Backup Server or Mail Gateway.", ["pve", "pbs", "pmg"]),
  name: text("What to call it."),
  host: text("Its URL."),
  user: text("A user to log in as."),
  password: text("That user's password."),
  tokenName: text("A Proxmox API token's id."),
  tokenValue: text("That token's secret."),
  verifySSL: flag("Check its certificate."),
  monitorBackups: flag("Watch its backups."),
};
const login = { oneOf: [{ required: ["user", "password"] }, { required: ["tokenName", "tokenValue"] }] };
const governed = (...errorCodes: string[]): JsonObject => ({ approvalPolicy: "action_plan", errorCodes });
const actionErrors = [
  "action_not_found",
  "action_plan_expired",
  "action_plan_identity_mismatch",
  "resource_remediation_locked",
];
const STATE_PATH = "/api/resources/{resourceId}/operator-state";

const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const WEEKLY_WINDOW = {
  type: "object",
  description: "A weekly window, in place of a start and an end.",
  properties: {
    timezone: text("Such as Europe/London."),
    weekdays: { type: "array", minItems: 1, uniqueItems: true, items: { type: "string", enum: WEEKDAYS } },
    startMinute: { type: "integer", minimum: 0, maximum: 1439 },
    endMinute: { type: "integer", minimum: 0, maximum: 1439 },
  },
  required: ["timezone", "weekdays", "startMinute", "endMinute"],
  additionalProperties: false,
};

const LIST_RECENT_CHANGES = capability(
  "list_recent_changes",
  "GET /api/agent/changes",
  "monitoring:read",
  "List the alerts and changes of status that Pulse has recorded, newest first.",
  input({
    since: time("By default, 24 hours ago."),
    before: time("By default, now."),
    resourceId: text("Only this resource."),
    kind: text("Only these kinds, with commas between them, such as alert_fired."),
    limit: { type: "integer", minimum: 1, maximum: 200, description: "By default, 50." },
  }),
);

const CONFIG_PATH = "/api/config/declarative";
const desired = {
  document: {
    type: "object",
    description: "The configuration. A section that is left out stays as it is.",
    additionalProperties: true,
  },
  prune: flag("Delete what a given section leaves out."),
};

const DECLARATIVE_CONFIG = [
  capability(
    "get_declarative_config",
    `GET ${CONFIG_PATH}`,
    "settings:read",
    "Export the alert rules, checks, operator states and notifications, without their secrets.",
    input({ format: choice("json by default.", ["json", "yaml"]) }),
  ),
  capability(
    "plan_declarative_config",
    `POST ${CONFIG_PATH}/plan`,
    "settings:read",
    "Show what a configuration would change.",
    {
      ...input(desired, ["document"]),
      actionMode: "read",
    },
  ),
  capability("apply_declarative_config", `POST ${CONFIG_PATH}/apply`, "settings:write", "Store a configuration.", {
    ...input({ ...desired, planHash: text("From its plan."), confirm: flag("Apply it without a plan.") }, ["document"]),
    errorCodes: ["declarative_config_plan_drift", "declarative_config_apply_failed"],
  }),
];

const ACTION_QUEUE = [
  capability(
    "list_actions",
    "GET /api/actions",
    "actions:plan",
    "List actions.",
    input({
      view: choice("pending by default.", ["pending", "settled", "all"]),
      limit: { type: "integer", minimum: 1, maximum: 500 },
    }),
  ),
  capability("get_action", "GET /api/actions/{actionId}", "actions:plan", "Read one action.", input({ actionId })),
  capability(
    "refresh_action",
    "POST /api/actions/{actionId}/refresh",
    "actions:plan",
    "Plan an expired action again.",
    {
      ...governed("action_not_found", "action_plan_identity_mismatch", "action_refresh_not_allowed"),
      ...input({ actionId, planHash: text("The old plan's hash.") }, ["planHash"]),
    },
  ),
];

/** `newer` is true for 6.9. */
const byCategory = (newer: boolean): Record<string, JsonObject[]> => ({
  context: [
    capability(
      "get_resource_context",
      "GET /api/agent/resource-context/{resourceId}",
      "monitoring:read",
      "Read one resource: its findings, operator state and recent actions.",
      { errorCodes: ["resource_not_found"] },
    ),
    capability(
      "list_resource_capabilities",
      "GET /api/agent/resource-capabilities/{resourceId}",
      "monitoring:read",
      "List the actions that can be planned on a resource.",
      { errorCodes: ["resource_not_found"] },
    ),
    capability(
      "get_fleet_context",
      "GET /api/agent/fleet-context",
      "monitoring:read",
      "List every resource with its number of findings.",
      input({
        hasFindings: flag("Only resources with a finding."),
        severity: choice("Only resources with a finding this severe.", ["critical", "warning", "info"]),
        resourceType: text("Only this type, such as vm."),
        technology: text("Only this technology, such as docker."),
      }),
    ),
    capability(
      "get_patrol_control_status",
      "GET /api/agent/patrol-control/status",
      "monitoring:read",
      "Count Patrol's open findings and actions.",
    ),
    ...(newer ? [LIST_RECENT_CHANGES] : []),
    capability(
      "subscribe_events",
      "GET /api/agent/events",
      "monitoring:read",
      newer ? "The event stream, with alert.fired, alert.resolved and resource.status_changed." : "The event stream.",
    ),
  ],
  provisioning: [
    capability("list_nodes", "GET /api/config/nodes", "settings:read", "List the Proxmox servers that Pulse watches."),
    capability(
      "add_node",
      "POST /api/config/nodes",
      "settings:write",
      "Start watching a Proxmox server.",
      input(node, ["type", "name", "host"], login),
    ),
    capability(
      "update_node",
      "PUT /api/config/nodes/{nodeId}",
      "settings:write",
      "Change the given settings of a node.",
      input({ nodeId, ...node }),
    ),
    capability(
      "remove_node",
      "DELETE /api/config/nodes/{nodeId}",
      "settings:write",
      "Stop watching a node.",
      input({ nodeId }),
    ),
    capability(
      "test_node_credentials",
      "POST /api/config/nodes/test-config",
      "settings:write",
      "Try a login without saving it.",
      { ...input(node, ["type", "host"], login), actionMode: "mixed" },
    ),
    capability(
      "test_node_connection",
      "POST /api/config/nodes/{nodeId}/test",
      "settings:write",
      "Try a node's saved login.",
      { ...input({ nodeId }), actionMode: "mixed" },
    ),
    capability(
      "refresh_node_cluster_membership",
      "POST /api/config/nodes/{nodeId}/refresh-cluster",
      "settings:write",
      "Look again for the members of a node's cluster.",
      input({ nodeId }),
    ),
    capability("discover_lan", "POST /api/discover", "settings:write", "Look for Proxmox servers on a subnet.", {
      ...input({ subnet: text("A CIDR, or auto."), use_cache: flag("Reuse the last scan.") }),
      actionMode: "mixed",
    }),
    ...(newer ? DECLARATIVE_CONFIG : []),
  ],
  "operator-state": [
    capability(
      "get_operator_state",
      `GET ${STATE_PATH}`,
      "monitoring:read",
      "Read what an operator has recorded about a resource.",
      { errorCodes: ["operator_state_not_set"] },
    ),
    capability(
      "set_operator_state",
      `PUT ${STATE_PATH}`,
      "monitoring:write",
      "Store a new operator record for a resource.",
      input(
        {
          resourceId: text("The resource's id."),
          intentionallyOffline: flag("It is meant to be off."),
          neverAutoRemediate: flag("Refuse actions on it."),
          monitoringMode: choice("Overrides intentionallyOffline.", ["normal", "expected_offline", "muted"]),
          lifecycleState: choice("Whether it is still in use.", ["active", "retired"]),
          criticality: choice("How much it matters.", ["high", "medium", "low", ""]),
          note: text("A note for other operators."),
          maintenanceStartAt: time("When maintenance starts."),
          maintenanceEndAt: time("When maintenance ends."),
          ...(newer && {
            maintenanceRecurrence: WEEKLY_WINDOW,
            maintenanceScope: choice("Whom the window covers.", ["resource", "resource_and_descendants"]),
          }),
          maintenanceReason: text("What the maintenance is for."),
        },
        ["intentionallyOffline", "neverAutoRemediate"],
        { dependencies: { maintenanceStartAt: ["maintenanceEndAt"], maintenanceEndAt: ["maintenanceStartAt"] } },
      ),
    ),
    capability(
      "clear_operator_state",
      `DELETE ${STATE_PATH}`,
      "monitoring:write",
      "Delete a resource's operator record.",
      { outputSchema: undefined },
    ),
  ],
  finding: [
    capability("list_findings", "GET /api/ai/patrol/findings", "ai:execute", "List Patrol's open findings."),
    capability(
      "acknowledge_finding",
      "POST /api/ai/patrol/acknowledge",
      "ai:execute",
      "Note that a finding has been seen.",
      input({ finding_id }, ["finding_id"]),
    ),
    capability(
      "snooze_finding",
      "POST /api/ai/patrol/snooze",
      "ai:execute",
      "Put a finding aside for some hours.",
      input({ finding_id, duration_hours: { type: "integer", minimum: 1, maximum: 168 } }, [
        "finding_id",
        "duration_hours",
      ]),
    ),
    capability(
      "dismiss_finding",
      "POST /api/ai/patrol/dismiss",
      "ai:execute",
      "Close a finding without a fix.",
      input(
        {
          finding_id,
          reason: choice("Why.", ["not_an_issue", "expected_behavior", "will_fix_later"]),
          note: text("More on why."),
        },
        ["finding_id", "reason"],
      ),
    ),
    capability(
      "resolve_finding",
      "POST /api/ai/patrol/resolve",
      "ai:execute",
      "Close a finding that has been fixed.",
      input({ finding_id, resolution_note: text("What fixed it.") }, ["finding_id"]),
    ),
  ],
  action: [
    ...(newer ? ACTION_QUEUE : []),
    capability(
      "plan_action",
      "POST /api/actions/plan",
      "actions:plan",
      "Draw up an action on a resource. Nothing runs yet.",
      {
        ...governed("resource_not_found", "capability_not_found"),
        ...input(
          {
            requestId: text("Your own id for this request."),
            resourceId: text("The resource's canonical id."),
            capabilityName: text("A name from list_resource_capabilities."),
            params: { type: "object", additionalProperties: true },
            reason: text("Why it is needed."),
            requestedBy: text("Who asks."),
          },
          ["requestId", "resourceId", "capabilityName", "reason", "requestedBy"],
        ),
      },
    ),
    capability(
      "decide_action",
      "POST /api/actions/{actionId}/decision",
      "actions:approve",
      "Approve or reject a planned action.",
      {
        ...governed(...actionErrors, "action_decision_conflict"),
        ...input({ actionId, outcome: choice("The decision.", ["approved", "rejected"]), reason: text("Why.") }, [
          "outcome",
        ]),
      },
    ),
    capability("execute_action", "POST /api/actions/{actionId}/execute", "actions:execute", "Run an approved action.", {
      ...governed(...actionErrors, "action_not_approved"),
      ...input({ actionId, reason: text("Why.") }),
    }),
  ],
});

export function demoManifest(generation: Generation = "6.3"): JsonObject {
  const capabilities = Object.entries(byCategory(generation === "6.9")).flatMap(([category, entries]) =>
    entries.map((entry): JsonObject => ({ ...entry, category })),
  );
  const affordances = { tools: true, resources: true, prompts: true, capabilityMetadata: true };
  const toolNames = capabilities.map(({ name }) => name).filter((name) => name !== "subscribe_events");
  const needs = (name: string, description: string): JsonObject[] => [{ name, description, required: true }];
  return structuredClone({
    version: "v1",
    surfaceContract: { operatorSurfaces: [{ id: "pulse_mcp", affordances }] },
    surfaceToolContracts: [{ surfaceId: "pulse_mcp", toolNames, affordances }],
    workflowPrompts: [
      { name: "pulse_triage_fleet", label: "Triage", description: "Find out what needs attention." },
      { name: "pulse_operations_loop", label: "Fix something", description: "Go from a finding to a checked fix." },
      {
        name: "pulse_investigate_resource",
        label: "Investigate",
        description: "Look into one resource.",
        arguments: needs("resourceId", "Its id."),
      },
      {
        name: "pulse_review_finding",
        label: "Review a finding",
        description: "Decide what to do with one.",
        arguments: needs("finding_id", "Its id."),
      },
    ],
    capabilities,
  });
}
