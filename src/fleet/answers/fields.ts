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
export const state = z.enum(STATES);
export const unchecked = z.array(z.object({ what: z.string(), why: z.string() }).meta({ id: "Unchecked" }));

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
