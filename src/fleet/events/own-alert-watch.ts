import { byId } from "../../base/lists.ts";
import { ALERT_FIRED, ALERT_RESOLVED, type PulseEvent } from "../../pulse/events/event.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import { ACTIVE_ALERTS, STATE_SUMMARY } from "../../pulse/monitoring/settings.ts";
import type { OwnAlert } from "../model/alert.ts";
import { stamp } from "../present/figures.ts";
import { ALERT_READS } from "../read/outdated.ts";
import { toOwnAlerts } from "../read/own-alerts.ts";
import type { Survey } from "../read/survey.ts";
import { isStarting, STARTING } from "./endings.ts";
import { type AlertNews, isNews, newsOf, type Watch } from "./news.ts";

/** Tells of Pulse's alerts about itself, such as notifications that cannot be delivered. */
export class OwnAlertWatch implements Watch {
  blindSpot: BlindSpot | undefined;
  /** By id. */
  private known: Map<string, OwnAlert> | undefined;

  /** An alert that began before `startedAt` is no news. */
  constructor(private readonly startedAt: number) {}

  async look(survey: Survey, heard: PulseEvent[]): Promise<AlertNews[]> {
    // Two counts are not taken at the same moment, so only the list can show that an alert has ended.
    const mustRead = heard.length > 0 || Boolean(this.known?.size) || (await countsMoreThanItLists(survey));
    const open = mustRead ? toOwnAlerts(await survey.getFresh(ACTIVE_ALERTS)) : [];
    const before = this.known ?? byId(open.filter(({ since = 0 }) => since < this.startedAt));
    const current = byId(open);
    const missing = [...before.values()].filter(({ id }) => !current.has(id));
    this.blindSpot = missing.length > 0 && (await isStarting(survey)) ? STARTING : undefined;
    this.known = this.blindSpot ? byId([...missing, ...open]) : current;

    const tell =
      (kind: string) =>
      ({ severity, message, since }: OwnAlert) =>
        newsOf(kind, { severity, resourceName: "Pulse", message, since: stamp(since) }, survey.now);
    const news = [
      ...open.filter((alert) => isNews(alert, before.get(alert.id))).map(tell(ALERT_FIRED)),
      ...(this.blindSpot ? [] : missing).map(tell(ALERT_RESOLVED)),
    ];
    if (news.length > 0) survey.reads.forget(...ALERT_READS);
    return news;
  }
}

/** The route that has these alerts is large, so two small reads first show whether there are any. */
async function countsMoreThanItLists(survey: Survey): Promise<boolean> {
  const [{ activeAlerts }, { total, head }] = await Promise.all([
    survey.getFresh(STATE_SUMMARY),
    survey.api.list({ ...ATTENTION, pageSize: 1 }, {}, 1, survey.limits),
  ]);
  return activeAlerts > total + (ATTENTION_HEAD.parse(head).summary?.acknowledgedCount ?? 0);
}
