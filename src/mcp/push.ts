import type { JsonObject } from "../base/json.ts";
import type { Client } from "../runtime/client.ts";
import { Channel } from "./channel.ts";

export interface PushOptions {
  emitNotifications: boolean;
  channel: boolean;
}

/** Sends a notification. The promise settles once the client has room for more, and never rejects. */
export type Notify = (method: string, params?: JsonObject) => Promise<void>;

/**
 * Whether events are pushed to the client. Revision 2026-07-28 has no place for such messages, so it is declined while
 * this is on.
 */
export function isPushing({ emitNotifications, channel }: PushOptions): boolean {
  return emitNotifications || channel;
}

export function pushCapabilities(
  { runtime }: Client,
  { emitNotifications, channel }: PushOptions,
): Record<string, object> | undefined {
  if (!emitNotifications && !channel) return undefined;
  return {
    ...(emitNotifications && { pulseNotifications: { kinds: runtime.pulse.feed.kinds } }),
    ...(channel && { "claude/channel": {} }),
  };
}

/** Pushes events to the client until it is gone. */
export function startPushing(client: Client, options: PushOptions, notify: Notify): void {
  const { pulse, clock } = client.runtime;
  if (options.emitNotifications)
    client.onClose(pulse.feed.listen(client, ({ kind, data }) => notify(`notifications/${kind}`, data)));
  if (options.channel) {
    const channel = new Channel(clock, (params) => notify("notifications/claude/channel", params));
    client.onClose(pulse.feed.listen(client, (event) => channel.take(event)));
  }
}
