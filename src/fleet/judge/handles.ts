import { Failure } from "../../base/failure.ts";
import { distinct, groupBy } from "../../base/lists.ts";
import type { Topic } from "../checks/symptom.ts";
import { groupOfTag, isGroup, tagsOf } from "../model/groups.ts";
import { Scope } from "../model/scope.ts";
import { isGuest, isStore } from "../model/types.ts";
import type { Survey } from "../read/survey.ts";
import { readScope } from "../resolve/scope.ts";
import { groupAlike, likenessOf, topicOfGroup } from "./alike.ts";
import { type Judgement, judge } from "./judge.ts";
import type { PlacedSymptom, Problem } from "./problem.ts";
import { handleOf } from "./problem.ts";

/** The problem that a handle, or a finding's id, stands for. Throws unless all of its alerts are known. */
export async function problemOfHandle(survey: Survey, given: string): Promise<Problem> {
  const judgement = await judge(survey, readScope(survey, undefined));
  const { alerts, scope } = judgement;
  const problem = await findHandle(survey, judgement, given);
  const isOnlyFinding = problem?.symptoms.every(({ finding }) => finding);
  const wasAllRead = alerts?.whole && (scope.inventory.whole || (problem && isOfOneResource(problem)));
  if (!wasAllRead && !isOnlyFinding) {
    const what = alerts?.whole ? "resources" : "alerts";
    const why = survey.whyUnread(what)?.why ?? "";
    throw new Failure("alerts_unavailable", `Nothing was changed, because not all ${what} could be read. ${why}`);
  }
  if (problem) return problem;
  const message = "No problem has that handle; it may have ended. Take the `alert` of an item of get_attention.";
  throw new Failure("alert_not_found", message);
}

/** The same in a judgement of the whole fleet, for a caller that changes no alert. */
export async function findHandle(survey: Survey, judgement: Judgement, given: string): Promise<Problem | undefined> {
  return findProblem(judgement, given) ?? findGroupOfScope(survey, judgement, given);
}

function findProblem({ problems, problemsOf }: Judgement, given: string): Problem | undefined {
  const isGiven = (problem: Pick<Problem, "topic" | "resource">): boolean => handleOf(problem) === given.toLowerCase();
  const whole = [...groupAlike(problems), ...problemsOf(() => true)].find(isGiven);
  // A fault that has joined another still answers to its own handle, which is the one that an event gave it.
  const isOfGivenPart = ({ topic, explainedBy, resource, finding, follows }: PlacedSymptom): boolean =>
    finding?.id === given ||
    [topic, ...(follows ? explainedBy : [])].some((each) => isGiven({ topic: each, resource }));
  return whole ?? problemsOf(isOfGivenPart)[0];
}

/** The handle may be that of a group of like problems in an answer about one host, store or cluster. */
async function findGroupOfScope(
  survey: Survey,
  { problems, scope: { inventory } }: Judgement,
  given: string,
): Promise<Problem | undefined> {
  const examples = [...groupBy(problems, likenessOf).values()].map(([first]) => first);
  const isGiven = (topic: Topic): boolean => handleOf({ topic, resource: undefined }) === given.toLowerCase();
  const parentIds = new Set(inventory.all.flatMap((each) => [each.links.parentId, inventory.hostOf(each)?.id]));
  const tags = distinct(inventory.all.flatMap(tagsOf)).map((tag) => groupOfTag(tag, []));
  const asked = [...inventory.all, ...inventory.groups.unlisted, ...tags]
    .filter((each) => parentIds.has(each.id) || isGroup(each) || isStore(each))
    .find((each) => examples.some((example) => isGiven(topicOfGroup(example, each))));
  if (!asked) return undefined;
  const ofScope = await judge(survey, Promise.resolve(new Scope(inventory, asked)));
  return groupAlike(ofScope.problems, asked).find(({ topic }) => isGiven(topic));
}

/** The alerts of a host, a pool or a workload are spread over several resources, of which a cut inventory may lack some. */
function isOfOneResource({ resource, topic }: Problem): boolean {
  if (!resource || topic.about !== resource.id || topic.workload) return false;
  return isGuest(resource) || ["app-container", "physical_disk"].includes(resource.type);
}
