// The rules of a check are its table of messages. Each is one way in which the fault shows, with its severity.
import { type Severity, severityOf } from "../model/severity.ts";
import { shorten } from "../present/redact.ts";
import type { Advice, Kind, Symptom } from "./symptom.ts";

const MAX_DETAILS = 140;
const AS_PULSE_SAYS = "{message}";
export const NO_REASON = "Pulse gives no reason";

/** A platform's words for a state, in lower case. `meant` is for one that someone has chosen, or that soon passes. */
export type States = Partial<Record<"fine" | "meant" | "warning" | "critical", string[]>>;

interface RuleOptions extends Partial<Advice> {
  /** Where it differs from that of the check. */
  kind?: Kind;
  minor?: boolean;
  headline?: boolean;
  /** The fact that like problems must share. By default it is Pulse's `code` for a risk, or else the `state`. */
  alikeBy?: string;
}

export interface Rule extends RuleOptions {
  /** Absent where the severity is Pulse's own, or comes from `states`. */
  severity?: Severity;
  states?: States;
  /** `{fact}` stands for a fact. What is in square brackets is left out if one of its facts is missing. */
  message: string;
}

/** The fact `details` is put in round brackets after the message. */
export type Facts = Record<string, string | number | undefined>;

/** A symptom as a check gives it. What it leaves out comes from the check's entry. */
export interface Sign extends Partial<Symptom> {
  rule: string;
  severity: Severity;
  gist: string;
  /** The `part` of its topic. */
  part?: string | undefined;
}

export function critical(message: string, options?: RuleOptions): Rule {
  return { severity: "critical", message, ...options };
}

export function warning(message: string, options?: RuleOptions): Rule {
  return { severity: "warning", message, ...options };
}

export function unknown(message: string, options?: RuleOptions): Rule {
  return { severity: "unknown", message, ...options };
}

export function minor(message: string, options?: RuleOptions): Rule {
  return { severity: "info", minor: true, message, ...options };
}

/** For a word that no rule knows, which must not pass for a healthy one. `what` is such as "state" or "phase". */
export function unexplained(what: string, options?: RuleOptions): Rule {
  return unknown(`Its ${what} is[ "{state}", which is] not known to pulse-mcp`, options);
}

/** Judges the fact `state`. A word that is not listed as fine is never taken to be fine. */
export function byState(subject: string, states: States, options?: RuleOptions): Rule {
  return { states, message: `${subject} is in the state "{state}"`, ...options };
}

/** Passes on Pulse's own `severity` and `message`. Its lowest level, `monitor`, asks for nothing but watching. */
export function asPulseSays(options?: RuleOptions): Rule {
  return { message: AS_PULSE_SAYS, ...options };
}

export function meaningOf(state: string, states: States): keyof States | undefined {
  const word = state.trim().toLowerCase();
  return (["fine", "meant", "warning", "critical"] as const).find((meaning) => states[meaning]?.includes(word));
}

/** Gives nothing for a state that is fine, or that Pulse does not give. */
export function applyRule(name: string, rule: Rule, facts: Facts): Sign | undefined {
  const { severity, states, message, kind, minor, headline, next, command, alikeBy } = rule;
  const sign: Sign = {
    rule: name,
    variant: (alikeBy ? facts[alikeBy] : (facts.code ?? facts.state))?.toString(),
    severity: severity ?? severityOf(String(facts.severity)),
    gist: fill(message, facts),
    isQuoted: message === AS_PULSE_SAYS,
    details: facts.details ? shorten(String(facts.details), MAX_DETAILS) : undefined,
    kind,
    minor: minor ?? (facts.severity === "monitor" || undefined),
    headline,
    advice: next ? { next, command } : undefined,
  };
  if (!states) return sign;
  if (facts.state === undefined) return undefined;
  const meaning = meaningOf(String(facts.state), states);
  if (meaning === "fine") return undefined;
  if (meaning === "meant") return { ...sign, severity: "info", minor: true };
  if (meaning) return { ...sign, severity: meaning };
  const isPulsesDoubt = /^unknown$/i.test(String(facts.state));
  return {
    ...sign,
    severity: "unknown",
    gist: `${sign.gist}${isPulsesDoubt ? "" : ", which pulse-mcp does not know"}`,
  };
}

const FACT = /\{(\w+)\}/g;

function fill(message: string, facts: Facts): string {
  const hasAll = (text: string): boolean => [...text.matchAll(FACT)].every(([, name = ""]) => isGiven(facts[name]));
  return message
    .replace(/\[([^\]]*)\]/g, (_, optional: string) => (hasAll(optional) ? optional : ""))
    .replace(FACT, (_, name: string) => String(facts[name]));
}

function isGiven(fact: Facts[string]): boolean {
  return fact !== undefined && fact !== "";
}
