// Problems made of symptoms that are given outright, for the rules that do not care which check found them.
import { toProblem } from "../../src/fleet/judge/problem.ts";
import { readsOf, row } from "./checks.ts";

export function resourceOf(type, name = type, fields = {}) {
  return readsOf({ rows: [row(type, name, fields)] }).inventory.all[0];
}

export function symptomOn(resource, gist = "Broken", fields = {}) {
  const { check = "resource.status", topic = { check, about: resource?.id ?? "unlisted" } } = fields;
  const usual = { rule: "rule", kind: "status", severity: "warning", effects: [], explainedBy: [], follows: false };
  return { ...usual, check, topic, home: topic, resource, gist, ...fields };
}

/** The first symptom's topic is the problem's. */
export function problemOf(...symptoms) {
  const placed = symptoms.map((symptom) => ({ ...symptom, home: symptoms[0].topic }));
  return toProblem(placed, readsOf({}).inventory);
}

export const MINOR = { severity: "info", minor: true };
export const CRITICAL = { severity: "critical" };

/** The fields that make a symptom an alert's. */
export const alerted = (state = "open", kind = "cpu") => ({ alert: { id: `${kind} ${state}`, kind, state } });
