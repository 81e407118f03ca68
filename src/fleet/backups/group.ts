// Thirty guests with no backup would bury everything else, so they become one item that names them.
import { groupBy, lowest } from "../../base/lists.ts";
import { isNotable, type Symptom } from "../checks/symptom.ts";
import type { Problem } from "../judge/problem.ts";
import { isShown } from "../model/privacy.ts";
import { isGuest } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import type { BackupProblem } from "./details.ts";

const MAX_NAMES = 10;

const TITLES: Partial<Record<BackupProblem, string>> = {
  failed: "Backup failed",
  verification_failed: "Backup failed verification",
  warning: "Backup ended with warnings",
  no_backup: "No backup",
  unprotected: "No backup",
  stale: "Backups have stopped or are old",
  attention: "Backups need attention",
  unknown: "Backups in an unknown state",
};

/** Makes one problem of the guests' backup problems that are alike. It keeps the order of `problems`. */
export function groupBackupProblems(problems: Problem[]): Problem[] {
  const groups = groupBy(problems, (problem) => {
    const title = titleOf(problem);
    return title ? `${title} ${problem.severity} ${problem.state}` : problem;
  });
  return [...groups].map(([key, alike]) => (alike.length > 1 ? asOne(`backups: ${key}`, alike) : alike[0]));
}

/** Gives `undefined` for a problem that must stay an item of its own. */
function titleOf(problem: Problem): string | undefined {
  const { resource, severity, symptoms } = problem;
  // Naming a local-only guest under a title would say what is wrong with it.
  if (!resource || !isGuest(resource) || !isShown(problem)) return undefined;
  const notable = symptoms.filter(isNotable);
  const kind = notable[0]?.backup?.problem;
  if (!kind || notable.some((symptom) => symptom.kind !== "backup")) return undefined;
  // A critical failure has a reason to tell. Backups that stop for many guests at once have none, and one cause.
  const hasOnlyStopped = notable.every(({ backup }) => backup?.problem === "stale");
  return severity !== "critical" || hasOnlyStopped ? TITLES[kind] : undefined;
}

function asOne(cause: string, alike: [Problem, ...Problem[]]): Problem {
  const [first] = alike;
  const guests = alike.flatMap(({ resource }) => resource ?? []);
  const message = `${titleOf(first)}: ${namesOf(guests, MAX_NAMES)}.`;
  const { severity } = first;
  const headline: Symptom = { kind: "backup", cause, severity, message, resource: undefined, headline: true };
  return {
    ...first,
    cause,
    kind: "backup",
    resource: undefined,
    subject: { id: undefined, name: `${guests.length} guests` },
    since: lowest(alike.map(({ since }) => since)),
    symptoms: [headline, ...alike.flatMap(({ symptoms }) => symptoms)],
  };
}
