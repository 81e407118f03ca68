// Things that were done to a resource or its host: a restart, a stop, a move or an action.

import { distinct, lowest } from "../../base/lists.ts";
import { DAY, MINUTE, SECOND } from "../../base/time.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { readingTimeOf, STATES_OF_HAVING_RUN } from "../model/recent-actions.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import { instant, overlap, overlaps, type Period } from "../model/series.ts";
import { isHost } from "../model/types.ts";
import { exactSpan } from "../present/figures.ts";
import { type Change, readTimeline, TIMELINE_KEPT_FOR, type TimelineRow, toChanges } from "../read/changes.ts";
import type { Predecessor } from "../read/replacements.ts";
import { noteUnknownPast, readPredecessors, wasMadeSince, withPredecessors } from "../read/replacements.ts";
import { type Cause, type Findings, type Question, STRENGTH } from "./cause.ts";
import { hasLoad } from "./neighbours.ts";

/** Something that happened this shortly before the moment that was asked about is very likely what was noticed. */
const JUST_BEFORE = 15 * MINUTE;
/** An action is ranked just before the restart that it led to. */
const AHEAD_OF_ITS_RESTART = 0.1;
/** Pulse gives a resource's newest actions, up to this many, and none from over a week ago. */
const MAX_ACTIONS = 10;

export interface Happening {
  resource: Resource;
  change: Change;
  /** Oldest first. */
  times: number[];
}

export async function readChanges({
  survey,
  period,
  now,
}: Pick<Question, "survey" | "period" | "now">): Promise<TimelineRow[]> {
  if (now - period.from > TIMELINE_KEPT_FOR)
    survey.note({
      source: "changes",
      code: "missing",
      what: "state changes",
      why: "Pulse keeps them for only 30 days.",
    });
  return (await readTimeline(survey, period.from)) ?? [];
}

/** The same for one resource. That of a container includes what happened to those that it has replaced. */
export async function readPastOf(
  asked: Pick<Question, "survey" | "period" | "now">,
  resource: Resource,
  inventory: Inventory,
): Promise<{ timeline: TimelineRow[]; predecessors: Predecessor[] }> {
  const { survey, period } = asked;
  const timeline = await readChanges(asked);
  const predecessors = await readPredecessors(survey, [resource], timeline, period.from);
  noteUnknownPast(survey, resource, predecessors, timeline, period.from);
  return { timeline: withPredecessors(timeline, predecessors, inventory, period.from), predecessors };
}

/** What the timeline has for each of some resources themselves, within the period. */
export function findHappenings(
  resources: Resource[],
  timeline: TimelineRow[],
  inventory: Inventory,
  { period, now }: Question,
): Happening[] {
  const inPeriod = timeline.filter(({ observedAt = 0 }) => overlaps(period, instant(observedAt)));
  return resources.flatMap((resource) => {
    const scope = new Scope(inventory, resource);
    const own = inPeriod.filter(({ resourceId }) => inventory.ownerOf({ id: resourceId })?.id === resource.id);
    return toChanges(own, scope, now).map((change) => {
      const rows = own.filter((row) => toChanges([row], scope, now)[0]?.what === change.what);
      return { resource, change, times: rows.map(({ observedAt = now }) => observedAt).sort((a, b) => a - b) };
    });
  });
}

export async function findEvents(
  question: Question,
  happenings: Happening[],
  predecessors: Predecessor[],
): Promise<Findings> {
  const { survey, subject, host, period } = question;
  const { resource } = subject;
  const actions = await readActions(question, predecessors);
  const logged = happenings.flatMap((happening) => toCause(happening, question) ?? []);
  const starts = distinct([resource, host?.resource]).flatMap((each) => unloggedStart(each, logged, question) ?? []);
  const causes = [...actions.causes, ...logged, ...starts];
  if (causes.length > 0 || survey.isUnchecked("changes")) return { causes };

  const wasUp = wasUpThroughout(resource, period);
  if (startTime(resource) !== undefined && !wasUp) {
    const why = "Its uptime does not cover the period, and Pulse does not log every restart.";
    survey.note({ source: "changes", code: "missing", resources: [resource], what: "its restarts", why });
  }
  const what = [...(wasUp ? ["restarted", "stopped"] : []), "moved", ...(actions.areAll ? ["acted on"] : [])];
  const inWords = what.length > 1 ? `${what.slice(0, -1).join(", ")} or ${what.at(-1)}` : what[0];
  const hasNoUptime = hasLoad(resource) && startTime(resource) === undefined;
  return {
    causes,
    ruledOut: [`It was not ${inWords}.`],
    notCovered: [hasNoUptime && "A quick restart: Pulse has no uptime for it."],
  };
}

/** The same for the hosts of a group. */
export function findEventsOfHosts(question: Question, group: Scope, timeline: TimelineRow[]): Findings {
  const hosts = group.resources.filter(isHost);
  const shown = hosts.filter(isShown);
  const logged = findHappenings(shown, timeline, group.inventory, question).flatMap(
    (each) => toCause(each, question) ?? [],
  );
  const causes = [...logged, ...shown.flatMap((host) => unloggedStart(host, logged, question) ?? [])];
  const wereAllUp = hosts.length > 0 && hosts.every((host) => isShown(host) && wasUpThroughout(host, question.period));
  const isNormal = wereAllUp && causes.length === 0 && !question.survey.isUnchecked("changes");
  return { causes, ruledOut: [isNormal && "None of its hosts restarted or went offline."] };
}

