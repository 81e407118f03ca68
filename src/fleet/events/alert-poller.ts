import { SECOND } from "../../base/time.ts";
import { ALERT_FIRED, ALERT_RESOLVED, ownEvent, type PulseEvent, subjectOf } from "../../pulse/events/event.ts";
import type { BlindSpot, Poller } from "../../pulse/events/poller.ts";
import type { Fleet } from "../fleet.ts";
import type { Watch } from "./news.ts";

/** What Pulse's events name as the resource of an alert about Pulse itself. */
const PULSE_ITSELF = "pulse-system";
/** However many events prompt it, a poller reads its list no faster than this. */
const REST_PER_PAGE = 2 * SECOND;
/** More pile up only while polls fail, or in a storm. The next read of the list stands for those too. */
const MAX_HEARD = 5000;

/**
 * Before 6.7 Pulse sends no event for an alert, and since then one with no message, so its lists are polled. While
 * nothing changes, the two pollers make at most 10 requests a minute: 6 glances at the resources' alerts, 2 for the
 * rest of their list, and 2 for Pulse's own.
 */
export function alertPollers(fleet: Fleet): [ofResources: Poller, ofPulseItself: Poller] {
  return [new AlertPoller(fleet, false), new AlertPoller(fleet, true)];
}

class AlertPoller implements Poller {
  readonly kinds = [ALERT_FIRED, ALERT_RESOLVED];
  readonly interval: number;
  leastInterval = REST_PER_PAGE;
  blindSpot: BlindSpot | undefined;
  private watch: Promise<Watch> | undefined;
  /** Pulse's own events for alerts that no look has dealt with yet. */
  private heard: PulseEvent[] = [];

  constructor(
    private readonly fleet: Fleet,
    private readonly isOfPulseItself: boolean,
  ) {
    this.interval = (isOfPulseItself ? 60 : 10) * SECOND;
  }

  reset(): void {
    this.watch = undefined;
    this.blindSpot = undefined;
    this.heard = [];
  }

  takes(event: PulseEvent): boolean {
    const isMine = this.kinds.includes(event.kind) && (subjectOf(event) === PULSE_ITSELF) === this.isOfPulseItself;
    if (isMine && this.heard.length < MAX_HEARD) this.heard.push(event);
    return isMine;
  }

  async poll(signal: AbortSignal): Promise<PulseEvent[]> {
    const { heard } = this;
    const heardBefore = heard.length;
    const news = await this.fleet.answer({ signal, isPoller: true }, async (survey) => {
      this.watch ??= this.beginWatch(survey.now);
      const watch = await this.watch;
      const found = await watch.look(survey, heard);
      this.blindSpot = watch.blindSpot;
      this.leastInterval = (watch.pages ?? 1) * REST_PER_PAGE;
      return found;
    });
    heard.splice(0, heardBefore);
    return news.map(({ kind, at, payload, ending }) => ownEvent(kind, at, { ...payload, ...ending }));
  }

  /** The code that does the work loads on the first poll. */
  private async beginWatch(now: number): Promise<Watch> {
    if (this.isOfPulseItself) return new (await import("./own-alert-watch.ts")).OwnAlertWatch(now);
    return new (await import("./alert-watch.ts")).AlertWatch(now);
  }
}
