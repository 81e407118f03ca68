import { rankIn } from "../base/lists.ts";
import { SECOND } from "../base/time.ts";
import { ownEvent, type PulseEvent } from "../pulse/events/event.ts";
import { ATTENTION, ATTENTION_HEAD } from "../pulse/monitoring/alerts.ts";
import type { MonitoringApi } from "../pulse/monitoring/api.ts";
import { ALERT_FIRED, ALERT_RESOLVED } from "./alert-poller.ts";
import { type Alert, MAX_ALERT_PAGES, toAlert } from "./alerts.ts";
import { alertConcerns, SEVERITIES, type Trouble, toTroubles } from "./concerns.ts";
import type { Inventory } from "./inventory.ts";
import { toItem } from "./items.ts";
import { withoutPart } from "./source-ids.ts";
import type { Survey } from "./survey.ts";

/** In milliseconds. Reading a large fleet for every event would starve the tools. */
const KEEP_NAMES_PER_RESOURCE = 20;
/** Where the first page is not all, a change may hide behind it. This adds two requests a minute. */
const RECHECK_PER_PAGE = 30 * SECOND;

/** Tells what has fired and what has ended from one look at Pulse's alerts to the next, once for each cause. */
export class AlertWatch {
  private known: Map<string, Alert> | undefined;
  private fingerprint = "";
  private recheckAt = Infinity;
  private names: { inventory: Inventory; until: number } | undefined;

  /** An alert that began before `startedAt` is no news. With an `api` of its own, busy tools cannot silence it. */
  constructor(
    private readonly startedAt: number,
    private readonly api: MonitoringApi,
  ) {}

  async look(survey: Survey): Promise<PulseEvent[]> {
    const { api } = this;
    // The whole list has up to 200 resolved alerts too, so it is read only after a change.
    const active = await api.list(ATTENTION, {}, 1, survey.limits);
    const { acknowledgedCount, suppressedCount, resolvedCount } = ATTENTION_HEAD.parse(active.head).summary ?? {};
    const rows = active.rows.map((row) => `${row.id} ${row.severity} ${row.firstObservedAt}`).sort();
    const fingerprint = [active.total, acknowledgedCount, suppressedCount, resolvedCount, ...rows].join();
    if (fingerprint === this.fingerprint && survey.clock.monotonic() < this.recheckAt) return [];
    const all = await api.list(ATTENTION, { filter: "all" }, MAX_ALERT_PAGES, survey.limits);
    if (all.failure) throw all.failure;

    const open = all.rows.map(toAlert).filter(({ state }) => state !== "resolved");
    const before =
      this.known ?? new Map(open.filter(({ since = 0 }) => since < this.startedAt).map((alert) => [alert.id, alert]));
    // What is missing from a list that was cut may still be open.
    const now = new Map([...(all.cut ? before : []), ...open.map((alert): [string, Alert] => [alert.id, alert])]);
    const fired = new Set(open.filter((alert) => isNews(alert, before.get(alert.id))));
    const ended = [...before.values()].filter(({ id }) => !now.has(id));
    const events = fired.size + ended.length > 0 ? await this.tell(survey, [...now.values()], fired, ended) : [];
    this.known = now;
    this.fingerprint = fingerprint;
    const pages = Math.min(MAX_ALERT_PAGES, Math.ceil(all.total / ATTENTION.pageSize));
    this.recheckAt = active.cut || all.cut ? survey.clock.monotonic() + pages * RECHECK_PER_PAGE : Infinity;
    return events;
  }

  private async tell(survey: Survey, open: Alert[], fired: Set<Alert>, ended: Alert[]): Promise<PulseEvent[]> {
    survey.monitor.forget();
    const inventory = await this.inventoryFor(survey, [...fired]);
    const group = (alerts: Alert[]): Trouble[] => toTroubles(alertConcerns(alerts, inventory), inventory);
    const standing = group(open);
    const causes = new Set(standing.map(({ cause }) => cause));
    const event = (kind: string, trouble: Trouble): PulseEvent => {
      const { resource, alert, severity, message, notice, count, since } = toItem(trouble, survey.show);
      const hostId = trouble.withheld || !trouble.resource ? undefined : inventory.hostOf(trouble.resource)?.id;
      const about = { resourceId: resource.id, resourceName: resource.name, host: resource.host, hostId };
      const at = new Date(survey.clock.now()).toISOString();
      return ownEvent(kind, at, { alert, severity, ...about, message: message ?? notice, count, since });
    };
    return [
      ...standing
        .filter(({ alerts }) => alerts.some((alert) => fired.has(alert)))
        .map((trouble) => event(ALERT_FIRED, trouble)),
      ...group(ended)
        .filter(({ cause }) => !causes.has(cause))
        .map((trouble) => event(ALERT_RESOLVED, trouble)),
    ];
  }

  private async inventoryFor(survey: Survey, fired: Alert[]): Promise<Inventory> {
    const { inventory, until = 0 } = this.names ?? {};
    const isGood = inventory?.whole && survey.clock.monotonic() < until;
    if (isGood && fired.every(({ subject }) => inventory.get(withoutPart(subject.id ?? "")))) return inventory;
    const fresh = await survey.inventory();
    this.names = { inventory: fresh, until: survey.clock.monotonic() + fresh.all.length * KEEP_NAMES_PER_RESOURCE };
    return fresh;
  }
}

/** It is new, has begun again, or has become worse. */
function isNews(alert: Alert, before: Alert | undefined): boolean {
  return (
    alert.since !== before?.since || !before || rankIn(SEVERITIES, alert.severity) < rankIn(SEVERITIES, before.severity)
  );
}
