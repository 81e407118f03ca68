import { SECOND } from "../../base/time.ts";
import { isCanonicalId, type ResourceDirectory, type ResourceIdentity } from "../resource-directory.ts";
import { type PulseEvent, payloadOf, STREAM_GAP, subjectOf } from "./event.ts";

const LOOKUP = { timeout: 3 * SECOND };

/** Whether an event is about a resource. A gap may hide anything, so it always is. */
export async function concerns(
  event: PulseEvent,
  resource: ResourceIdentity,
  directory: ResourceDirectory,
): Promise<boolean> {
  if (event.kind === STREAM_GAP) return true;
  const payload = payloadOf(event);
  const subject = subjectOf(event);
  if ([subject, payload.resourceId, payload.hostId].includes(resource.id)) return true;
  // A finding may carry a source id. Pulse is asked about it only when the name matches too.
  const name = payload.resourceName ?? payload.targetName;
  if (!subject || isCanonicalId(subject) || name === undefined || name !== resource.name) return false;
  const found = await directory.find(subject, LOOKUP).catch(() => undefined);
  return found === undefined || found.id === resource.id;
}
