import { SECOND } from "../../base/time.ts";
import { ownEvent, type PulseEvent } from "../../pulse/events/event.ts";
import type { BlindSpot, Poller } from "../../pulse/events/poller.ts";
import type { Fleet } from "../fleet.ts";
import { ALERT_FIRED, ALERT_RESOLVED } from "./kinds.ts";
import type { Watch } from "./watch.ts";

/**
 * Pulse sends no event for an alert, so its lists are polled. While nothing changes, the two pollers make at most 10
 * requests a minute: 6 for the resources' alerts, 2 for those beyond the first page, and 2 for Pulse's own.
 */
export function alertPollers(fleet: Fleet): [ofResources: Poller, ofPulseItself: Poller] {
  return [
    new AlertPoller(fleet, 10 * SECOND, async (now) => new (await import("./alert-watch.ts")).AlertWatch(now)),
    new AlertPoller(fleet, 60 * SECOND, async (now) => new (await import("./own-alert-watch.ts")).OwnAlertWatch(now)),
  ];
}

class AlertPoller implements Poller {
  readonly kinds = [ALERT_FIRED, ALERT_RESOLVED];
  private watch: Promise<Watch> | undefined;
  blindSpot: BlindSpot | undefined;

  constructor(
    private readonly fleet: Fleet,
    readonly interval: number,
    /** The code that does the work loads on the first poll. */
    private readonly beginWatch: (now: number) => Promise<Watch>,
  ) {}

  reset(): void {
    this.watch = undefined;
    this.blindSpot = undefined;
  }

  async poll(signal: AbortSignal): Promise<PulseEvent[]> {
    const news = await this.fleet.answer({ signal, isPoller: true }, async (survey) => {
      this.watch ??= this.beginWatch(survey.now);
      const watch = await this.watch;
      const found = await watch.look(survey);
      this.blindSpot = watch.blindSpot;
      return found;
    });
    return news.map(({ kind, at, payload }) => ownEvent(kind, at, payload));
  }
}
