// After an action, Pulse keeps a resource's old row until its agent reports again. So a fresh read can be out of date.
import type { Clock } from "../../base/clock.ts";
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
}

/** The actions that this process has sent lately. */
export class RecentActions {
  private readonly runs = new Map<string, { run: ActionRun; notedAt: number }>();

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
  // What was restarted cannot have been up since before the restart was planned.
  const upSince = resource.uptime ? readAt - resource.uptime * 1000 : Infinity;
  const missesRestart = run.verb === "restart" && upSince < (run.plannedAt ?? -Infinity) - COLLECTING_TIME;
  return missesRestart && mayOverlap(resource, run);
}
