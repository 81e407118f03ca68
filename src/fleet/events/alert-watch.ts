import type { JsonObject } from "../../base/json.ts";
import { SECOND } from "../../base/time.ts";
import { ownEvent, type PulseEvent } from "../../pulse/events/event.ts";
import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import { type Listing, MonitoringApi } from "../../pulse/monitoring/api.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { aboutInMessage, toItem } from "../answers/item.ts";
import { type Alert, MAX_ALERT_PAGES, toAlert } from "../problems/alerts.ts";
import { pastProblemsOfAlerts, problemsOfAlerts } from "../problems/collect.ts";
import type { Problem } from "../problems/problem.ts";
import { bySeverity } from "../problems/severity.ts";
import type { Inventory } from "../resources/inventory.ts";
import { withoutPart } from "../resources/platform-ids.ts";
import { readInventory } from "../resources/read.ts";
import type { Survey } from "../survey.ts";
import { ALERT_FIRED, ALERT_RESOLVED } from "./kinds.ts";

/** In milliseconds. Reading a large fleet again for every event would leave the tools no requests. */
const KEEP_INVENTORY_PER_RESOURCE = 20;
/** Where the first page is not the whole list, a change may hide behind it. Looking adds two requests a minute. */
const RECHECK_PER_PAGE = 30 * SECOND;

/** An event before it has been redacted. */
export interface AlertNews {
  kind: string;
  at: string;
  payload: JsonObject;
}

export function toEvent({ kind, at, payload }: AlertNews): PulseEvent {
  return ownEvent(kind, at, payload);
}

/** Tells what has fired and what has ended from one look at Pulse's alerts to the next, once for each cause. */
export class AlertWatch {
  /** An alert that began before this time is no news. */
  private readonly startedAt: number;
  /** It has an allowance of its own, so that busy tools cannot silence the alerts. */
  private readonly api: MonitoringApi;
  private known: Map<string, Alert> | undefined;
  private fingerprint = "";
  private recheckAt = Infinity;
  private kept: { inventory: Inventory; until: number } | undefined;

  constructor({ now, options }: Survey) {
    this.startedAt = now;
    this.api = new MonitoringApi(options.http, options.clock);
  }

  async look(survey: Survey): Promise<AlertNews[]> {
    const { clock, limits } = survey;
    // The whole list has up to 200 resolved alerts too, so it is read only when the active ones have changed.
    const active = await this.api.list(ATTENTION, {}, 1, limits);
    const fingerprint = fingerprintOf(active);
    if (fingerprint === this.fingerprint && clock.monotonic() < this.recheckAt) return [];
    const isQuiet = !this.known || fingerprint === this.fingerprint;
    const all = await this.api.list(ATTENTION, { filter: "all" }, MAX_ALERT_PAGES, { ...limits, isQuiet });
    if (all.failure) throw all.failure;

    const open = all.rows.map(toAlert).filter(({ state }) => state !== "resolved");
    const before = this.known ?? byId(open.filter(({ since = 0 }) => since < this.startedAt));
    // An alert that is missing from a cut list may still be open.
    const now = byId(all.cut ? [...before.values(), ...open] : open);
    const fired = open.filter((alert) => isNews(alert, before.get(alert.id)));
    const ended = [...before.values()].filter(({ id }) => !now.has(id));
    const news = fired.length + ended.length > 0 ? await this.tell(survey, [...now.values()], fired, ended) : [];

    this.known = now;
    this.fingerprint = fingerprint;
    const pages = Math.min(MAX_ALERT_PAGES, Math.ceil(all.total / ATTENTION.pageSize));
    this.recheckAt = active.cut || all.cut ? clock.monotonic() + pages * RECHECK_PER_PAGE : Infinity;
    return news;
  }

  private async tell(survey: Survey, open: Alert[], fired: Alert[], ended: Alert[]): Promise<AlertNews[]> {
    survey.reads.forget();
    const inventory = await this.inventoryFor(survey, fired);
    const standing = problemsOfAlerts(open, inventory);
    const standingCauses = new Set(standing.map(({ cause }) => cause));
    const firedAlerts = new Set(fired);
    const begun = standing.filter(({ alerts }) => alerts.some((alert) => firedAlerts.has(alert)));
    const over = pastProblemsOfAlerts(ended, inventory).filter(({ cause }) => !standingCauses.has(cause));
    const now = survey.clock.now();
    return [
      ...begun.map((problem) => newsOf(ALERT_FIRED, problem, inventory, now)),
      ...over.map((problem) => newsOf(ALERT_RESOLVED, problem, inventory, now)),
    ];
  }

  private async inventoryFor(survey: Survey, fired: Alert[]): Promise<Inventory> {
    const { inventory, until = 0 } = this.kept ?? {};
    const isGood = inventory?.whole && survey.clock.monotonic() < until;
    if (isGood && fired.every(({ subject }) => inventory.get(withoutPart(subject.id ?? "")))) return inventory;
    const fresh = await readInventory(survey);
    this.kept = { inventory: fresh, until: survey.clock.monotonic() + fresh.all.length * KEEP_INVENTORY_PER_RESOURCE };
    return fresh;
  }
}

function fingerprintOf({ rows, head, total }: Listing<Read<typeof ATTENTION>>): string {
  const { acknowledgedCount, suppressedCount, resolvedCount } = ATTENTION_HEAD.parse(head).summary ?? {};
  const alerts = rows.map((row) => `${row.id} ${row.severity} ${row.firstObservedAt}`).sort();
  return [total, acknowledgedCount, suppressedCount, resolvedCount, ...alerts].join();
}

function byId(alerts: Alert[]): Map<string, Alert> {
  return new Map(alerts.map((alert) => [alert.id, alert]));
}

/** Whether an alert is new, has begun again, or has become worse. */
function isNews(alert: Alert, before: Alert | undefined): boolean {
  return !before || alert.since !== before.since || bySeverity(alert, before) < 0;
}

function newsOf(kind: string, problem: Problem, inventory: Inventory, now: number): AlertNews {
  const { resource, alert, severity, message, count, since } = toItem(problem, now);
  const hostId = problem.resource && inventory.hostOf(problem.resource)?.id;
  const whose = { resourceId: resource.id, resourceName: resource.name, host: resource.host, hostId };
  const payload = { ...aboutInMessage(problem), alert, severity, ...whose, message, count, since };
  return { kind, at: new Date(now).toISOString(), payload };
}
