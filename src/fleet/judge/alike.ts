// Thirty guests with no backup would bury everything else, so they become one item that names them.
import { distinct, groupBy, lowest } from "../../base/lists.ts";
import { isNotable } from "../checks/symptom.ts";
import type { BackupProblem } from "../model/backup.ts";
import { isShown } from "../model/privacy.ts";
import { isGuest } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import type { Problem } from "./problem.ts";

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
export function groupAlike(problems: Problem[]): Problem[] {
  const groups = groupBy(problems, (problem) => {
    const title = titleOf(problem);
    return title ? `${title} ${problem.severity} ${problem.state}` : problem;
  });
  return [...groups].map(([key, members]) => {
    const [first] = members;
    if (members.length === 1) return first;
    return {
      ...first,
      topic: { check: first.topic.check, about: `all alike: ${key}` },
      resource: undefined,
      subject: { id: undefined, name: `${members.length} guests` },
      since: lowest(members.map(({ since }) => since)),
      symptoms: members.flatMap(({ symptoms }) => symptoms),
      members,
    };
  });
}

export function describeAlike(members: Problem[]): string {
  const guests = distinct(members.map(({ resource }) => resource));
  return `${members[0] && titleOf(members[0])}: ${namesOf(guests, MAX_NAMES)}.`;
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
