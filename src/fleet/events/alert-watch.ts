import type { JsonObject } from "../../base/json.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { FLEET_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import { problemsOfAlerts } from "../judge/judge.ts";
import type { Problem } from "../judge/problem.ts";
import type { Alert } from "../model/alert.ts";
import { ALERT_READS } from "../read/outdated.ts";
import { readMutedIds } from "../read/overview.ts";
import type { Survey } from "../read/survey.ts";
import { AlertList } from "./alert-list.ts";
import { ALERT_FIRED, ALERT_RESOLVED } from "./kinds.ts";
import { type AlertNews, isNews, newsOf, payloadOf } from "./news.ts";
import type { Watch } from "./watch.ts";
import { WatchedInventory } from "./watched-inventory.ts";

/** A problem as it was last announced, or as it was when the watch began. */
interface Standing {
  /** Its end is told in these same words, since by then its resource may have moved or been deleted. */
  payload: JsonObject;
  alertIds: Set<string>;
}

/** Tells what has fired and what has ended from one look at Pulse's alerts to the next, once for each cause. */
export class AlertWatch implements Watch {
  blindSpot: BlindSpot | undefined;
  private readonly list = new AlertList();
  private readonly inventory = new WatchedInventory();
  /** The alerts that are not known to have ended, by id. */
  private known: Map<string, Alert> | undefined;
  /** By cause. Absent until the alerts that were open at the start have been matched to their resources. */
  private standing: Map<string, Standing> | undefined;

  /** An alert that began before `startedAt` is no news. */
  constructor(private readonly startedAt: number) {}

  /** A look that throws changes nothing, so the next one tells what this one would have. */
  async look(survey: Survey): Promise<AlertNews[]> {
    const reading = await this.list.readIfChanged(survey, [...(this.known?.keys() ?? [])]);
    if (!reading) return [];
    this.known ??= byId(reading.open.filter(({ since = 0 }) => since < this.startedAt));
    const before = this.known;
    const current = byId([...[...before.values()].filter(({ id }) => !reading.hasEnded(id)), ...reading.open]);
    const fired = reading.open.filter((alert) => isNews(alert, before.get(alert.id)));

    // Whoever hears of a change will ask about it, and must not be answered from an earlier read.
    if (fired.length > 0 || current.size !== before.size) survey.reads.forget(...ALERT_READS);
    const begun = await this.noteProblems(survey, [...before.values()], [...current.values()], fired);
    const over = this.removeEnded(current);
    this.known = current;
    this.blindSpot = reading.blindSpot;
    reading.accept();
    return [
      ...begun.map((payload) => newsOf(ALERT_FIRED, payload, survey.now)),
      ...over.map((payload) => newsOf(ALERT_RESOLVED, payload, survey.now)),
    ];
  }

  /** Notes which problem each alert belongs to, and gives the payloads of the problems that have a fired alert. */
  private async noteProblems(survey: Survey, before: Alert[], current: Alert[], fired: Alert[]): Promise<JsonObject[]> {
    const atStart = this.standing ? [] : before;
    if (fired.length + atStart.length === 0) {
      this.standing ??= new Map();
      return [];
    }
    const inventory = await this.inventory.for(survey, [...atStart, ...fired]);
    const firedIds = new Set(fired.map(({ id }) => id));
    const hasFired = ({ alerts }: Problem): boolean => alerts.some(({ id }) => firedIds.has(id));
    let begun = problemsOfAlerts(current, inventory, survey.now).filter(hasFired);
    // Muting only ever lowers `critical`, so it is read only then.
    if (begun.some(({ severity }) => severity === "critical")) {
      const mutedIds = await readMutedIds(survey, (await survey.get(FLEET_CONTEXT)).resources, inventory);
      begun = problemsOfAlerts(current, inventory, survey.now, mutedIds).filter(hasFired);
    }

    this.standing ??= new Map();
    for (const problem of [...problemsOfAlerts(atStart, inventory, survey.now), ...begun]) {
      const alertIds = this.standing.get(problem.cause)?.alertIds ?? new Set();
      for (const { id } of problem.alerts) alertIds.add(id);
      this.standing.set(problem.cause, { payload: payloadOf(problem, inventory, survey.now), alertIds });
    }
    return begun.map((problem) => payloadOf(problem, inventory, survey.now));
  }

  /** Forgets the problems whose last alert has ended, and gives their payloads. */
  private removeEnded(current: Map<string, Alert>): JsonObject[] {
    const ended: JsonObject[] = [];
    for (const [cause, { payload, alertIds }] of this.standing ?? []) {
      for (const id of alertIds) if (!current.has(id)) alertIds.delete(id);
      if (alertIds.size > 0) continue;
      this.standing?.delete(cause);
      ended.push(payload);
    }
    return ended;
  }
}

function byId(alerts: Alert[]): Map<string, Alert> {
  return new Map(alerts.map((alert) => [alert.id, alert]));
}
