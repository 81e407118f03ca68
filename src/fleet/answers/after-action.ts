// Pulse's own check of an action ignores a container's health. This judges the resource by its next reading.

import { cancelled, toFailure } from "../../base/failure.ts";
import { isoSeconds, SECOND } from "../../base/time.ts";
import type { After } from "../../pulse/actions/after.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { runChecks } from "../checks/catalogue.ts";
import { hasEffect, isNotable, type Symptom, sentenceOf } from "../checks/symptom.ts";
import { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { ActionVerdict } from "../model/recent-actions.ts";
import {
  type ActionRun,
  isSameContainer,
  mayOverlap,
  predates,
  readingTimeOf,
  STATES_OF_HAVING_RUN,
} from "../model/recent-actions.ts";
import type { Resource } from "../model/resource.ts";
import { about, shorten } from "../present/redact.ts";
import { inventoryAtHand, readContainersLike, readResource } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";

/** The pauses grow by a second up to this, so that one wait costs about a dozen requests. */
const LONGEST_PAUSE = 4 * SECOND;
/** No look begins later than this before the deadline. */
const TIME_FOR_A_LOOK = SECOND;
const LEAVES_IT_UP = ["start", "restart", "update"];
const LEAVES_IT_DOWN = ["stop", "shutdown"];

export interface AfterAction {
  verdict: ActionVerdict;
  after?: After;
}

interface Look {
  found: AfterAction;
  isFinal: boolean;
  resource?: Resource;
}

/** Looks once. With `onWait` it goes on looking until a reading decides, or the survey's time is up. */
export async function afterAction(survey: Survey, run: ActionRun, onWait?: () => void): Promise<AfterAction> {
  const { clock, limits } = survey;
  let best: AfterAction | undefined;
  for (let looks = 1; ; looks++) {
    const { found, isFinal } = await look(survey, run);
    // A reading that says "starting" is worth more than a later look that failed.
    if (!best?.after?.at || found.after?.at || isFinal) best = found;
    const timeLeft = limits.deadline - TIME_FOR_A_LOOK - clock.monotonic();
    if (isFinal || !onWait || timeLeft <= 0) return best;
    onWait();
    await clock.sleep(Math.min(looks * SECOND, LONGEST_PAUSE, timeLeft), limits.signal);
    if (limits.signal?.aborted) throw cancelled();
    if (clock.monotonic() >= limits.deadline) return best;
  }
}

/** For an action that ended a while ago. A reading says nothing of it once another has been run on its resource. */
export async function inHindsight(survey: Survey, run: ActionRun): Promise<AfterAction> {
  const { found, resource } = await look(survey, run);
  if (!resource || !found.after?.at) return found;
  const route = { ...RESOURCE_CONTEXT, path: fillPath(RESOURCE_CONTEXT.path, { id: resource.id }) };
  const { recentActions } = await survey.getFresh(route);
  const isOvertaken = recentActions.some(
    ({ id, state = "", updatedAt = 0 }) =>
      id !== run.actionId && STATES_OF_HAVING_RUN.includes(state) && updatedAt > run.endedAt,
  );
  return isOvertaken ? withoutReading(run, "A later action has been run on it, so its readings tell of that.") : found;
}

function withoutReading({ verb = "" }: ActionRun, notice: string): AfterAction {
  const isJudged = [...LEAVES_IT_UP, ...LEAVES_IT_DOWN].includes(verb);
  return { verdict: isJudged ? "not-known" : "unjudged", after: { notice } };
}

async function look(survey: Survey, run: ActionRun): Promise<Look> {
  const noReading = (notice: string, isFinal = false): Look => ({ found: withoutReading(run, notice), isFinal });
  try {
    const resource = await readOutcomeOf(survey, run);
    if (!resource && makesNewContainer(run)) return noReading("Its host lists no container of that name now.");
    if (!resource) return noReading("Pulse no longer lists it under this id.", true);
    const found = judgeReading(resource, run, survey.now);
    if (predates(resource, run) || mayLag(resource, run, found))
      return noReading("No reading newer than the action has come yet.");
    return { found, resource, isFinal: found.verdict !== "not-known" };
  } catch (error) {
    const { code } = toFailure(error);
    return noReading(`The resource could not be read (${code}).`, code === "missing_scope");
  }
}

function makesNewContainer({ verb, resourceId }: ActionRun): boolean {
  return verb === "update" && resourceId.startsWith("app-container-");
}

/** The resource whose reading shows what an action did. After an update, the old id may be that of a stopped backup. */
async function readOutcomeOf(survey: Survey, run: ActionRun): Promise<Resource | undefined> {
  const name = run.before?.name;
  if (!makesNewContainer(run) || !name) return readResource(survey, run.resourceId);
  const same = (await readContainersLike(survey, name)).filter((each) => isSameContainer(each, run));
  const container = same.find(({ id }) => id !== run.resourceId) ?? same[0];
  if (container && inventoryAtHand(survey)?.get(container.id) === undefined) survey.reads.forget(RESOURCES.path);
  return container;
}

/** Proxmox takes some seconds to list a guest's new state, so bad news from it counts only after those. */
function mayLag(resource: Resource, run: ActionRun, { verdict }: AfterAction): boolean {
  const isBad = verdict === "down-or-unhealthy" || verdict === "still-up";
  return isBad && resource.type !== "app-container" && mayOverlap(resource, run);
}

function judgeReading(resource: Resource, run: ActionRun, now: number): AfterAction {
  const { status, row } = resource;
  const isDown = status === "offline";
  // Being stopped is a minor symptom, because it is often meant.
  const symptom = runChecks({ inventory: new Inventory([resource], false), now }, [resource]).find(
    (each) => keepsItFromWork(each) && (isDown || isNotable(each)),
  );
  const readAt = readingTimeOf(resource);
  const after = {
    ...about(resource, (notice) => ({ notice })),
    resourceId: resource.id === run.resourceId ? undefined : resource.id,
    at: readAt === undefined ? undefined : isoSeconds(readAt),
    status,
    // Redaction would let this one pass, because an alert's `state` is public.
    state: isShown(resource) ? (row.docker?.containerState ?? row.proxmox?.runtimeStatus) : undefined,
    // A stopped container keeps the result of its last health check.
    health: isDown ? undefined : row.docker?.health,
    message: symptom && shorten(sentenceOf(symptom), 100),
  };
  return { verdict: verdictOf(resource, run, symptom), after };
}

/** A full disk, say, is not the action's failure. Nor is a fault that Pulse's status ignores, such as of one service. */
function keepsItFromWork(symptom: Symptom): boolean {
  return hasEffect(symptom, "down", "failing") && !symptom.besideStatus;
}

function verdictOf({ status, row }: Resource, run: ActionRun, symptom: Symptom | undefined): ActionVerdict {
  const { verb = "", before } = run;
  // An update starts the new container only if the old one was running.
  if (verb === "update" && before?.status === "offline" && status === "offline") return "unjudged";
  if (!LEAVES_IT_UP.includes(verb) && !LEAVES_IT_DOWN.includes(verb)) return "unjudged";
  if (status === "unknown") return "not-known";
  if (LEAVES_IT_DOWN.includes(verb)) return status === "offline" ? "as-intended" : "still-up";
  if (symptom || status === "offline") return "down-or-unhealthy";
  return row.docker?.health === "starting" ? "not-known" : "as-intended";
}
