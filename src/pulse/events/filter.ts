import { SECOND } from "../../base/time.ts";
import { isCanonicalId, type ResourceDirectory, type ResourceIdentity } from "../resource-directory.ts";
import { type PulseEvent, referencesOf, STREAM_GAP, subjectOf } from "./event.ts";

const LOOKUP = { timeout: 3 * SECOND };

/** Whether an event is about a resource. A gap counts for every resource, since it may hide any event. */
export async function concerns(
  event: PulseEvent,
  resource: ResourceIdentity,
  directory: ResourceDirectory,
): Promise<boolean> {
  if (event.kind === STREAM_GAP) return true;
  const { resourceId, hostId, relatedIds, resourceName, targetName } = referencesOf(event);
  const subject = subjectOf(event);
  if ([subject, resourceId, hostId, ...relatedIds].includes(resource.id)) return true;
  // A finding may name its resource by the platform's id. Looking that up costs a request, so the name must match first.
  const name = resourceName ?? targetName;
  if (!subject || isCanonicalId(subject) || name === undefined || name !== resource.name) return false;
  const found = await directory.find(subject, LOOKUP).catch(() => undefined);
  return found === undefined || found.id === resource.id;
}
