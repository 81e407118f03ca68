import * as z from "zod";
import type { JsonObject } from "../../base/json.ts";
import { byId } from "../../base/lists.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { ALERT_FIRED, ALERT_RESOLVED, type PulseEvent } from "../../pulse/events/event.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { FLEET_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import { text, time } from "../../pulse/monitoring/lenient.ts";
import { problemsOfAlerts, readBackupsBehind } from "../judge/judge.ts";
import type { Problem } from "../judge/problem.ts";
import { keyOf } from "../judge/problem.ts";
import type { Alert } from "../model/alert.ts";
import type { Inventory } from "../model/inventory.ts";
import { severityOf } from "../model/severity.ts";
import { ALERT_READS } from "../read/outdated.ts";
import { readMutedIds } from "../read/overview.ts";
import type { Survey } from "../read/survey.ts";
import { AlertList, type AlertReading } from "./alert-list.ts";
import { endedInSilence } from "./endings.ts";
import { type AlertNews, type Ending, isNews, newsOf, payloadOf, type Watch } from "./news.ts";
import { WatchedInventory } from "./watched-inventory.ts";

/** Pulse's own `alert.resolved`. */
const RESOLVED_EVENT = z.object({
  payload: z.object({
    alertIdentifier: z.string(),
    alertType: text,
    alertLevel: text,
    alertResolution: text,
    resourceId: text,
    resourceName: text,
    resourceType: text,
    observedAt: time,
  }),
});
type HeardEnd = z.output<typeof RESOLVED_EVENT>["payload"];

/** A problem as it was last announced, or as it was when the watch began. */
interface Standing {
  /** Its end is told in these same words, since by then its resource may have moved or been deleted. */
  payload: JsonObject;
  alertIds: Set<string>;
}

/** Tells what has fired and what has ended from one look at Pulse's alerts to the next, once for each problem. */
export class AlertWatch implements Watch {
  blindSpot: BlindSpot | undefined;
  private readonly list = new AlertList();
  private readonly inventory = new WatchedInventory();
  /** The alerts that are not known to have ended, by id. */
  private known: Map<string, Alert> | undefined;
  /** Those of them that the last list did not have. */
  private outOfSight = new Set<string>();
  /** When each alert that was listed lately last began, by id. */
  private readonly lastBegan = new RecentMap<number>(10_000);
  /** By the key of its topic. */
  private readonly standing = new Map<string, Standing>();
  /** Whether the alerts that were open at the start are among those. That takes a whole inventory. */
  private hasMatchedAll = false;

  /** An alert that began before `startedAt` is no news. */
  constructor(private readonly startedAt: number) {}

  get pages(): number {
    return this.list.pages;
  }

  /** A look that throws changes nothing, so the next one tells what this one would have. */
  async look(survey: Survey, heard: PulseEvent[]): Promise<AlertNews[]> {
    const reading = await this.list.readIfChanged(survey, [...(this.known?.values() ?? [])], heard.length > 0);
    if (!reading) return [];
    const heardEnds = endsIn(heard);
    const brief = this.known ? this.briefAlerts(reading, heardEnds) : [];
    if (!this.known) this.remember(reading.resolved);
    this.known ??= byId(reading.open.filter(({ since = 0 }) => since < this.startedAt));
    const before = this.known;
    const ended = byId([...reading.ended, ...brief]);
    const current = byId([...[...before.values()].filter(({ id }) => !ended.has(id)), ...reading.open]);
    const fired = [...reading.open.filter((alert) => isNews(alert, before.get(alert.id))), ...brief];

    // Whoever hears of a change will ask about it, and must not be answered from an earlier read.
    if (fired.length + ended.size > 0) survey.reads.forget(...ALERT_READS);
    const news: AlertNews[] = [];
    // The first look reads the inventory in any case, so that the first alert does not have to wait for it.
    if (!this.hasMatchedAll || fired.length + ended.size > 0) {
      const inventory = await this.inventory.for(survey, fired, [...ended.values()]);
      const begun = await this.noteProblems(
        survey,
        inventory,
        [...before.values()],
        [...current.values(), ...brief],
        fired,
      );
      news.push(...begun.map((payload) => newsOf(ALERT_FIRED, payload, survey.now)));
      for (const { payload, lastAlerts } of this.removeEnded(ended)) {
        const ending = this.howTheyEnded(lastAlerts, inventory, heardEnds);
        news.push({ ...newsOf(ALERT_RESOLVED, payload, survey.now), ending });
      }
    }
    const listed = byId(reading.open);
    this.known = current;
    this.outOfSight = new Set([...current.keys()].filter((id) => !listed.has(id)));
    this.remember([...reading.open, ...reading.resolved, ...brief]);
    this.blindSpot = reading.blindSpot;
    reading.accept();
    return news;
  }

  /** The alerts that began and ended since the last look. Pulse lists them as resolved, or has at least announced that. */
  private briefAlerts({ open, resolved }: AlertReading, heardEnds: Map<string, HeardEnd>): Alert[] {
    const listed = byId([...open, ...resolved]);
    const isUntold = ({ id, since = 0 }: Alert): boolean =>
      !this.known?.has(id) && since >= this.startedAt && since > (this.lastBegan.get(id) ?? 0);
    const neverListed = [...heardEnds].filter(([id]) => !listed.has(id) && this.lastBegan.get(id) === undefined);
    const alerts = [...resolved.filter(isUntold), ...neverListed.map(([, end]) => toBriefAlert(end))];
    return alerts.filter(({ id }) => !this.known?.has(id)).map((alert) => ({ ...alert, state: "open" }));
  }

  private remember(alerts: Alert[]): void {
    for (const { id, since = 0 } of alerts) this.lastBegan.set(id, Math.max(since, this.lastBegan.get(id) ?? 0));
  }

  private howTheyEnded(alerts: Alert[], inventory: Inventory, heardEnds: Map<string, HeardEnd>): Ending {
    // Pulse does not list a host again that has been silent since Pulse restarted.
    const isGone = ({ id, subject }: Alert): boolean => this.outOfSight.has(id) && !inventory.ownerOf(subject);
    return {
      lostFromSight: alerts.some((alert) => endedInSilence(alert, inventory) || isGone(alert)) || undefined,
      alertResolution: alerts.map(({ id }) => heardEnds.get(id)?.alertResolution).find(Boolean),
    };
  }

  /** Notes which problem each alert belongs to, and gives the payloads of the problems that have a fired alert. */
  private async noteProblems(
    survey: Survey,
    inventory: Inventory,
    before: Alert[],
    current: Alert[],
    fired: Alert[],
  ): Promise<JsonObject[]> {
    const atStart = this.hasMatchedAll || !inventory.whole ? [] : before;
    const firedIds = new Set(fired.map(({ id }) => id));
    const hasFired = ({ alerts }: Problem): boolean => alerts.some(({ id }) => firedIds.has(id));
    const backups = await readBackupsBehind(survey, [...atStart, ...fired], inventory);
    let begun = problemsOfAlerts(current, inventory, survey.now, { backups }).filter(hasFired);
    // Muting only ever lowers `critical`, so it is read only then.
    if (begun.some(({ severity }) => severity === "critical")) {
      const mutedIds = await readMutedIds(survey, (await survey.get(FLEET_CONTEXT)).resources, inventory);
      begun = problemsOfAlerts(current, inventory, survey.now, { mutedIds, backups }).filter(hasFired);
    }

    this.hasMatchedAll ||= inventory.whole;
    for (const problem of [...problemsOfAlerts(atStart, inventory, survey.now, { backups }), ...begun]) {
      const alertIds = this.standing.get(keyOf(problem.topic))?.alertIds ?? new Set();
      for (const { id } of problem.alerts) alertIds.add(id);
      this.standing.set(keyOf(problem.topic), { payload: payloadOf(problem, inventory, survey.now), alertIds });
    }
    return begun.map((problem) => payloadOf(problem, inventory, survey.now));
  }

  /** Forgets the problems whose last alerts have ended, and gives their payloads. */
  private removeEnded(ended: Map<string, Alert>): { payload: JsonObject; lastAlerts: Alert[] }[] {
    const over = [];
    for (const [key, { payload, alertIds }] of this.standing) {
      const lastAlerts = [...alertIds].flatMap((id) => ended.get(id) ?? []);
      for (const { id } of lastAlerts) alertIds.delete(id);
      if (alertIds.size > 0) continue;
      this.standing.delete(key);
      over.push({ payload, lastAlerts });
    }
    return over;
  }
}

/** By the alert's id. */
function endsIn(events: PulseEvent[]): Map<string, HeardEnd> {
  const ends = events
    .filter(({ kind }) => kind === ALERT_RESOLVED)
    .flatMap(({ data }) => RESOLVED_EVENT.safeParse(data).data?.payload ?? []);
  return new Map(ends.map((end) => [end.alertIdentifier, end]));
}

function toBriefAlert(end: HeardEnd): Alert {
  const { alertIdentifier: id, alertType: kind = "alert", resourceId, resourceName, resourceType } = end;
  return {
    id,
    subject: { id: resourceId, name: resourceName, type: resourceType },
    kind,
    severity: severityOf(end.alertLevel),
    state: "resolved",
    message: `An alert of the kind ${kind} ended before its message could be read.`,
    since: end.observedAt,
  };
}
