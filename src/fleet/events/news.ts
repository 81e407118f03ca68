import type { JsonObject } from "../../base/json.ts";
import { distinct, unlessEmpty } from "../../base/lists.ts";
import type { PulseEvent } from "../../pulse/events/event.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { aboutInMessage, toItem } from "../answers/item.ts";
import type { Symptom } from "../checks/symptom.ts";
import type { Problem } from "../judge/problem.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { bySeverity } from "../model/severity.ts";
import type { Survey } from "../read/survey.ts";

const MAX_RELATED = 50;

/** An event before it has been redacted. */
export interface AlertNews {
  kind: string;
  at: string;
  payload: JsonObject;
  /** It is apart from the payload, since it is told of a local-only resource too. */
  ending?: Ending;
}

/** Why an alert's end is no recovery. */
export interface Ending {
  lostFromSight: true | undefined;
  alertResolution: string | undefined;
}

/** Remembers some of Pulse's alerts, and tells what has changed since its last look that succeeded. */
export interface Watch {
  /** `heard` are Pulse's own events for these alerts, which may grow while the look goes on. */
  look(survey: Survey, heard: PulseEvent[]): Promise<AlertNews[]>;
  readonly blindSpot?: BlindSpot | undefined;
  /** How many requests its list takes, if that can be more than one. */
  readonly pages?: number;
}

type Sighting = Pick<Symptom, "severity" | "since">;

/** Whether an alert is new, has begun again, or has become worse. */
export function isNews(alert: Sighting, before: Sighting | undefined): boolean {
  return !before || alert.since !== before.since || bySeverity(alert, before) < 0;
}

export function newsOf(kind: string, payload: JsonObject, now: number): AlertNews {
  return { kind, at: new Date(now).toISOString(), payload };
}

/** What an event says of a problem. It is a shorter form of its item in `get_attention`. */
export function payloadOf(problem: Problem, inventory: Inventory, now: number): JsonObject {
  const { resource, alert, check, severity, message, count, since } = toItem(problem, now);
  const hostId = problem.resource && inventory.hostOf(problem.resource)?.id;
  const whose = { resourceId: resource.id, resourceName: resource.name, host: resource.host, hostId };
  const relatedIds = unlessEmpty(othersIn(problem, inventory).filter((id) => id !== resource.id && id !== hostId));
  return { ...aboutInMessage(problem), alert, check, severity, ...whose, relatedIds, message, count, since };
}

/** A problem is told under one resource, but someone may be waiting for news of another that has one of its alerts. */
function othersIn({ symptoms }: Problem, inventory: Inventory): string[] {
  const alerting = distinct(symptoms.map(({ alert, resource }) => alert && resource)).filter(isShown);
  const hosts = distinct(alerting.map((resource) => inventory.hostOf(resource))).filter(isShown);
  return distinct([...hosts, ...alerting].map(({ id }) => id)).slice(0, MAX_RELATED);
}
