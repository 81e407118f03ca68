// An alert that leaves Pulse's list has not always recovered.
import * as z from "zod";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { number } from "../../pulse/monitoring/lenient.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import type { Alert } from "../model/alert.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Survey } from "../read/survey.ts";

/** Its `uptime` is in seconds. */
const HEALTH = { path: "/api/health", schema: z.object({ uptime: number }) };
/** When Pulse starts, it forgets the alerts that are over a day old, and raises them anew after some polls. */
const SETTLES_WITHIN = 3 * MINUTE;
/** These end when their resource is back, which Pulse may show in the resource's row a moment later. */
const ABOUT_SILENCE = /offline|connectivity|connection/;

export const STARTING: BlindSpot = {
  reason: "poll_failed",
  note: "Pulse has just started, or lists no resources, so the alerts that it no longer lists may still be open.",
};

export async function isStarting(survey: Survey): Promise<boolean> {
  const [resources, health] = await Promise.all([
    survey.api.list({ ...RESOURCES, pageSize: 1 }, {}, 1, survey.limits),
    // A proxy may keep this route back, and the resources must then decide alone.
    survey.getFresh(HEALTH).catch(() => undefined),
  ]);
  return resources.total === 0 || (health?.uptime ?? Infinity) * SECOND < SETTLES_WITHIN;
}

/** Pulse closes the alerts of a host that stops reporting, and of what runs on it, whatever their last readings were. */
export function endedInSilence({ subject, kind, since = 0 }: Alert, inventory: Inventory): boolean {
  const owner = inventory.ownerOf(subject);
  if (!owner || ABOUT_SILENCE.test(kind)) return false;
  const host = inventory.hostOf(owner);
  if (host?.status === "offline" && host.staleSince !== undefined) return true;
  // A source that was silent long before the alert began did not raise it, if another source still reports.
  return owner.staleSince !== undefined && owner.staleSince > Math.min(since, owner.row.lastSeen ?? 0) - MINUTE;
}
