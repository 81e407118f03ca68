import { Failure } from "../../base/failure.ts";
import { SECOND } from "../../base/time.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import type { Listing } from "../../pulse/monitoring/api.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Alert } from "../model/alert.ts";
import { MAX_ALERT_PAGES, toAlert } from "../read/alerts.ts";
import type { Survey } from "../read/survey.ts";

const MAX_ALERTS = MAX_ALERT_PAGES * ATTENTION.pageSize;
/** A change may hide behind the first page, so a longer list is read in full at this pace: two requests a minute. */
const RECHECK_PER_PAGE = 30 * SECOND;
/** Pulse's default filter leaves out the acknowledged, the suppressed and the resolved. */
const ALL = { filter: "all" };

type AlertListing = Listing<Read<typeof ATTENTION>>;

/** Pulse's alerts at one look. */
export interface AlertReading {
  open: Alert[];
  /** Whether Pulse has shown that an alert is over. Being missing from a part of the list does not show that. */
  hasEnded(id: string): boolean;
  blindSpot: BlindSpot | undefined;
  /** Call this once the changes have been told. Until then, every look reads the list again. */
  accept(): void;
}

/** Takes a glance at the first page of Pulse's alerts, and reads the whole list only if it may have changed. */
export class AlertList {
  private fingerprint: string | undefined;
  private recheckAt = Infinity;
  /** Whether the glance includes the acknowledged and the suppressed. It does if there are any, and all fit on a page. */
  private glancesAtAll = false;

  /** Gives `undefined` if nothing has changed. `knownIds` are the alerts that were open at the last look. */
  async readIfChanged(survey: Survey, knownIds: string[]): Promise<AlertReading | undefined> {
    const { api, clock, limits } = survey;
    const glance = await api.list(ATTENTION, this.glancesAtAll ? ALL : {}, 1, limits);
    const fingerprint = fingerprintOf(glance);
    if (fingerprint === this.fingerprint && clock.monotonic() < this.recheckAt) return undefined;

    const isQuiet = this.fingerprint === undefined || fingerprint === this.fingerprint;
    const all = this.glancesAtAll && !glance.cut ? glance : await readAll(survey, isQuiet);
    const alerts = all.rows.map(toAlert);
    const open = alerts.filter(({ state }) => state !== "resolved");
    const ended = await endedAmong(survey, knownIds, alerts, all);
    const blindSpot = blindSpotOf(all);
    const accept = (): void => {
      const pages = Math.min(MAX_ALERT_PAGES, Math.ceil(all.total / ATTENTION.pageSize));
      const hasHandled = open.some(({ state }) => state === "acknowledged" || state === "suppressed");
      const couldHideChange = pages > 1 && (hasHandled || glance.cut !== undefined || all.cut !== undefined);
      const glancedAtAll = this.glancesAtAll;
      this.glancesAtAll = hasHandled && pages <= 1;
      this.recheckAt = couldHideChange ? clock.monotonic() + pages * RECHECK_PER_PAGE : Infinity;
      // The next glance can be compared only with a read that had the same filter. With none, it reads the whole list.
      if (blindSpot?.reason === "poll_failed") this.fingerprint = undefined;
      else if (this.glancesAtAll) this.fingerprint = fingerprintOf(all);
      else this.fingerprint = glancedAtAll ? undefined : fingerprint;
    };
    return { open, hasEnded: (id) => ended.has(id), blindSpot, accept };
  }
}

async function readAll({ api, limits }: Survey, isQuiet = false): Promise<AlertListing> {
  const all = await api.list(ATTENTION, ALL, MAX_ALERT_PAGES, { ...limits, isQuiet });
  if (all.failure) throw all.failure;
  return all;
}

async function endedAmong(survey: Survey, ids: string[], alerts: Alert[], all: AlertListing): Promise<Set<string>> {
  const states = new Map(alerts.map(({ id, state }) => [id, state]));
  const resolved = ids.filter((id) => states.get(id) === "resolved");
  const missing = all.cut ? [] : ids.filter((id) => !states.has(id));
  if (missing.length === 0 || all.total <= ATTENTION.pageSize) return new Set([...resolved, ...missing]);

  // An alert can slip between two pages while the list changes, so one that is missing is looked for once more.
  const again = await readAll(survey);
  const stillOpen = again.rows.map(toAlert).filter(({ state }) => state !== "resolved");
  const isDoubtful = again.cut !== undefined || stillOpen.some(({ id }) => missing.includes(id));
  if (isDoubtful) throw new Failure("alerts_unavailable", "The list of alerts changed while it was being read.");
  return new Set([...resolved, ...missing]);
}

function blindSpotOf({ cut, total }: AlertListing): BlindSpot | undefined {
  if (!cut) return undefined;
  if (total <= MAX_ALERTS) return { reason: "poll_failed", note: `Not all alerts could be read. ${cut}` };
  const note = `Pulse lists ${total} alerts, and only the ${MAX_ALERTS} most severe are watched. Changes to the rest are missed.`;
  return { reason: "overflow", note };
}

function fingerprintOf({ rows, head, total }: AlertListing): string {
  const { acknowledgedCount, suppressedCount, resolvedCount } = ATTENTION_HEAD.parse(head).summary ?? {};
  const alerts = rows.map((row) => `${row.id} ${row.severity} ${row.state === "resolved"} ${row.firstObservedAt}`);
  return [total, acknowledgedCount, suppressedCount, resolvedCount, ...alerts.sort()].join();
}
