// A container that crashes raises several alerts, each of which tells one side of that.

import { isNotable, type Symptom, withCause } from "../../checks/symptom.ts";
import { causeOf } from "../causes.ts";

const ALERTS_OF_A_CRASH = /^docker-container-(state|exit|restart-loop|oom-kill)$/;
/** These are problems of their own, until the container crashes. */
const ALERTS_BEFORE_A_CRASH = /^docker-container-(health|memory-limit)$/;

export function mergeContainers(symptoms: Symptom[]): Symptom[] {
  const crashes = new Set(symptoms.filter((each) => tellsOfCrash(each) && isNotable(each)).map(causeOfCrash));
  return symptoms.map((symptom) => {
    if (!isOfContainerState(symptom)) return symptom;
    const cause = causeOfCrash(symptom);
    return crashes.has(cause) && cause !== symptom.cause ? withCause(symptom, cause) : symptom;
  });
}

/** Whether a symptom is about how a container runs, unlike one about its image or its use of the CPU. */
export function isOfContainerState(symptom: Symptom): boolean {
  const { kind, alert, resource } = symptom;
  if (tellsOfCrash(symptom)) return true;
  return alert ? ALERTS_BEFORE_A_CRASH.test(alert.kind) : kind === "health" && resource?.type === "app-container";
}

function tellsOfCrash({ kind, alert, resource }: Symptom): boolean {
  if (alert) return ALERTS_OF_A_CRASH.test(alert.kind);
  return resource?.type === "app-container" && (kind === "crash" || kind === "stopped");
}

/** This is the cause of an alert on the container's state, whether or not Pulse still lists the container. */
function causeOfCrash({ resource, subject }: Symptom): string {
  if (resource?.type === "app-container") return causeOf(resource, "stopped");
  return `${subject?.id ?? subject?.name} docker-container-state`;
}
