import { asObject, type JsonObject } from "../base/json.ts";
import type { DemoResource } from "./homelab.ts";
import { windowUnderWay } from "./maintenance.ts";
import { type DemoRequest, type DemoResponse, type DemoRoute, refuse, route } from "./route.ts";
import { rowOf } from "./rows.ts";
import { now, type World } from "./world.ts";

const NOT_FOUND = refuse(404, "resource_not_found", "There is no resource with that id.");

export function capabilitiesOf(resource: DemoResource): JsonObject[] {
  const restart = {
    name: "restart",
    type: "common",
    description: "Restart the container.",
    minimumApprovalLevel: "admin",
    platform: "docker",
  };
  const update = { ...restart, name: "update", description: "Update the container to its latest image." };
  const hasUpdate = asObject(asObject(resource.row?.docker).updateStatus).updateAvailable === true;
  return resource.type === "app-container" ? [restart, ...(hasUpdate ? [update] : [])] : [];
}

export const contextRoutes: DemoRoute[] = [
  route("GET /api/agent/fleet-context", "monitoring:read", fleet),
  route("GET /api/agent/resource-context/{id}", "monitoring:read", ({ world, id }) => {
    const resource = world.find(id);
    return resource ? [200, contextOf(world, resource)] : NOT_FOUND;
  }),
  route("GET /api/agent/resource-capabilities/{id}", "monitoring:read", ({ world, id }) => {
    const resource = world.find(id);
    return resource
      ? [200, { resourceId: resource.id, capabilities: capabilitiesOf(resource), generatedAt: now() }]
      : NOT_FOUND;
  }),
  route("GET /api/agent/patrol-control/status", "monitoring:read", ({ world }) => {
    const activeFindingCount = world.openFindings().length;
    const pendingApprovalCount = [...world.actions.values()].filter(({ state }) => state === "pending_approval").length;
    const nextAction = activeFindingCount > 0 ? "review_findings" : "complete";
    return [
      200,
      {
        nextAction,
        activeFindingCount,
        pendingApprovalCount,
        governedActionCount: world.actions.size,
        generatedAt: now(),
      },
    ];
  }),
  route("POST /api/agent/workflow-prompt-activity", "monitoring:read", ({ body }) =>
    String(body.name).startsWith("pulse_") ? [204] : [400, "No such prompt"],
  ),
];

function identity({ id, type, name, technology }: DemoResource): JsonObject {
  return { canonicalId: id, resourceType: type, resourceName: name, technology };
}

function fleet({ world, query }: DemoRequest): DemoResponse {
  const counts = new Map<unknown, Record<string, number>>();
  const none = { total: 0, critical: 0, warning: 0, info: 0 };
  for (const { resource_id, severity } of world.openFindings()) {
    const count = counts.get(resource_id) ?? { ...none };
    for (const key of ["total", String(severity)]) count[key] = (count[key] ?? 0) + 1;
    counts.set(resource_id, count);
  }
  const allows = (name: string, value: string): boolean => (query.get(name)?.toLowerCase() ?? value) === value;
  const needed = query.get("severity") ?? (query.get("hasFindings") === "true" ? "total" : undefined);
  const resources = world.resources
    .filter(
      ({ id, type, technology }) =>
        allows("resourceType", type) && allows("technology", technology) && (!needed || counts.get(id)?.[needed]),
    )
    .map((resource) => {
      const state = asObject(world.operatorStates.get(resource.id));
      return {
        ...identity(resource),
        intentionallyOffline: state.intentionallyOffline === true,
        monitoringMode: state.monitoringMode ?? "",
        lifecycleState: state.lifecycleState ?? "",
        neverAutoRemediate: state.neverAutoRemediate === true,
        maintenanceWindowActive: windowUnderWay(state) !== undefined,
        findings: counts.get(resource.id) ?? none,
        pendingApprovalCount: 0,
      };
    });
  return [200, { resources, generatedAt: now() }];
}

function contextOf(world: World, resource: DemoResource): JsonObject {
  const state = world.operatorStates.get(resource.id);
  const facts = [
    { label: "Status", value: resource.status },
    { label: "Last seen", value: rowOf(resource).lastSeen },
    { label: "Parent name", value: resource.parent?.name },
    { label: "Proxmox node", value: resource.nodeName },
    { label: "Proxmox VMID", value: resource.vmid?.toString() },
  ].filter(({ value }) => value);
  return {
    ...identity(resource),
    operatorState: state && { ...state, maintenanceWindowActive: windowUnderWay(state) !== undefined },
    activeFindings: world
      .openFindings()
      .filter((finding) => finding.resource_id === resource.id)
      .map(({ id, title, severity, category, recommendation, detected_at }) => ({
        id,
        title,
        severity,
        category,
        recommendation,
        detectedAt: detected_at,
      })),
    pendingApprovals: [],
    recentActions: [...world.actions.values()]
      .filter(({ request }) => request.resourceId === resource.id)
      .map(({ id, request, state, updatedAt }) => ({ id, capabilityName: request.capabilityName, state, updatedAt })),
    contextSections: [{ id: "runtime", title: "Runtime", facts }],
    generatedAt: now(),
  };
}
