// After an action, Pulse keeps a resource's old row until its agent reports again. So a fresh read can be out of date.
import type { Clock } from "../../base/clock.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { parseTime } from "../../base/time.ts";
import { type Action, replacementOf, resourceAsPlanned, verbOf } from "../../pulse/actions/action.ts";
import { ACTION_LIFE } from "../../pulse/actions/executions.ts";
import type { Resource } from "./resource.ts";

const MAX_ACTIONS = 1000;
/** A row is stamped when its report arrives, and collecting a report can take this many milliseconds. */
const COLLECTING_TIME = 10_000;

export const PREDATES_ACTION =
  "Its readings predate an action that was sent for it, and may no longer be true. Read it again shortly.";

/** An action as far as it bears on the readings of its resource. Its times are by Pulse's clock. */
export interface ActionRun {
  actionId: string;
  resourceId: string;
  /** Such as restart. */
  verb: string | undefined;
  plannedAt?: number | undefined;
  /** It is `Infinity` while Pulse's answer is awaited. */
  endedAt: number;
  /** The resource's name and status when the action was planned. */
  before?: { name: string | undefined; status: string | undefined };
  /** What Pulse expected the action to affect, which includes a container's host. */
  affectedIds?: string[] | undefined;
  /** Docker's id of the container that an update made. */
  replacement?: string | undefined;
}

/** `unjudged` is for an action, such as cleaning a cache, that says nothing about whether its resource is up. */
export type ActionVerdict = "as-intended" | "down-or-unhealthy" | "still-up" | "not-known" | "unjudged";

export const STATES_OF_HAVING_RUN = ["executing", "completed", "failed"];

/** What the fleet needs to know of an action, from Pulse's record of it. */
export function runOf(action: Action): ActionRun | undefined {
  const { id, request, plan, createdAt, updatedAt } = action;
  const endedAt = parseTime(updatedAt);
  if (!id || !request?.resourceId || endedAt === undefined) return undefined;
  return {
    actionId: id,
    resourceId: request.resourceId,
    verb: verbOf(request.capabilityName),
    plannedAt: parseTime(createdAt),
    endedAt,
    before: resourceAsPlanned(action),
    affectedIds: plan?.predictedBlastRadius,
    replacement: replacementOf(action),
  };
}

/** An update gives a container a new id, but keeps its name, which no other container on its host can have. */
export function isSameContainer({ type, name, links }: Resource, { before, affectedIds = [] }: ActionRun): boolean {
  return type === "app-container" && name === before?.name && affectedIds.includes(links.parentId ?? "");
}

/** The actions that this process has sent lately. */
export class RecentActions {
  private readonly runs = new Map<string, { run: ActionRun; notedAt: number }>();
  /** What the last reading that could judge an action has shown, by the action's id. */
  readonly verdicts = new RecentMap<ActionVerdict>(MAX_ACTIONS);

  constructor(private readonly clock: Clock) {}

  get all(): ActionRun[] {
    const since = this.clock.monotonic() - ACTION_LIFE;
    return [...this.runs.values()].filter(({ notedAt }) => notedAt > since).map(({ run }) => run);
  }

  get(actionId: string): ActionRun | undefined {
    return this.all.find((run) => run.actionId === actionId);
  }

  note(run: ActionRun): void {
    const notedAt = this.runs.get(run.actionId)?.notedAt ?? this.clock.monotonic();
    this.runs.set(run.actionId, { run, notedAt });
    const [oldest] = this.runs.keys();
    if (oldest && this.runs.size > MAX_ACTIONS) this.runs.delete(oldest);
  }

  forget(actionId: string): void {
    this.runs.delete(actionId);
  }
}

/** When Pulse last heard of a resource's state. A guest's own agent may report more often than its platform does. */
export function readingTimeOf({ type, row: { sourceStatus, lastSeen } }: Resource): number | undefined {
  const platform = type === "app-container" ? sourceStatus.docker : type === "agent" ? undefined : sourceStatus.proxmox;
  return platform?.lastSeen ?? lastSeen;
}

/** Whether a reading came so soon after an action that it may have been collected before the action ended. */
export function mayOverlap(resource: Resource, { endedAt }: ActionRun): boolean {
  return (readingTimeOf(resource) ?? -Infinity) < endedAt + COLLECTING_TIME;
}

export function predates(resource: Resource, run: ActionRun): boolean {
  const readAt = readingTimeOf(resource);
  if (readAt === undefined || readAt <= run.endedAt) return true;
  // However new its stamp, the row of the container that was replaced says nothing of the update.
  if (run.replacement && resource.id === run.resourceId && resource.row.docker?.containerId !== run.replacement)
    return true;
  // What was restarted cannot have been up since before the restart was planned.
  const upSince = resource.uptime ? readAt - resource.uptime * 1000 : Infinity;
  const missesRestart = run.verb === "restart" && upSince < (run.plannedAt ?? -Infinity) - COLLECTING_TIME;
  return missesRestart && mayOverlap(resource, run);
}
