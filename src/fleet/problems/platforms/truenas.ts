// TrueNAS's VMs are in guests.ts, and its pools and disks in storage.ts.
import type { Resource } from "../../model/resource.ts";
import type { RowSymptom } from "./row-symptom.ts";
import { minorSymptom, type States, stateSymptoms } from "./states.ts";

const SERVICE_STATES: States = { fine: ["running"], warning: ["stopped", "crashed", "failed"] };
const APP_STATES: States = { fine: ["running"], meant: ["stopped", "deploying", "stopping"], critical: ["crashed"] };
/** An app's set-up containers exit when they are done. */
const CONTAINER_STATES: States = {
  fine: ["running", "starting", "created", "exited", "stopped"],
  warning: ["restarting"],
  critical: ["crashed"],
};

export function truenasSymptoms(resource: Resource): RowSymptom[] {
  return [
    ...serviceSymptoms(resource),
    ...appSymptoms(resource),
    ...shareSymptoms(resource),
    ...datasetSymptoms(resource),
  ];
}

function serviceSymptoms({ row: { truenas } }: Resource): RowSymptom[] {
  return (truenas?.services ?? [])
    .filter(({ enabled }) => enabled)
    .flatMap(({ service, state }) => stateSymptoms("service", `The enabled service ${service}`, state, SERVICE_STATES));
}

/** Pulse makes an incident of an app that has stopped or crashed, and that then says it. */
function appSymptoms({ row: { truenas, incidents } }: Resource): RowSymptom[] {
  if (!truenas?.app || incidents.length > 0) return [];
  const ofContainers = truenas.app.containers.flatMap(({ serviceName, state }) =>
    stateSymptoms("stopped", `Its container ${serviceName}`, state, CONTAINER_STATES),
  );
  return [...stateSymptoms("stopped", "The app", truenas.app.state, APP_STATES), ...ofContainers];
}

function shareSymptoms({ row: { truenas } }: Resource): RowSymptom[] {
  const { enabled, locked } = truenas?.share ?? {};
  if (enabled === false) return [minorSymptom("stopped", "The share is disabled")];
  if (!locked) return [];
  return [{ kind: "availability", severity: "warning", message: "The share is unusable, since its dataset is locked" }];
}

/** Only a tag has the state of a dataset. */
function datasetSymptoms({ row: { storage, tags, incidents } }: Resource): RowSymptom[] {
  if (storage?.type !== "zfs-dataset") return [];
  if (tags.includes("state:readonly")) return [minorSymptom("zfs", "The dataset is read-only")];
  const state = ["locked", "unmounted"].find((each) => tags.includes(`state:${each}`));
  return state && incidents.length === 0
    ? [{ kind: "zfs", severity: "warning", message: `The dataset is ${state}` }]
    : [];
}
