import { distinct } from "../../base/lists.ts";
import { isNotable, type Symptom } from "../checks/symptom.ts";
import { bySeverity } from "../model/severity.ts";
import { abridge, inOneLine, namesOf } from "../present/figures.ts";
import type { Problem } from "./problem.ts";

const MAX_SENTENCES = 3;

/** A problem in one line. */
export function describe({ symptoms, resource }: Problem): string {
  const own = symptoms.filter(({ downWith }) => !downWith);
  const down = distinct(symptoms.map((symptom) => symptom.downWith && symptom.resource));
  const headline = own.find((symptom) => symptom.headline && symptom.resource === resource);
  const downWithIt = down.length > 0 ? [`down with it: ${namesOf(down)}`] : [];
  return inOneLine([...sentencesOf(own, headline), ...downWithIt]);
}

/** `symptoms` are worst first. */
function sentencesOf(symptoms: Symptom[], headline: Symptom | undefined): string[] {
  // When Pulse cannot collect from a source, that explains all the rest.
  const source = symptoms.find(({ kind }) => kind === "source");
  if (source) return [source.message];

  const alerts = symptoms.filter(({ alert }) => alert);
  // What only repeats another resource's problem must not crowd out this one's own.
  const hasOwn = symptoms.some(isNotable);
  const others = symptoms.filter(({ alert, echo }) => !alert && !(echo && hasOwn));
  const [worstAlert] = alerts;
  // The headline sums up what may be dozens of alerts. The last clause of the worst has the detail, such as a count.
  if (headline) {
    const worse = others.find((symptom) => bySeverity(symptom, headline) < 0);
    // A container's own row tells of its crash in full, and its alerts only repeat that.
    const detail = headline.kind === "crash" ? undefined : worstAlert?.message.split("; ").at(-1);
    return distinct([headline.message, worse?.message, detail]);
  }

  // An alert's own words are enough, unless the resource's row shows that things are worse than the alert says.
  const isAlertWorst = worstAlert?.severity === symptoms[0]?.severity;
  const besideAlerts = isAlertWorst ? [] : others.filter(isNotable);
  // A minor symptom that has joined this problem from a cause of its own is something that no alert here says.
  const joined = others.filter(({ minor, ownCause }) => minor && ownCause);
  const told = worstAlert ? [...besideAlerts, ...alerts, ...joined] : others;
  const sentences = distinct(told.map(({ message }) => message));
  return abridge(sentences, MAX_SENTENCES) ?? [];
}
