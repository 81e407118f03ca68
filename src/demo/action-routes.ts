import { setTimeout as sleep } from "node:timers/promises";
import { asObject, type JsonObject, omit } from "../base/json.ts";
import { MINUTE, parseTime } from "../base/time.ts";
import { allowsScope, type Needed } from "../pulse/manifest/scopes.ts";
import { changeResource } from "./change-routes.ts";
import { capabilitiesOf } from "./context-routes.ts";
import { type DemoResource, digest } from "./homelab.ts";
import { type DemoRequest, type DemoResponse, type DemoRoute, onlyIn, refuse, route } from "./route.ts";
import { type DemoAction, now, type World } from "./world.ts";

const PLAN_LIFE = 5 * MINUTE;
const OPEN_STATES = ["pending_approval", "approved", "executing"];
const NOT_FOUND = refuse(404, "action_not_found", "There is no action with that id.");
const OTHER_PLAN = refuse(409, "action_plan_identity_mismatch", "That is another plan's hash.");

export const actionRoutes: DemoRoute[] = [
  route("POST /api/actions/plan", "actions:plan", plan),
  route(
    "POST /api/actions/{id}/decision",
    "actions:approve",
    onAction("invalid_action_decision", ["outcome", "reason", "planHash"], decide),
  ),
  route(
    "POST /api/actions/{id}/execute",
    "actions:execute",
    onAction("invalid_action_execution", ["reason", "planHash"], execute),
  ),
  route("GET /api/actions/pending", "actions:approve", ({ world }) => [
    200,
    listOf(world, ({ state }) => state === "pending_approval", 100),
  ]),
  ...onlyIn("6.3", readingRoutes("actions:approve", ["pending", "settled"])),
  ...onlyIn("6.9", [
    ...readingRoutes(["actions:plan", "actions:approve"], ["pending", "settled", "all"]),
    route("POST /api/actions/{id}/refresh", "actions:plan", refresh),
  ]),
];

function readingRoutes(scope: Needed, views: string[]): DemoRoute[] {
  const maySee = ({ world, token }: DemoRequest, { id }: DemoAction): boolean =>
    allowsScope(world.tokens.get(token), "actions:approve") || world.planners.get(id) === token;
  return [
    route("GET /api/actions", scope, (request) => {
      const view = request.query.get("view") ?? "pending";
      if (!views.includes(view)) return refuse(400, "invalid_action_list_view", `The views are ${views.join(", ")}.`);
      const isInView = ({ state }: DemoAction): boolean =>
        view === "all" || OPEN_STATES.includes(state) === (view === "pending");
      const limit = Number(request.query.get("limit") ?? 100);
      return [200, { view, ...listOf(request.world, (action) => isInView(action) && maySee(request, action), limit) }];
    }),
    route("GET /api/actions/{id}", scope, (request) => {
      const action = request.world.actions.get(request.id);
      return action && maySee(request, action)
        ? [200, { audit: withNames(request.world, expireIfDue(action)), readOnly: false }]
        : NOT_FOUND;
    }),
  ];
}

function listOf(world: World, wanted: (action: DemoAction) => boolean, limit: number): JsonObject {
  const newestFirst = [...world.actions.values()]
    .map(expireIfDue)
    .filter(wanted)
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const actions = newestFirst.slice(0, limit).map((action) => withNames(world, action));
  return { actions, count: actions.length, readOnly: false };
}

/** Pulse names an action's resource only while it lists that id. */
function withNames(world: World, action: DemoAction): JsonObject {
  return world.find(action.request.resourceId) ? action : omit(action, ["resource"]);
}

/** Pulse adds the names of resources only on the routes that read actions. */
function bare(action: DemoAction): JsonObject {
  return omit(action, ["resource", "blastRadius"]);
}

