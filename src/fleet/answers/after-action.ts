// Pulse's own check of an action ignores a container's health. This judges the resource by its next reading.

import { cancelled, toFailure } from "../../base/failure.ts";
import { isoSeconds, SECOND } from "../../base/time.ts";
import type { After } from "../../pulse/actions/after.ts";
import { runChecks } from "../checks/catalogue.ts";
import { hasEffect, isNotable, type Symptom, sentenceOf } from "../checks/symptom.ts";
import { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { type ActionRun, mayOverlap, predates, readingTimeOf } from "../model/recent-actions.ts";
import type { Resource } from "../model/resource.ts";
import { about, shorten } from "../present/redact.ts";
import { readResource } from "../read/inventory.ts";
import type { Survey } from "../read/survey.ts";

/** The pauses grow by a second up to this, so that one wait costs about a dozen requests. */
const LONGEST_PAUSE = 4 * SECOND;
/** No look begins later than this before the deadline. */
const TIME_FOR_A_LOOK = SECOND;
const LEAVES_IT_UP = ["start", "restart", "update"];
const LEAVES_IT_DOWN = ["stop", "shutdown"];

export interface AfterAction {
  /** `unjudged` is for an action, such as cleaning a cache, that says nothing about whether its resource is up. */
  verdict: "as-intended" | "down-or-unhealthy" | "still-up" | "not-known" | "unjudged";
  after: After;
}

/** Looks once. With `onWait` it goes on looking until a reading decides, or the survey's time is up. */
export async function afterAction(survey: Survey, run: ActionRun, onWait?: () => void): Promise<AfterAction> {
  const { clock, limits } = survey;
  let best: AfterAction | undefined;
  for (let looks = 1; ; looks++) {
    const { found, isFinal } = await look(survey, run);
    // A reading that says "starting" is worth more than a later look that failed.
    if (!best?.after.at || found.after.at || isFinal) best = found;
    const timeLeft = limits.deadline - TIME_FOR_A_LOOK - clock.monotonic();
    if (isFinal || !onWait || timeLeft <= 0) return best;
    onWait();
    await clock.sleep(Math.min(looks * SECOND, LONGEST_PAUSE, timeLeft), limits.signal);
    if (limits.signal?.aborted) throw cancelled();
    if (clock.monotonic() >= limits.deadline) return best;
  }
}

async function look(survey: Survey, run: ActionRun): Promise<{ found: AfterAction; isFinal: boolean }> {
  const isJudged = [...LEAVES_IT_UP, ...LEAVES_IT_DOWN].includes(run.verb ?? "");
  const noReading = (notice: string, isFinal = false): { found: AfterAction; isFinal: boolean } => ({
    found: { verdict: isJudged ? "not-known" : "unjudged", after: { notice } },
    isFinal,
  });
  try {
    const resource = await readResource(survey, run.resourceId);
    if (!resource) return noReading("Pulse does not list it under this id now. An update gives it a new one.", true);
    const found = judgeReading(resource, run, survey.now);
    if (predates(resource, run) || mayLag(resource, run, found))
      return noReading("No reading newer than the action has come yet.");
    return { found, isFinal: found.verdict !== "not-known" };
  } catch (error) {
    const { code } = toFailure(error);
    return noReading(`The resource could not be read (${code}).`, code === "missing_scope");
  }
}

/** Proxmox takes some seconds to list a guest's new state, so bad news from it counts only after those. */
function mayLag(resource: Resource, run: ActionRun, { verdict }: AfterAction): boolean {
  const isBad = verdict === "down-or-unhealthy" || verdict === "still-up";
  return isBad && resource.type !== "app-container" && mayOverlap(resource, run);
}

function judgeReading(resource: Resource, { verb = "" }: ActionRun, now: number): AfterAction {
  const { status, row } = resource;
  const isDown = status === "offline";
  // Being stopped is a minor symptom, because it is often meant.
  const symptom = runChecks({ inventory: new Inventory([resource], false), now }, [resource]).find(
    (each) => keepsItFromWork(each) && (isDown || isNotable(each)),
  );
  const readAt = readingTimeOf(resource);
  const after = {
    ...about(resource, (notice) => ({ notice })),
    at: readAt === undefined ? undefined : isoSeconds(readAt),
    status,
    // Redaction would let this one pass, because an alert's `state` is public.
    state: isShown(resource) ? (row.docker?.containerState ?? row.proxmox?.runtimeStatus) : undefined,
    // A stopped container keeps the result of its last health check.
    health: isDown ? undefined : row.docker?.health,
    message: symptom && shorten(sentenceOf(symptom), 100),
  };
  return { verdict: verdictOf(resource, verb, symptom), after };
}

/** A full disk, say, is not the action's failure. Nor is a fault that Pulse's status ignores, such as of one service. */
function keepsItFromWork(symptom: Symptom): boolean {
  return hasEffect(symptom, "down", "failing") && !symptom.besideStatus;
}

function verdictOf({ status, row }: Resource, verb: string, symptom: Symptom | undefined): AfterAction["verdict"] {
  if (!LEAVES_IT_UP.includes(verb) && !LEAVES_IT_DOWN.includes(verb)) return "unjudged";
  if (status === "unknown") return "not-known";
  if (LEAVES_IT_DOWN.includes(verb)) return status === "offline" ? "as-intended" : "still-up";
  if (symptom || status === "offline") return "down-or-unhealthy";
  return row.docker?.health === "starting" ? "not-known" : "as-intended";
}