function startTime(resource: Resource): number | undefined {
  const readAt = readingTimeOf(resource);
  return resource.uptime && readAt ? readAt - resource.uptime * SECOND : undefined;
}

function wasUpThroughout(resource: Resource, { from, to }: Period): boolean {
  return (startTime(resource) ?? Infinity) < from && (resource.staleSince ?? Infinity) >= to;
}

/** Before 6.7 Pulse logs no restart of a guest or a host, and no version logs that of a container that was replaced. */
function unloggedStart(resource: Resource, logged: Cause[], question: Question): Cause | undefined {
  const time = startTime(resource);
  if (time === undefined || !overlaps(question.period, instant(time))) return undefined;
  const period = instant(time);
  // A move starts the uptime anew, too.
  const isLogged = logged.some(
    (each) => each.resource === resource && each.period && overlap(each.period, period) > -JUST_BEFORE,
  );
  if (isLogged) return undefined;
  const message = `${nameInSentence(resource, question)} was started or restarted: it has been up for ${exactSpan(question.now - time)}.`;
  return { kind: "restart", resource, period, strength: strengthAt(period, question), message };
}

function nameInSentence({ id, name }: Resource, { subject }: Question): string {
  return id === subject.resource.id ? "It" : `Its host ${name}`;
}

function toCause({ resource, change, times }: Happening, question: Question): Cause | undefined {
  const period = { from: times[0] ?? question.now, to: times.at(-1) ?? question.now };
  const who = nameInSentence(resource, question);
  const often = times.length > 1 ? ` ${times.length} times` : "";
  const cause = { resource, period, strength: strengthAt(period, question) };
  if (change.what === "restart") return { ...cause, kind: "restart", message: `${who} restarted${often}.` };
  if (change.what === "moved")
    return { ...cause, kind: "move", message: `${who} moved from ${change.from} to ${change.to}.` };
  if (change.what === "command")
    return { ...cause, kind: "action", message: `A command was run on ${resource.name}${often}.` };
  if (change.what === "updated" || change.what === "replaced") {
    const message = `${who} was ${change.what}${often}. ${change.message}`;
    return { ...cause, kind: "update", strength: cause.strength + AHEAD_OF_ITS_RESTART, message };
  }
  if (change.what !== "state") return undefined;
  if (change.to === "offline") {
    const isStillOffline = !change.ended && resource.status === "offline";
    const outage = isStillOffline ? { from: period.to, to: question.now } : period;
    const message = change.ended ? `${who} was offline, and came back.` : `${who} went offline.`;
    return { ...cause, kind: "restart", period: outage, strength: STRENGTH.down, message };
  }
  return change.from === "offline"
    ? { ...cause, kind: "restart", message: `${who} was offline, and came back.` }
    : undefined;
}

/** `areAll` says whether Pulse's list reaches back over the whole period. */
async function readActions(
  question: Question,
  predecessors: Predecessor[],
): Promise<{ causes: Cause[]; areAll: boolean }> {
  const { survey, period, now } = question;
  const { resource } = question.subject;
  const path = fillPath(RESOURCE_CONTEXT.path, { id: resource.id });
  const listed = (await survey.read("its recent actions", { ...RESOURCE_CONTEXT, path }))?.recentActions;
  // An update that succeeded is told as a change.
  const ofPredecessors = predecessors
    .flatMap(({ actions }) => actions)
    .filter(({ verb, state }) => verb !== "update" || state !== "completed")
    .map(({ verb, state, endedAt }) => ({ capabilityName: verb, state, updatedAt: endedAt }));
  const ran = [...(listed ?? []), ...ofPredecessors].filter(({ state = "" }) => STATES_OF_HAVING_RUN.includes(state));
  const toAction = (time: number, message: string): Cause[] => {
    const strength = strengthAt(instant(time), question) + AHEAD_OF_ITS_RESTART;
    return overlaps(instant(time), period)
      ? [{ kind: "action", resource, period: instant(time), strength, message }]
      : [];
  };
  // Pulse's clock may be a little ahead, and an action that has only just run must still count.
  const ofPulse = ran.flatMap(({ capabilityName = "an action", state, updatedAt = 0 }) =>
    toAction(Math.min(now, updatedAt), `Pulse ran the action ${capabilityName} on it: ${state}.`),
  );
  const sentFromHere = survey.reads.actions.all
    .filter(({ resourceId }) => resourceId === resource.id)
    .flatMap(({ verb = "an action", endedAt }) =>
      toAction(Math.min(now, endedAt), `The action ${verb} was sent for it.`),
    );
  const oldest = listed?.length === MAX_ACTIONS ? lowest(listed.map(({ updatedAt }) => updatedAt)) : now - 7 * DAY;
  return {
    causes: ofPulse.length > 0 ? ofPulse : sentFromHere,
    areAll: listed !== undefined && (oldest ?? now) <= period.from && !wasMadeSince(resource, period.from),
  };
}

function strengthAt(period: Period, { moment }: Question): number {
  const wasNoticed = moment && overlaps(period, { from: moment - JUST_BEFORE, to: moment + JUST_BEFORE / 3 });
  return wasNoticed ? STRENGTH.down : STRENGTH.burdened;
}
