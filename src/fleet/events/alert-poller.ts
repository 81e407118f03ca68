import { SECOND } from "../../base/time.ts";
import type { PulseEvent } from "../../pulse/events/event.ts";
import type { Poller } from "../../pulse/events/poller.ts";
import type { Fleet } from "../fleet.ts";
import type { AlertWatch } from "./alert-watch.ts";
import { ALERT_FIRED, ALERT_RESOLVED } from "./kinds.ts";

/** Pulse sends no event for an alert, so its list is polled. The code that does the work loads on the first poll. */
export class AlertPoller implements Poller {
  readonly kinds = [ALERT_FIRED, ALERT_RESOLVED];
  /** Often enough to tell of an alert within 15 s, and seldom enough to stay within 10 requests a minute. */
  readonly interval = 10 * SECOND;
  private watch: AlertWatch | undefined;

  constructor(private readonly fleet: Fleet) {}

  reset(): void {
    this.watch = undefined;
  }

  async poll(signal: AbortSignal): Promise<PulseEvent[]> {
    const { AlertWatch, toEvent } = await import("./alert-watch.ts");
    const news = await this.fleet.answer({ signal }, (survey) => {
      this.watch ??= new AlertWatch(survey);
      return this.watch.look(survey);
    });
    return news.map(toEvent);
  }
}
