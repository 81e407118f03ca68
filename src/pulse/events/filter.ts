import { clip, nearest } from "../../base/text.ts";
import { SECOND } from "../../base/time.ts";
import { isCanonicalId, type ResourceDirectory, type ResourceIdentity } from "../resource-directory.ts";
import { KNOWN_KINDS, type PulseEvent, payloadOf, STREAM_GAP, subjectOf } from "./event.ts";

const LOOKUP = { timeout: 3 * SECOND };

export interface EventFilter {
  matches(event: PulseEvent): Promise<boolean>;
  /** Why the filter may never match, so that a typo does not pass for a quiet fleet. */
  doubt: string | undefined;
}

/** Selects events by kind, and by a resource's id or name. A gap may hide anything, so it always matches. */
export async function eventFilter(
  kinds: string[],
  resourceId: string | undefined,
  directory: ResourceDirectory,
): Promise<EventFilter> {
  const wanted = kinds.map((kind) => kind.trim());
  const id = resourceId?.trim();
  const found = id ? await directory.find(id, LOOKUP).catch(() => ({ id, name: undefined })) : undefined;
  const resource = found ?? (id ? { id, name: undefined } : undefined);
  const strange = wanted.find((kind) => !KNOWN_KINDS.includes(kind));
  const doubts = [
    id && !found && `Pulse knows no resource "${clip(id, 80)}".`,
    strange && `"${clip(strange, 80)}" is not a known kind; the nearest is ${nearest(strange, KNOWN_KINDS) ?? "none"}.`,
  ];
  return {
    doubt: doubts.filter(Boolean).join(" ") || undefined,
    async matches(event) {
      if (event.kind === STREAM_GAP) return true;
      if (wanted.length > 0 && !wanted.includes(event.kind)) return false;
      return !resource || subjectOf(event) === id || concerns(event, resource, directory);
    },
  };
}

async function concerns(event: PulseEvent, resource: ResourceIdentity, directory: ResourceDirectory): Promise<boolean> {
  const payload = payloadOf(event);
  const subject = subjectOf(event);
  if (subject === resource.id || payload.resourceId === resource.id) return true;
  // A finding may carry a source id. Pulse is asked about it only when the name matches too.
  const name = payload.resourceName ?? payload.targetName;
  if (!subject || isCanonicalId(subject) || name === undefined || name !== resource.name) return false;
  const found = await directory.find(subject, LOOKUP).catch(() => undefined);
  return found === undefined || found.id === resource.id;
}
