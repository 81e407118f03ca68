import { type JsonObject, omit } from "../base/json.ts";
import { isoSeconds, parseTime } from "../base/time.ts";
import { windowUnderWay } from "./maintenance.ts";
import { type DemoRequest, type DemoResponse, type DemoRoute, refuse, route } from "./route.ts";
import { now, type World } from "./world.ts";

const PATH = "/api/resources/{id}/operator-state";
const SINCE_6_4 = ["maintenanceRecurrence", "maintenanceScope"];

/** Like Pulse, it takes an id that it does not know. */
function keyOf({ world, id }: DemoRequest): string {
  return world.find(id)?.id ?? id;
}

export const operatorStateRoutes: DemoRoute[] = [
  route(`GET ${PATH}`, "monitoring:read", (request) => {
    const state = request.world.operatorStates.get(keyOf(request));
    return state
      ? [200, show(request.world, state)]
      : refuse(404, "operator_state_not_set", "Nothing is recorded for this resource.");
  }),
  route(`PUT ${PATH}`, "monitoring:write", replace),
  route(`DELETE ${PATH}`, "monitoring:write", (request) => {
    request.world.operatorStates.delete(keyOf(request));
    return [204];
  }),
];

function replace(request: DemoRequest): DemoResponse {
  const body = omit(request.body, request.world.generation === "6.3" ? SINCE_6_4 : []);
  const window = [body.maintenanceStartAt, body.maintenanceEndAt];
  if (window.some((time) => time !== undefined && !/T.*(Z|[+-]\d\d:\d\d)$/.test(String(time))))
    return [400, "Invalid JSON"];
  const [start, end] = window.map(parseTime);
  if ((start || end) && !(start && end && start < end))
    return refuse(400, "operator_state_invalid", "A window needs a start, and a later end.");
  if (start && body.maintenanceRecurrence)
    return refuse(400, "operator_state_invalid", "A window is single or weekly, and not both.");
  if (!["high", "medium", "low", ""].includes(String(body.criticality ?? "")))
    return refuse(400, "operator_state_invalid", "No such criticality.");
  const monitoringMode = body.monitoringMode || (body.intentionallyOffline ? "expected_offline" : "normal");
  const record: JsonObject = {
    lifecycleState: "active",
    neverAutoRemediate: false,
    autoRemediationPolicy: { enabled: false, capabilityNames: [] },
    ...omit(
      body,
      Object.keys(body).filter((field) => body[field] === ""),
    ),
    canonicalId: keyOf(request),
    monitoringMode,
    intentionallyOffline: monitoringMode === "expected_offline",
    setAt: now(),
    setBy: "demo",
  };
  request.world.operatorStates.set(keyOf(request), record);
  return [200, show(request.world, record)];
}

function show({ generation }: World, record: JsonObject): JsonObject {
  if (generation === "6.3") return record;
  const window = windowUnderWay(record);
  return {
    maintenanceScope: "resource",
    ...record,
    maintenanceWindowActive: window !== undefined,
    maintenanceActiveStartAt: window && isoSeconds(window.start),
    maintenanceActiveEndAt: window && isoSeconds(window.end),
  };
}
