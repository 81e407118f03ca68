import { SECOND } from "../base/time.ts";
import type { PulseEvent } from "../pulse/events/event.ts";
import type { Poller } from "../pulse/events/poller.ts";
import type { AlertWatch } from "./alert-watch.ts";
import type { Fleet } from "./fleet.ts";

export const ALERT_FIRED = "alert.fired";
export const ALERT_RESOLVED = "alert.resolved";

/** Pulse sends no event for an alert, so its list is polled. What does the work loads on the first poll. */
export class AlertPoller implements Poller {
  readonly kinds = [ALERT_FIRED, ALERT_RESOLVED];
  /** Soon enough for 15 s, and seldom enough for 10 requests a minute. */
  readonly interval = 10 * SECOND;
  private watch: AlertWatch | undefined;

  constructor(private readonly fleet: Fleet) {}

  reset(): void {
    this.watch = undefined;
  }

  async poll(signal: AbortSignal): Promise<PulseEvent[]> {
    const [survey, { AlertWatch }] = await Promise.all([this.fleet.survey(signal), import("./alert-watch.ts")]);
    this.watch ??= new AlertWatch(survey.clock.now(), survey.monitor.newApi());
    return this.watch.look(survey);
  }
}
