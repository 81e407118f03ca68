// The arguments and result fields that several answers share.
import * as z from "zod";
import { isoSeconds } from "../../base/time.ts";
import { STATES } from "../judge/problem.ts";
import type { Question } from "../model/gaps.ts";
import type { Scope } from "../model/scope.ts";
import { SEVERITIES } from "../model/severity.ts";
import { type Identity, identityOf } from "../present/identity.ts";
import type { Survey } from "../read/survey.ts";

export const resourceId = z.string().trim().min(1).describe("Name, id, VMID or tag:NAME.");
export const since = z.string().optional().describe("Such as 24h (default), 7d, or a time with its zone.");

export const [text, number] = [z.string().optional(), z.number().optional()];
export const counts = z.record(z.string(), z.number());
export const severity = z.enum(SEVERITIES);
export const state = explainedEnum("State", STATES, {
  open: "Pulse has an alert for it. One that Pulse acknowledged by itself, for its age, is still open",
  observing: "Pulse is still watching the condition",
  resolving: "Pulse has seen it recover, and waits to see whether that lasts",
  stale: "Pulse's evidence for the alert is old",
  unknown: "Pulse cannot tell how the alert stands",
  acknowledged: "Someone has marked it as seen. It stays in the verdict",
  suppressed: "It is suppressed in Pulse, and leaves the verdict until that ends",
  resolved: "It has ended",
  no_alert: "Pulse's data shows the fault, but Pulse has raised no alert",
  muted: "Its resource is muted, retired or in maintenance, or is offline as expected. It is at most a warning",
  silenced: "Pulse's alert settings keep it quiet, and the message says which. It is at most a warning",
  accepted: "The user has [accepted](report.md#accepting-a-known-problem) it, so it leaves the verdict",
});
export const unchecked = z.array(z.object({ what: z.string(), why: z.string() }).meta({ id: "Unchecked" }));

/** An enum of a result, with the meanings that the tool reference prints for its values. */
export function explainedEnum<const Value extends string>(
  id: string,
  values: readonly Value[],
  meanings: Record<Value, string>,
) {
  return z.enum(values).meta({ id, meanings });
}

/** The fields with which every answer begins. */
export const Head = z.object({
  asOf: z.string().describe("When the oldest of the readings behind this answer was asked of Pulse."),
  unchecked: unchecked.optional().describe("What could not be checked this time, and why."),
  notCovered: z.array(z.string()).optional().describe("Standing limits, which trying again will not lift."),
  notice: text.describe("What to know before relying on the answer."),
});
export type Head = z.output<typeof Head>;

/** Call this after the last read, or it would miss what that read could not check. */
export function headOf(survey: Survey, question: Question = {}): Head {
  return {
    asOf: isoSeconds(survey.asOf),
    unchecked: survey.unchecked(question),
    notCovered: survey.notCovered(question),
  };
}

/** The resource that an answer is about. Absent for the whole fleet. */
export function identityOfScope({ resource }: Scope, now: number): Identity | undefined {
  return resource && identityOf(resource, now);
}
