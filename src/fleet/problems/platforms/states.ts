// Each platform has words of its own for a state. A word that is not listed as fine is never taken to be fine.
import type { Kind } from "../../checks/symptom.ts";
import type { RowSymptom } from "./row-symptom.ts";

/** What a state means. `meant` is for one that someone has probably chosen, or that soon passes. */
type Meaning = "fine" | "meant" | "warning" | "critical";

/** The words for each meaning, in lower case. */
export type States = Partial<Record<Meaning, string[]>>;

const MEANINGS: Meaning[] = ["fine", "meant", "warning", "critical"];

export function meaningOf(state: string, states: States): Meaning | undefined {
  return MEANINGS.find((meaning) => states[meaning]?.includes(state.trim().toLowerCase()));
}

/** The symptom that `subject`, such as "The VM", has for being in a state. */
export function stateSymptoms(kind: Kind, subject: string, state: string | undefined, states: States): RowSymptom[] {
  if (state === undefined) return [];
  const meaning = meaningOf(state, states);
  if (!meaning) return [unknownState(kind, subject, state)];
  if (meaning === "fine") return [];
  const message = `${subject} is in the state "${state}"`;
  return [meaning === "meant" ? minorSymptom(kind, message) : { kind, severity: meaning, message }];
}

export function unknownState(kind: Kind, subject: string, state: string): RowSymptom {
  const message = /^unknown$/i.test(state)
    ? `${subject} is in an unknown state`
    : `${subject} is in the state "${state}", which pulse-mcp does not know`;
  return { kind, severity: "unknown", message };
}

export function minorSymptom(kind: Kind, message: string): RowSymptom {
  return { kind, severity: "info", message, minor: true };
}
