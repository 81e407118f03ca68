import { distinct, highest } from "../../../base/lists.ts";
import { slug } from "../../model/platform-ids.ts";
import type { Resource } from "../../model/resource.ts";
import { isHost } from "../../model/types.ts";
import { heatCauseOf } from "../causes.ts";
import type { RowSymptom } from "./row-symptom.ts";
import { type States, stateSymptoms } from "./states.ts";

/** In degrees Celsius. Most processors slow themselves down from here on. */
const TOO_HOT = 95;

const CONNECTION_STATES: States = {
  fine: ["healthy", "online", "ok", "connected", "running"],
  warning: ["degraded", "warning", "error", "unhealthy", "offline", "down", "stopped", "disconnected"],
};
/** The agent says `unknown` when the system has no reading. */
const THERMAL_STATES: States = { fine: ["nominal", "unknown"], warning: ["constrained"] };
const SENSOR_STATES: States = { fine: ["ok"], warning: ["warning"], critical: ["critical"] };

/** What any machine can have wrong. An agent may also run inside a guest. */
export function hostSymptoms(resource: Resource): RowSymptom[] {
  return [
    ...(isHost(resource) ? connectionSymptoms(resource) : []),
    ...heatSymptoms(resource),
    ...sensorSymptoms(resource),
    ...agentSymptoms(resource),
  ];
}

/** Whatever runs on a silent host is stale too, so only the host gets a symptom for it. */
function connectionSymptoms({ row, status, staleSince }: Resource): RowSymptom[] {
  if (status === "offline") return [{ kind: "availability", severity: "critical", message: "It is offline" }];
  const connection = (row.pbs ?? row.pmg ?? row.proxmox)?.connectionHealth;
  const errors = distinct(Object.values(row.sourceStatus).map((source) => source?.error));
  const messages = [
    ...errors.map((error) => `One of its sources fails: ${error}`),
    ...(staleSince ? ["One of its sources has stopped reporting"] : []),
  ];
  return [
    ...stateSymptoms("availability", "Pulse's connection to it", connection, CONNECTION_STATES),
    ...messages.map((message): RowSymptom => ({ kind: "availability", severity: "warning", message })),
  ];
}

function heatSymptoms(resource: Resource): RowSymptom[] {
  const { thermalState, gpu = [] } = resource.row.agent?.sensors ?? {};
  const symptoms = stateSymptoms("sensor", "Its cooling", thermalState?.pressure, THERMAL_STATES);
  // Pulse has a threshold for a Proxmox node's temperature, but stops applying it once the node has an agent.
  const ofProcessor = isHost(resource) ? resource.temperature : undefined;
  const hottest = highest([ofProcessor, ...gpu.map(({ temperatureCelsius }) => temperatureCelsius)]) ?? 0;
  if (hottest < TOO_HOT) return symptoms;
  const message = `A processor is at ${Math.round(hottest)}°C`;
  return [...symptoms, { kind: "sensor", severity: "warning", message, cause: heatCauseOf(resource) }];
}

type Sensor = NonNullable<NonNullable<Resource["row"]["agent"]>["sensors"]>["custom"][number];

/** The sensors that the user has added to an agent. Each has the cause that Pulse's alert about it has. */
function sensorSymptoms({ row: { agent } }: Resource): RowSymptom[] {
  return (agent?.sensors?.custom ?? []).flatMap((sensor) => {
    const cause = agent?.agentId && `agent:${agent.agentId}/custom:${slug(sensor.id ?? "")} custom-sensor`;
    return symptomsOfSensor(sensor).map((symptom) => ({ ...symptom, part: sensor.id, cause }));
  });
}

function symptomsOfSensor({ id, name = id, status, value, unit, error, alertOnError, stale }: Sensor): RowSymptom[] {
  if (status === "error" || (stale && status === "ok")) {
    const message = `The sensor ${name} cannot be read: ${error ?? "it has no fresh value"}`;
    return [{ kind: "sensor", severity: alertOnError ? "warning" : "unknown", message, minor: !alertOnError }];
  }
  const reading = value === undefined ? "" : `, at ${distinct([value, unit]).join(" ")},`;
  return stateSymptoms("sensor", `The sensor ${name}${reading}`, status, SENSOR_STATES);
}

function agentSymptoms({ row: { agent } }: Resource): RowSymptom[] {
  const symptoms: RowSymptom[] = [];
  if (agent?.identityConflict) {
    const message =
      "Several machines report under this one identity, as clones do, so its readings are a mix of theirs";
    symptoms.push({ kind: "identity", severity: "warning", message, since: agent.identityConflict.firstSeen });
  }
  if (agent?.packageUpdates?.error) {
    const message = `Its agent cannot check for package updates: ${agent.packageUpdates.error}`;
    symptoms.push({ kind: "updates", severity: "unknown", message });
  }
  return symptoms;
}
