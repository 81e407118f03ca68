// Thirty guests whose backups fail for one reason would bury everything else, so they are told as one item.

import { distinct, groupBy, lowest } from "../../base/lists.ts";
import type { Topic } from "../checks/symptom.ts";
import { isNotable } from "../checks/symptom.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { isGuest, isHost, isStore } from "../model/types.ts";
import type { Problem } from "./problem.ts";
import { bySoonest, byUrgency, daysLeftOf } from "./problem.ts";

/** Two problems are worth a row each. A doubt about a guest's backups has no details, so two of those are not. */
const FEWEST = 3;
const FEWEST_BACKUP_WARNINGS = 2;
/** What runs out has a date of its own, which is what a person needs, and a group has room for only a few dates. */
const FEWEST_WITH_DATES = 11;

/** `problems` are those of one scope, and `asked` is that scope's resource, if it has one. The worst come first. */
export function groupAlike(problems: Problem[], asked?: Resource): Problem[] {
  const items = [...groupBy(problems, (problem) => likenessOf(problem) ?? problem).values()].flatMap((members) => {
    const [first] = members;
    return members.length < fewestLike(first) ? members : toGroup(members, topicOfGroup(first, asked));
  });
  return items.sort(byUrgency);
}

function fewestLike(problem: Problem): number {
  if (daysLeftOf(problem) !== undefined) return FEWEST_WITH_DATES;
  return problem.kind === "backup" && problem.severity !== "critical" ? FEWEST_BACKUP_WARNINGS : FEWEST;
}

/** A group in an answer about one host has another handle than the fleet's, since it has fewer members. */
export function topicOfGroup(member: Problem, asked: Resource | undefined): Topic {
  return { check: member.topic.check, about: `like problems in ${asked?.id ?? "the fleet"}`, part: likenessOf(member) };
}

/** Equal for problems that are alike. It is absent for one that must stay an item of its own. */
export function likenessOf(problem: Problem): string | undefined {
  const { resource, topic, severity, state, symptoms, findings } = problem;
  // Naming a local-only resource in a group would say what is wrong with it.
  if (!resource || !isShown(problem)) return undefined;
  // What went down with a host, and what Patrol has written, would be lost.
  if (findings.length > 0 || problem.lost?.length || symptoms.some(({ follows }) => follows)) return undefined;
  const notable = symptoms.filter(isNotable);
  // Alerts come and go with the fault, so they count only where nothing else tells of it.
  const ofRows = notable.filter(({ alert }) => !alert);
  const signs = (ofRows.length > 0 ? ofRows : notable).map(
    ({ alert, rule, variant = "" }) => `${alert?.kind ?? rule}:${variant}`,
  );
  // A group is told with the reason and the end of its first member.
  const standing = distinct([state, problem.acceptance?.reason, problem.acceptance?.until, problem.cameBack]);
  return signs.length > 0 ? [topic.check, severity, ...standing, ...distinct(signs).sort()].join(" ") : undefined;
}

function toGroup(members: [Problem, ...Problem[]], topic: Topic): Problem {
  members.sort(bySoonest);
  const resources = distinct(members.map(({ resource }) => resource));
  return {
    ...members[0],
    topic,
    resource: undefined,
    subject: {
      id: undefined,
      name: resources.length === 1 ? resources[0]?.name : `${resources.length} ${nounFor(resources)}`,
    },
    since: lowest(members.map(({ since }) => since)),
    symptoms: members.flatMap(({ symptoms }) => symptoms),
    alerts: members.flatMap(({ alerts }) => alerts),
    members,
  };
}

const NOUNS: [noun: string, fits: (resource: Resource) => boolean][] = [
  ["guests", isGuest],
  ["hosts", isHost],
  ["stores", isStore],
  ["disks", ({ type }) => type === "physical_disk"],
  ["containers", ({ type }) => type === "app-container"],
  ["services", ({ type }) => type === "docker-service"],
  ["pods", ({ type }) => type === "pod"],
];

function nounFor(resources: Resource[]): string {
  return NOUNS.find(([, fits]) => resources.every(fits))?.[0] ?? "resources";
}