function plan({ world, token, body }: DemoRequest): DemoResponse {
  const { requestId, resourceId, capabilityName, reason, params, requestedBy: _, ...unknown } = body;
  if (!requestId || !reason || Object.keys(unknown).length > 0)
    return refuse(400, "invalid_action_request", "The plan request is not valid.");
  const resource = world.resources.find(({ id }) => id === resourceId);
  if (!resource) return refuse(404, "resource_not_found", "There is no resource with that canonical id.");
  const capability = capabilitiesOf(resource).find(({ name }) => name === capabilityName);
  if (!capability) return refuse(404, "capability_not_found", "The resource cannot do that.");
  const key = digest(JSON.stringify([requestId, resourceId, capabilityName, reason, params]));
  const id = `act_${key.slice(0, 32)}`;
  const affected = [resource, resource.parent].flatMap((each) =>
    each ? [{ id: each.id, name: each.name, type: each.type }] : [],
  );
  const action = world.actions.get(id) ?? {
    id,
    createdAt: now(),
    updatedAt: now(),
    state: "pending_approval",
    request: { requestId, resourceId, capabilityName, params, reason, requestedBy: "demo" },
    plan: {
      actionId: id,
      requestId,
      allowed: true,
      requiresApproval: true,
      approvalPolicy: "admin",
      predictedBlastRadius: affected.map((each) => each.id),
      rollbackAvailable: capabilityName === "update",
      plannedAt: now(),
      expiresAt: new Date(Date.now() + PLAN_LIFE).toISOString(),
      planHash: `sha256:${digest(key)}`,
      preflight: {
        target: resourceId,
        currentState: `${resource.name} is ${resource.status}`,
        intendedChange: capability.description,
      },
    },
    verificationOutcome: { status: "unknown" },
    resource: affected[0],
    blastRadius: affected,
  };
  world.actions.set(id, action);
  world.planners.set(id, token);
  return [200, action.plan];
}

function refresh(request: DemoRequest): DemoResponse {
  const { world, id, body } = request;
  const old = world.actions.get(id);
  if (!old) return NOT_FOUND;
  if (body.planHash !== old.plan.planHash) return OTHER_PLAN;
  if (expireIfDue(old).state !== "expired")
    return refuse(409, "action_refresh_not_allowed", "Only a plan that has expired can be refreshed.");
  const [status, planned] = plan({ ...request, body: { ...old.request, requestId: `refresh:${id}` } });
  const audit = world.actions.get(String(asObject(planned).actionId));
  return audit ? [200, { audit, readOnly: false }] : [status, planned];
}

function onAction(
  invalid: string,
  fields: string[],
  handle: (action: DemoAction, request: DemoRequest) => ReturnType<DemoRoute["handle"]>,
): DemoRoute["handle"] {
  return (request) => {
    const { world, id, body } = request;
    const action = world.actions.get(id);
    if (Object.keys(body).some((field) => !fields.includes(field)))
      return refuse(400, invalid, "The body has an unknown field.");
    if (!action) return NOT_FOUND;
    if (body.planHash && body.planHash !== action.plan.planHash) return OTHER_PLAN;
    if (expireIfDue(action).state === "expired") return refuse(409, "action_plan_expired", "The plan is too old.");
    if (body.outcome === "rejected" || !["pending_approval", "approved"].includes(action.state))
      return handle(action, request);
    const locked = world.operatorStates.get(String(action.request.resourceId))?.neverAutoRemediate;
    return locked
      ? refuse(409, "resource_remediation_locked", "An operator has locked this resource.")
      : handle(action, request);
  };
}

function decide(action: DemoAction, { body: { outcome, reason } }: DemoRequest): DemoResponse {
  if (outcome !== "approved" && outcome !== "rejected")
    return refuse(400, "invalid_action_decision", "The outcome is approved or rejected.");
  if (action.state === "pending_approval") {
    Object.assign(action, {
      state: outcome,
      updatedAt: now(),
      approvals: [{ actor: "demo", method: "api_token", timestamp: now(), outcome, reason }],
    });
  }
  const [approval] = action.approvals as JsonObject[];
  if (approval?.outcome !== outcome)
    return refuse(409, "action_decision_conflict", "The action was decided the other way.");
  return [200, { actionId: action.id, state: action.state, approval, audit: bare(action) }];
}

