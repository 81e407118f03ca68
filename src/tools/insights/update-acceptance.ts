// update_alert's accept and unaccept. They change the user's file of accepted problems, and nothing in Pulse.

import { invalidArguments } from "../../base/failure.ts";
import { countBy } from "../../base/lists.ts";
import {
  entriesForProblem,
  problemToAccept,
  readTerms,
  removeAcceptances,
  storeAcceptances,
} from "../../fleet/answers/accept.ts";
import { type Item, toItem } from "../../fleet/answers/item.ts";
import { judge } from "../../fleet/judge/judge.ts";
import { handleOf } from "../../fleet/judge/problem.ts";
import { type Acceptance, readAcceptances } from "../../fleet/kept/accepted-file.ts";
import { tidy } from "../../fleet/model/names.ts";
import { about } from "../../fleet/present/redact.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScope } from "../../fleet/resolve/scope.ts";
import type { Call, Proposal } from "../../runtime/tool.ts";
import { LINE_LENGTH, question, short } from "../../runtime/writes/question.ts";

/** What the user is shown is what is stored, even if the problem gets worse before they answer. */
interface Plan {
  handle: string;
  entries: Acceptance[];
  item: Item;
}

interface Outcome extends Pick<Item, "alert" | "resource"> {
  success: boolean;
  error?: string;
  message?: string;
  change: "accept" | "unaccept";
  about: string | undefined;
  states: Record<string, number>;
  until?: string | undefined;
}

export async function proposeAcceptance(
  asked: { alert: string; for?: string | undefined; reason?: string | undefined },
  call: Call,
): Promise<Proposal<Plan>> {
  if (asked.for === undefined)
    throw invalidArguments('accept needs for: a length such as "30d". Ask the user how long.');
  const terms = readTerms(asked, call.clock.now());
  let entries: Acceptance[] = [];
  const item = await call.pulse.fleet.answer(call, async (survey) => {
    // Nobody should be asked about a change that cannot be stored.
    readAcceptances(survey.options.files.accepted);
    const problem = await problemToAccept(survey, tidy(asked.alert));
    entries = entriesForProblem(problem, terms);
    return toItem(problem, survey.now);
  });
  const { severity, resource, message, notice, alert: handle = "" } = item;
  const problems = entries.length > 1 ? `${entries.length} ${severity} problems` : `a ${severity} problem`;
  return {
    question: question(
      `Accept ${problems} of ${short(resource.name ?? "unnamed", 24)} for ${short(asked.for, 12)}?`,
      short(message ?? notice, LINE_LENGTH),
      short(`Reason: ${terms.reason}`, LINE_LENGTH),
      `It leaves every report's verdict until ${terms.until?.slice(0, 10)}, or until it gets worse.`,
    ),
    plan: { handle, entries, item },
  };
}

export async function accept(survey: Survey, { entries, item }: Plan, call: Call): Promise<Outcome> {
  call.beginLocalWrite();
  await storeAcceptances(survey.options.files, entries);
  const { alert, resource, message } = item;
  const states = { accepted: entries.length };
  return { success: true, change: "accept", alert, resource, about: message, states, until: entries[0]?.until };
}

export async function unaccept(survey: Survey, handle: string, call: Call): Promise<Outcome> {
  const before = await problemToAccept(survey, tidy(handle));
  call.beginLocalWrite();
  await removeAcceptances(survey.options.files, before);

  const { problemsOf } = await judge(survey, readScope(survey, undefined));
  const handles = new Set((before.members ?? [before]).map(handleOf));
  const states = countBy(
    problemsOf(() => true).filter((problem) => handles.has(handleOf(problem))),
    ({ state }) => state,
  );
  const message =
    "The user has accepted its whole check, which this does not undo. They can, with pulse-mcp accept --undo.";
  const outcome = states.accepted ? { success: false, error: "not_applied", message } : { success: true };
  const result = { ...outcome, change: "unaccept" as const, states };
  const item = toItem(before, survey.now);
  return { ...about(before, () => result), ...result, alert: item.alert, resource: item.resource, about: item.message };
}
