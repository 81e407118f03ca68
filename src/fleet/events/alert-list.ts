import { Failure } from "../../base/failure.ts";
import { byId } from "../../base/lists.ts";
import { SECOND } from "../../base/time.ts";
import type { BlindSpot } from "../../pulse/events/poller.ts";
import { ATTENTION, ATTENTION_HEAD } from "../../pulse/monitoring/alerts.ts";
import type { Listing } from "../../pulse/monitoring/api.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import type { Alert } from "../model/alert.ts";
import { MAX_ALERT_PAGES, toAlert } from "../read/alerts.ts";
import type { Survey } from "../read/survey.ts";
import { isStarting, STARTING } from "./endings.ts";

const MAX_ALERTS = MAX_ALERT_PAGES * ATTENTION.pageSize;
/**
 * A glance misses a change behind the first page, and an alert that came and went once more. So the whole list is read
 * at this pace in any case: two requests a minute.
 */
const RECHECK_PER_PAGE = 30 * SECOND;
/** Pulse's default filter leaves these out. */
const LEFT_OUT = ["acknowledged", "suppressed", "resolved"];
const ALL = { filter: "all" };

type AlertListing = Listing<Read<typeof ATTENTION>>;

/** Pulse's alerts at one look. */
export interface AlertReading {
  open: Alert[];
  /** The last time that each of the others fired, as far as Pulse's history goes back. */
  resolved: Alert[];
  /** The known alerts that Pulse has shown to be over. Being missing from a part of the list does not show that. */
  ended: Alert[];
  blindSpot: BlindSpot | undefined;
  /** Call this once the changes have been told. Until then, every look reads the list again. */
  accept(): void;
}

/** Takes a glance at the first page of Pulse's alerts, and reads the whole list only if it may have changed. */
export class AlertList {
  /** How many requests the whole list took the last time. */
  pages = 1;
  private fingerprint: string | undefined;
  private recheckAt = Infinity;
  /** Whether the glance includes the acknowledged and the suppressed. It does if there are any, and all fit on a page. */
  private glancesAtAll = false;

  /** Gives `undefined` if nothing has changed. `known` are the alerts that were open at the last look. */
  async readIfChanged(survey: Survey, known: Alert[], isPrompted: boolean): Promise<AlertReading | undefined> {
    const { api, clock, limits } = survey;
    const glance = await api.list(ATTENTION, this.glancesAtAll ? ALL : {}, 1, limits);
    const fingerprint = fingerprintOf(glance);
    if (fingerprint === this.fingerprint && !isPrompted && clock.monotonic() < this.recheckAt) return undefined;

    const all = this.glancesAtAll && !glance.cut ? glance : await readAll(survey);
    const alerts = all.rows.map(toAlert);
    const open = alerts.filter(({ state }) => state !== "resolved");
    const resolved = alerts.filter(({ state }) => state === "resolved");
    const { closed, missing } = sortOut(known, alerts);
    const doubt = blindSpotOf(all) ?? (missing.length > 0 && (await isStarting(survey)) ? STARTING : undefined);
    if (!doubt) await confirmMissing(survey, missing, all);
    const accept = (): void => {
      this.pages = Math.min(MAX_ALERT_PAGES, Math.ceil(all.total / ATTENTION.pageSize) || 1);
      const glancedAtAll = this.glancesAtAll;
      this.glancesAtAll = this.pages === 1 && open.some(({ state }) => LEFT_OUT.includes(state));
      this.recheckAt = clock.monotonic() + this.pages * RECHECK_PER_PAGE;
      // The next glance can be compared only with one that had the same filter, and showed what has now been told.
      // With none, it reads the whole list.
      if (doubt?.reason === "poll_failed") this.fingerprint = undefined;
      else if (this.glancesAtAll) this.fingerprint = fingerprintOf(all);
      else this.fingerprint = !glancedAtAll && isPartOf(glance, all) ? fingerprint : undefined;
    };
    return { open, resolved, ended: doubt ? closed : [...closed, ...missing], blindSpot: doubt, accept };
  }
}

async function readAll({ api, limits }: Survey): Promise<AlertListing> {
  const all = await api.list(ATTENTION, ALL, MAX_ALERT_PAGES, limits);
  if (all.failure) throw all.failure;
  return all;
}

/** Of the known alerts that are no longer open, those that Pulse lists as resolved, and those that it does not list. */
function sortOut(known: Alert[], listed: Alert[]): { closed: Alert[]; missing: Alert[] } {
  const current = byId(listed);
  const notOpen = known.filter(({ id }) => (current.get(id)?.state ?? "resolved") === "resolved");
  // In place of an alert that it has forgotten, Pulse lists the time before that it fired.
  const isListed = ({ id, since = 0 }: Alert): boolean => current.has(id) && (current.get(id)?.since ?? since) >= since;
  return { closed: notOpen.filter(isListed), missing: notOpen.filter((alert) => !isListed(alert)) };
}

/** An alert can slip between two pages while the list changes, so one that is missing is looked for once more. */
async function confirmMissing(survey: Survey, missing: Alert[], all: AlertListing): Promise<void> {
  if (missing.length === 0 || all.total <= ATTENTION.pageSize) return;
  const again = await readAll(survey);
  const stillMissing = sortOut(missing, again.rows.map(toAlert));
  if (again.cut || stillMissing.closed.length + stillMissing.missing.length < missing.length)
    throw new Failure("alerts_unavailable", "The list of alerts changed while it was being read.");
}

/** Whether the list was the same at both reads. If an alert opened in between, the glance would hide its end. */
function isPartOf(glance: AlertListing, all: AlertListing): boolean {
  const active = new Set(all.rows.filter(({ state }) => !LEFT_OUT.includes(state ?? "")).map(keyOf));
  const isCountedAlike = all.cut !== undefined || glance.total === active.size;
  return isCountedAlike && glance.rows.every((row) => active.has(keyOf(row)));
}

function blindSpotOf({ cut, total }: AlertListing): BlindSpot | undefined {
  if (!cut) return undefined;
  if (total <= MAX_ALERTS) return { reason: "poll_failed", note: `Not all alerts could be read. ${cut}` };
  const note = `Pulse lists ${total} alerts, and only the ${MAX_ALERTS} most severe are watched. Changes to the rest are missed.`;
  return { reason: "overflow", note };
}

function fingerprintOf({ rows, head, total }: AlertListing): string {
  const { acknowledgedCount, suppressedCount, resolvedCount } = ATTENTION_HEAD.parse(head).summary ?? {};
  return [total, acknowledgedCount, suppressedCount, resolvedCount, ...rows.map(keyOf).sort()].join();
}

function keyOf({ id, severity, state, firstObservedAt }: Read<typeof ATTENTION>): string {
  return `${id} ${severity} ${state === "resolved"} ${firstObservedAt}`;
}
