// What the rules of Docker, Swarm and Kubernetes share. A message puts its details, which differ from one pod or task
// to the next, in brackets at its end, so that the symptoms of a workload can be summed up by what comes before.

import type { Kind } from "../../checks/symptom.ts";
import { shorten } from "../../present/redact.ts";
import type { RowSymptom } from "./row-symptom.ts";

const MAX_DETAILS = 140;

/** Every message about a container that the kernel killed for want of memory begins with this. */
export const OUT_OF_MEMORY = "OOMKilled: out of memory";

export function withDetails(gist: string, details: string | undefined): string {
  return details ? `${gist} (${shorten(details, MAX_DETAILS)})` : gist;
}

export function gistOf(message: string): string {
  return message.split(" (", 1)[0] ?? message;
}

export function critical(kind: Kind, message: string): RowSymptom {
  return { kind, severity: "critical", message };
}

export function warning(kind: Kind, message: string): RowSymptom {
  return { kind, severity: "warning", message };
}

/** For a word that no rule knows, which must not pass for a healthy one. `what` is such as "state" or "phase". */
export function unexplained(kind: Kind, what: string, word: string | undefined): RowSymptom {
  const message = word ? `Its ${what} is "${word}", which pulse-mcp does not know` : `Pulse gives no ${what} for it`;
  return { kind, severity: "unknown", message };
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