async function execute(action: DemoAction, { world }: DemoRequest): Promise<DemoResponse> {
  if (action.state === "pending_approval" || action.state === "rejected")
    return refuse(409, "action_not_approved", "The action has no approval.");
  if (action.state === "approved") {
    Object.assign(action, { state: "executing", updatedAt: now() });
    const resource = world.find(action.request.resourceId) as DemoResource;
    resource.row = { ...resource.row, lastSeen: now() };
    await sleep(world.executionTime);
    const isUpdate = action.request.capabilityName === "update";
    // Pulse rejects its own record of a rollback, and so leaves the action as executing.
    if (isUpdate && resource.crashLoops) return refuse(500, "action_execution_failed", "Action execution failed");
    (isUpdate ? update : restart)(world, action, resource);
  }
  return [200, { actionId: action.id, state: action.state, result: action.result, audit: bare(action) }];
}

/** The agent's first report after a restart. Until it comes, the resource keeps its old row and its old `lastSeen`. */
function report(world: World, resource: DemoResource): void {
  resource.row = omit(resource.row ?? {}, ["lastSeen"]);
  if (resource.crashLoops) return;
  const docker = asObject(resource.row.docker);
  const health = resource.healthAfterRestart ?? (docker.health ? "healthy" : undefined);
  if (health) resource.row.docker = { ...docker, health };
  changeResource(world, resource, { status: "online", alert: undefined });
}

/** Pulse marks an action as expired when someone reads it, and from then on nothing can start it. */
function expireIfDue(action: DemoAction): DemoAction {
  const isWaiting = action.state === "pending_approval" || action.state === "approved";
  if (isWaiting && (parseTime(action.plan.expiresAt) ?? 0) < Date.now())
    Object.assign(action, { state: "expired", updatedAt: now() });
  return action;
}

function restart(world: World, action: DemoAction, resource: DemoResource): void {
  const worked = !resource.crashLoops;
  const summary = `${resource.name} was restarted, and ${worked ? "is running" : "exited again"}.`;
  complete(world, action, summary, worked);
  void world.nextReport().then(() => report(world, resource));
}

/** An update makes a new container, with a new id. Pulse's check asks only whether that exists. */
function update(world: World, action: DemoAction, old: DemoResource): void {
  const [containerId, createdAt] = [digest(action.id), now()];
  const summary = `Container update: phase=complete; container=${old.name}; replacement=${containerId}; rolled back=false`;
  complete(world, action, summary, true);
  void world.nextReport().then(() => {
    const before = asObject(old.row?.docker);
    const health = old.healthAfterRestart ?? (before.health ? "healthy" : undefined);
    const docker = { ...before, containerId, createdAt, health, updateStatus: { updateAvailable: false } };
    const id = `app-container-${digest(`docker:${before.hostSourceId}/container/${containerId}`).slice(0, 16)}`;
    const row = { ...omit(old.row ?? {}, ["lastSeen"]), docker };
    const { alert: _, spells: __, ...kept } = old;
    const made = { ...kept, id, sourceId: containerId, historyHours: 0, row };
    world.resources = world.resources.map((each) => (each === old ? made : each));
    const change = { kind: "state_transition", observedAt: now(), relatedResources: [old.parent?.id] };
    world.timeline.unshift(
      { ...change, resourceId: old.id, from: old.status, to: "absent" },
      { ...change, resourceId: id, from: "absent", to: old.status },
    );
  });
}

/** As in Pulse, `success` says only that the command ran. */
function complete(world: World, action: DemoAction, summary: string, worked: boolean): void {
  const actionResultV2 = {
    version: 2,
    execution: { status: "succeeded", summary },
    verification: { status: worked ? "confirmed" : "contradicted", evidenceClass: "agent_attested", summary },
  };
  const verificationOutcome = { status: worked ? "verified" : "failed", evidenceSummary: summary };
  Object.assign(action, {
    state: "completed",
    updatedAt: now(),
    result: { success: true, output: summary, actionResultV2 },
    verificationOutcome,
  });
  const { resourceId, capabilityName, requestedBy } = action.request;
  const payload = {
    actionId: action.id,
    resourceId,
    capabilityName,
    state: "completed",
    success: true,
    actionResultV2,
  };
  world.publish("action.completed", { ...payload, requestedBy, completedAt: action.updatedAt });
}
