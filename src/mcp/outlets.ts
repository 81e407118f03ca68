import { invalidArguments } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import { channelLine } from "../pulse/events/channel-line.ts";
import { KNOWN_KINDS } from "../pulse/events/event.ts";
import { type EventFilter, eventFilter } from "../pulse/events/filter.ts";
import type { Session } from "../tools/session.ts";

const MAX_SUBSCRIPTIONS = 1000;

export interface PushOptions {
  emitNotifications: boolean;
  channel: boolean;
}

/** Settles once the client has room for more. */
export type Notify = (method: string, params?: JsonObject) => Promise<void>;

export function pushCapabilities({ emitNotifications, channel }: PushOptions): Record<string, object> | undefined {
  if (!emitNotifications && !channel) return undefined;
  return {
    ...(emitNotifications && { pulseNotifications: { kinds: KNOWN_KINDS } }),
    ...(channel && { "claude/channel": {} }),
  };
}

export function startPushing({ feed }: Session, options: PushOptions, notify: Notify): void {
  if (options.emitNotifications) feed.attach(({ kind, data }) => notify(`notifications/${kind}`, data));
  if (options.channel) {
    feed.attach((event) =>
      notify("notifications/claude/channel", { content: channelLine(event), meta: { kind: event.kind } }),
    );
  }
}

/** `resources/subscribe`. The feed is held only while there is a subscription. */
export class Subscriptions {
  private readonly filters = new Map<string, Promise<EventFilter>>();
  private detach: (() => void) | undefined;

  constructor(
    private readonly session: Session,
    private readonly notify: Notify,
  ) {}

  add(uri: string, resourceId: string): void {
    if (this.filters.size >= MAX_SUBSCRIPTIONS)
      throw invalidArguments(`There are ${MAX_SUBSCRIPTIONS} subscriptions already. End some first.`);
    this.filters.set(uri, eventFilter([], resourceId, this.session.directory));
    this.detach ??= this.session.feed.attach(async (event) => {
      for (const [subscribed, filter] of this.filters) {
        if (await (await filter).matches(event))
          await this.notify("notifications/resources/updated", { uri: subscribed });
      }
    });
  }

  remove(uri: string): void {
    this.filters.delete(uri);
    if (this.filters.size > 0) return;
    this.detach?.();
    this.detach = undefined;
  }
}
