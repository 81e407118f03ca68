import { distinct, groupBy, lowest, rankIn } from "../../base/lists.ts";
import { type Privacy, strictestOf } from "../redact.ts";
import type { Inventory, Subject } from "../resources/inventory.ts";
import { ownsPool } from "../resources/pools.ts";
import type { Resource } from "../resources/resource.ts";
import { ALERT_STATES, type Alert } from "./alerts.ts";
import { bySeverity, type Severity } from "./severity.ts";
import type { Symptom } from "./symptom.ts";

/** A problem has the state of its alerts or its finding. With neither it is `no_alert`, or `muted` with its resource. */
export const STATES = [...ALERT_STATES, "no_alert", "muted"] as const;
export type State = (typeof STATES)[number];

/** The states of what someone has already seen to, the least thoroughly first. */
const HANDLED: State[] = ["acknowledged", "suppressed", "muted"];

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

export function toProblems(symptoms: Symptom[], inventory: Inventory, mutedIds?: Set<string>): Problem[] {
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
      state: stateOf(ofCause, mutedIds?.has(resource?.id ?? "") ?? false),
      resource,
      subject,
      privacy: resource ? strictestOf(resources) : inventory.privacyOfUnlisted(subject.name),
      since: lowest(ofCause.map(({ since }) => since)),
      symptoms: ofCause,
      alerts: distinct(ofCause.map(({ alert }) => alert)),
    };
  });
}

/** Sorts the worst first. Among equals, what nobody has seen to comes before what someone has. */
export function byUrgency(a: Problem, b: Problem): number {
  return bySeverity(a, b) || Number(HANDLED.includes(a.state)) - Number(HANDLED.includes(b.state));
}

function kindOf({ alert, kind }: Symptom): string {
  return alert?.kind ?? kind;
}

/** A problem with several alerts has the state of the least handled, so it is acknowledged only when all of them are. */
function stateOf(symptoms: Symptom[], isMuted: boolean): State {
  const finding = symptoms.find((symptom) => symptom.finding)?.finding;
  if (finding) return finding.acknowledged ? "acknowledged" : "open";
  const states = distinct(symptoms.map(({ alert }) => alert?.state));
  const unhandled = states.find((state) => !HANDLED.includes(state));
  const [leastHandled] = states.sort((a, b) => rankIn(HANDLED, a) - rankIn(HANDLED, b));
  return unhandled ?? leastHandled ?? (isMuted ? "muted" : "no_alert");
}
