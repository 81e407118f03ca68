import { distinct, groupBy, lowest, rankIn } from "../../base/lists.ts";
import type { Symptom } from "../checks/symptom.ts";
import { ALERT_STATES, type Alert } from "../model/alert.ts";
import { ownsPool } from "../model/disks.ts";
import type { Inventory, Subject } from "../model/inventory.ts";
import { type Privacy, strictestOf } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { bySeverity, type Severity } from "../model/severity.ts";

/**
 * A problem has the state of its alerts or its finding. With neither it is `no_alert`, unless it is `muted` with its
 * resource, or `silenced` by a threshold that the user has changed.
 */
export const STATES = [...ALERT_STATES, "no_alert", "muted", "silenced"] as const;
export type State = (typeof STATES)[number];

/** The states of what someone has already seen to, the least thoroughly first. */
const HANDLED: State[] = ["acknowledged", "suppressed", "muted", "silenced"];

/** The symptoms that share a cause. */
export interface Problem {
  cause: string;
  /** The kind of its symptoms, or Pulse's own kind of its alert. */
  kind: string;
  /** That of its worst symptom. */
  severity: Severity;
  state: State;
  resource: Resource | undefined;
  subject: Subject;
  privacy: Privacy;
  since: number | undefined;
  /** Worst first. */
  symptoms: Symptom[];
  alerts: Alert[];
}

export function toProblems(symptoms: Symptom[], inventory: Inventory): Problem[] {
  return [...groupBy(symptoms, ({ cause }) => cause)].map(([cause, ofCause]) => {
    const [worst] = ofCause.sort(bySeverity);
    const own = ofCause.filter(({ downWith }) => !downWith);
    const resources = distinct(ofCause.map(({ resource, downWith }) => downWith ?? resource));
    // Of the stores that share a pool, the one that is that pool is the one to name.
    const resource = resources.find(({ row }) => ownsPool(row)) ?? resources[0];
    const subject = own.find((symptom) => symptom.subject)?.subject ?? { id: undefined };
    return {
      cause,
      kind: cause.startsWith("zfs ") ? "zfs" : kindOf(own.find(({ alert }) => alert) ?? own[0] ?? worst),
      severity: worst.severity,
      state: stateOf(ofCause),
      resource,
      subject,
      privacy: resource ? strictestOf(resources) : privacyWithoutResource(subject, ofCause, inventory),
      since: lowest(ofCause.map(({ since }) => since)),
      symptoms: ofCause,
      alerts: distinct(ofCause.map(({ alert }) => alert)),
    };
  });
}

/** Sorts the worst first. Among equals, what nobody has seen to comes before what someone has. */
export function byUrgency(a: Problem, b: Problem): number {
  const lastIf = (test: (problem: Problem) => boolean): number => Number(test(a)) - Number(test(b));
  return lastIf(isOnlySilenced) || bySeverity(a, b) || lastIf(({ state }) => HANDLED.includes(state));
}

/** The words of an alert or a finding are Pulse's, and may say anything about their subject. */
function privacyWithoutResource(subject: Subject, symptoms: Symptom[], inventory: Inventory): Privacy {
  const quotesPulse = symptoms.some(({ alert, finding }) => alert ?? finding);
  return quotesPulse ? inventory.privacyOfSubject(subject) : inventory.privacyOfUnlisted(subject.name);
}

function kindOf({ alert, kind }: Symptom): string {
  return alert?.kind ?? kind;
}

/** A problem with several alerts has the state of the least handled, so it is acknowledged only when all of them are. */
function stateOf(symptoms: Symptom[]): State {
  const finding = symptoms.find((symptom) => symptom.finding)?.finding;
  if (finding) return finding.acknowledged ? "acknowledged" : "open";
  const states = distinct(symptoms.map(({ alert, state }) => alert?.state ?? state));
  const unhandled = states.find((state) => !HANDLED.includes(state));
  const [leastHandled] = states.sort((a, b) => rankIn(HANDLED, a) - rankIn(HANDLED, b));
  return unhandled ?? leastHandled ?? stateWithoutAlert(symptoms);
}

function stateWithoutAlert(symptoms: Symptom[]): State {
  if (symptoms.every(({ silencedBy }) => silencedBy === "user")) return "muted";
  return symptoms.some(({ silencedBy }) => silencedBy === "threshold") ? "silenced" : "no_alert";
}

/** A reading that the user has chosen not to hear of, with nothing else to say that it matters. */
function isOnlySilenced({ symptoms }: Problem): boolean {
  return symptoms.every(({ silencedBy }) => silencedBy === "threshold");
}
