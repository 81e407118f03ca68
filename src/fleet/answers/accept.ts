// Accepting and undoing that, for the command and for update_alert.
import { Failure, invalidArguments } from "../../base/failure.ts";
import { distinct, unlessEmpty } from "../../base/lists.ts";
import { oneLine } from "../../base/text.ts";
import { DAY, isoSeconds, MINUTE, parseDuration } from "../../base/time.ts";
import { entryFinder } from "../judge/accepted.ts";
import { type Fault, faultsOf } from "../judge/faults.ts";
import { findHandle } from "../judge/handles.ts";
import type { Judgement } from "../judge/judge.ts";
import { judge } from "../judge/judge.ts";
import type { Problem } from "../judge/problem.ts";
import {
  type Acceptance,
  type AcceptedFault,
  changeAcceptances,
  MAX_REASON,
  WHOLE_FLEET,
} from "../kept/accepted-file.ts";
import { isShown } from "../model/privacy.ts";
import { bySeverity } from "../model/severity.ts";
import { freeText } from "../present/redact.ts";
import type { KeptFiles } from "../read/options.ts";
import type { Survey } from "../read/survey.ts";
import { readScope } from "../resolve/scope.ts";

const LONGEST = 366 * DAY;

export type Terms = Pick<Acceptance, "reason" | "until">;

/** `prefix` is what comes before an argument's name in an error: "--" for the command. */
export function readTerms(
  asked: { reason?: string | undefined; for?: string | undefined },
  now: number,
  prefix = "",
): Terms {
  const reason = oneLine(asked.reason ?? "");
  if (!reason || reason.length > MAX_REASON)
    throw invalidArguments(`accept needs ${prefix}reason, of up to ${MAX_REASON} characters, such as "ticket 4711".`);
  if (asked.for === undefined) return { reason };
  const length = parseDuration(asked.for) ?? 0;
  if (length < MINUTE || length > LONGEST)
    throw invalidArguments(`${prefix}for takes a length from 1m (a minute) to 366d, such as 12h, 30d or 2w.`);
  return { reason, until: isoSeconds(now + length) };
}

/** The present problem that has a handle. */
export async function problemToAccept(survey: Survey, handle: string): Promise<Problem> {
  const problem = await findHandle(survey, await judge(survey, readScope(survey, undefined)), handle);
  if (problem) return problem;
  const [gap] = survey.unchecked() ?? [];
  const why = gap ? `It may have ended, or be among what could not be checked: ${gap.why}` : "It may have ended.";
  throw new Failure("alert_not_found", String(freeText(`No problem has that handle. ${why}`)));
}

/** A group of like problems gets an entry for each present member, so that a later one is not covered. */
export function entriesForProblem(given: Problem, terms: Terms): Acceptance[] {
  return (given.members ?? [given]).map((problem) => {
    const [first, ...joined] = faultsOf(problem);
    const others = joined.map((fault) => asAccepted(fault, problem));
    return { ...asAccepted(first, problem), ...terms, with: unlessEmpty(others) };
  });
}

/** The entries that accept a check in the judgement's scope, up to the worst that it finds there now. */
export function entriesForCheck(check: string, { scope, problems }: Judgement, terms: Terms): Acceptance[] {
  const { resource, inventory } = scope;
  const entry = { check, resource: resource?.id ?? WHOLE_FLEET, about: resource?.name };
  const entriesFor = entryFinder([{ ...entry, ...terms }], inventory);
  const isOfCheck = (fault: Fault): boolean => entriesFor(fault).length > 0;
  // An entry with its name and a check would say what is wrong with a local-only resource.
  if (resource && !isShown(resource))
    return problems.filter((each) => isOfCheck(faultsOf(each)[0])).flatMap((each) => entriesForProblem(each, terms));

  const covered = problems.filter((problem) => isOfCheck(faultsOf(problem)[0]));
  const [worst] = [...covered, { severity: "warning" as const }].sort(bySeverity);
  // The entry by itself allows no errors, and no other fault but a consequence. Those that are there now are named.
  const needsNaming = (fault: Fault, index: number): boolean =>
    typeof fault.errors === "number" || (index > 0 && !fault.symptoms.every(({ follows }) => follows));
  const named = covered.filter(isShown).flatMap((problem) =>
    faultsOf(problem)
      .filter(needsNaming)
      .map((fault) => asAccepted(fault, problem)),
  );
  return [{ ...entry, severity: worst?.severity, ...terms, with: unlessEmpty(named) }];
}

/** It has no message and no part, since those may hold addresses and paths. */
function asAccepted({ handle, topic, resource, severity, errors }: Fault, problem: Problem): AcceptedFault {
  const name = resource?.name ?? String(freeText(problem.subject.name ?? "unnamed"));
  return { problem: handle, about: isShown(problem) ? `${name}: ${topic.check}` : name, severity, errors };
}

/** An entry takes the place of an earlier one for the same thing. */
export async function storeAcceptances({ accepted }: KeptFiles, entries: Acceptance[]): Promise<void> {
  const subjects = new Set(entries.map(subjectOf));
  await changeAcceptances(accepted, entries, (earlier) => subjects.has(subjectOf(earlier)));
}

/** Removes the entries that name a problem's faults. Those that accept a whole check stay. */
export function removeAcceptances({ accepted }: KeptFiles, given: Problem): Promise<Acceptance[]> {
  const faults = (given.members ?? [given]).flatMap(faultsOf);
  const handles = distinct(faults.map(({ handle }) => handle));
  return changeAcceptances(accepted, [], ({ problem = "" }) => handles.includes(problem));
}

export function subjectOf({ problem, check, resource }: Acceptance): string {
  return problem ?? `${check} ${resource}`;
}
