// Things that were done to a resource or its host: a restart, a stop, a move or an action.

import { MINUTE } from "../../base/time.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import type { Resource } from "../model/resource.ts";
import { Scope } from "../model/scope.ts";
import type { Period } from "../model/series.ts";
import { overlaps } from "../model/series.ts";
import { isHost } from "../model/types.ts";
import { type Change, type TimelineRow, toChanges } from "../read/changes.ts";
import type { Survey } from "../read/survey.ts";
import { type Case, type Cause, type Inquiry, STRENGTH } from "./cause.ts";

/** Something that happened this shortly before the moment that was asked about is very likely what was noticed. */
const JUST_BEFORE = 15 * MINUTE;
/** An action is ranked just before the restart that it led to. */
const AHEAD_OF_ITS_RESTART = 0.1;
const STATES_OF_HAVING_RUN = ["executing", "completed", "failed"];

export interface Happening {
  resource: Resource;
  change: Change;
  /** Oldest first. */
  times: number[];
}

/** What the timeline has for each of some resources themselves, within a period. */
export function happeningsOf(
  resources: Resource[],
  timeline: TimelineRow[],
  inventory: Inventory,
  { period, now }: Case,
): Happening[] {
  const inPeriod = timeline.filter(({ observedAt = 0 }) => overlaps(period, { from: observedAt, to: observedAt }));
  return resources.flatMap((resource) => {
    const scope = new Scope(inventory, resource);
    const own = inPeriod.filter(({ resourceId }) => inventory.ownerOf({ id: resourceId })?.id === resource.id);
    return toChanges(own, scope, now).map((change) => {
      const rows = own.filter((row) => toChanges([row], scope, now)[0]?.what === change.what);
      return { resource, change, times: rows.map(({ observedAt = now }) => observedAt).sort((a, b) => a - b) };
    });
  });
}

/** `happenings` is absent if the timeline could not be read. */
export async function inquireIntoEvents(
  survey: Survey,
  question: Case,
  happenings: Happening[] | undefined,
): Promise<Inquiry> {
  const actions = await readActions(survey, question);
  const causes = [...(actions ?? []), ...(happenings ?? []).flatMap((happening) => toCause(happening, question) ?? [])];
  return {
    causes,
    ruledOut: [happenings && actions && causes.length === 0 && "It was not restarted, stopped, moved or acted on."],
  };
}

/** The same for the hosts of a group. `timeline` is absent if it could not be read. */
export function inquireIntoHostsEvents(question: Case, group: Scope, timeline: TimelineRow[] | undefined): Inquiry {
  const hosts = group.resources.filter(isHost);
  const happenings = happeningsOf(hosts.filter(isShown), timeline ?? [], group.inventory, question);
  const causes = happenings.flatMap((happening) => toCause(happening, question) ?? []);
  const wereAllExamined = timeline !== undefined && hosts.length > 0 && hosts.every(isShown);
  const wereAllUp = causes.length === 0 && hosts.every(({ status }) => status !== "offline");
  return { causes, ruledOut: [wereAllExamined && wereAllUp && "None of its hosts restarted or went offline."] };
}

function toCause({ resource, change, times }: Happening, question: Case): Cause | undefined {
  const period = { from: times[0] ?? question.now, to: times.at(-1) ?? question.now };
  const who = resource.id === question.subject.resource.id ? "It" : `Its host ${resource.name}`;
  const often = times.length > 1 ? ` ${times.length} times` : "";
  const cause = { resource, period, strength: strengthOf(period, question) };
  if (change.what === "restart") return { ...cause, kind: "restart", message: `${who} restarted${often}.` };
  if (change.what === "moved")
    return { ...cause, kind: "move", message: `${who} moved from ${change.from} to ${change.to}.` };
  if (change.what === "command")
    return { ...cause, kind: "action", message: `A command was run on ${resource.name}${often}.` };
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

async function readActions(survey: Survey, question: Case): Promise<Cause[] | undefined> {
  const { resource } = question.subject;
  const path = fillPath(RESOURCE_CONTEXT.path, { id: resource.id });
  const context = await survey.read("its recent actions", { ...RESOURCE_CONTEXT, path });
  return context?.recentActions.flatMap(({ capabilityName = "an action", state = "", updatedAt = 0 }): Cause[] => {
    const period = { from: updatedAt, to: updatedAt };
    if (!STATES_OF_HAVING_RUN.includes(state) || !overlaps(period, question.period)) return [];
    const strength = strengthOf(period, question) + AHEAD_OF_ITS_RESTART;
    return [
      {
        kind: "action",
        resource,
        period,
        strength,
        message: `Pulse ran the action ${capabilityName} on it: ${state}.`,
      },
    ];
  });
}

function strengthOf(period: Period, { moment }: Case): number {
  const wasNoticed = moment && overlaps(period, { from: moment.time - JUST_BEFORE, to: moment.time + JUST_BEFORE / 3 });
  return wasNoticed ? STRENGTH.down : STRENGTH.burdened;
}
