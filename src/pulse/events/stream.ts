import { PassThrough } from "node:stream";
import { Failure } from "../../base/failure.ts";
import type { PulseClient } from "../http/client.ts";
import { headerOf, type Receiver } from "../http/exchange.ts";
import type { PulseEvent } from "./event.ts";
import { FrameReader } from "./frames.ts";

export const STREAM_PATH = "/api/agent/events";

/** The reader counts as behind once it has worked this many milliseconds more than it has waited for Pulse. */
const MAX_BACKLOG = 200;

export interface StreamHandlers {
  /** `serverTime` is the response's `Date`, or `NaN`. No event is handled before this is done. */
  opened(serverTime: number): Promise<void>;
  /** No more of the stream is read until this has finished, so a slow client slows the stream down. */
  event(event: PulseEvent, behind: boolean): Promise<void>;
  skipped(reason: string): Promise<void>;
}

/** Reads one connection to Pulse's event stream. It always ends by throwing why it ended. */
export async function readStream(
  client: PulseClient,
  { path, idleTimeout, signal }: { path: string; idleTimeout: number; signal: AbortSignal },
  handlers: StreamHandlers,
): Promise<never> {
  const { clock } = client;
  const connection = new AbortController();
  const close = (): void => connection.abort();
  const text = new PassThrough({ encoding: "utf8" });
  let ended: unknown = new Failure(
    "stream_closed",
    "The event stream was closed. If that keeps happening, check that no proxy cuts long responses.",
  );
  let opening: Promise<void> | undefined;
  const onSilence = (): void => {
    ended = new Failure(
      "timeout",
      `The event stream was silent for ${idleTimeout / 1000} s. A proxy may be buffering it.`,
    );
    close();
  };
  let callOffIdle = clock.after(idleTimeout, onSilence);

  let pause = (): void => {};
  const receiver: Receiver = {
    head(head, flow) {
      pause = () => flow.pause();
      text.on("drain", () => flow.resume());
      opening = handlers.opened(Date.parse(headerOf(head, "date") ?? ""));
      // It is awaited below; this only keeps an early rejection from counting as unhandled.
      opening.catch(close);
    },
    data(chunk) {
      if (!text.write(chunk)) pause();
    },
  };
  signal.addEventListener("abort", close);
  client
    .stream(path, receiver, connection.signal)
    .catch((error) => {
      if (!connection.signal.aborted) ended = error;
    })
    .finally(() => text.end());

  const frames = new FrameReader(client.connection.secrets);
  let backlog = 0;
  let waitingSince = clock.monotonic();
  try {
    for await (const chunk of text) {
      const arrived = clock.monotonic();
      // The idle timer stops while events are handled, so that a slow client is not mistaken for a silent Pulse.
      callOffIdle();
      await opening;
      const events = frames.read(chunk);
      for (const event of events)
        await (typeof event === "string" ? handlers.skipped(event) : handlers.event(event, backlog > MAX_BACKLOG));
      // A loss shows only in the id of the next event, so waiting reduces the backlog only after that event has been
      // seen.
      if (events.length > 0) backlog = Math.max(0, backlog - (arrived - waitingSince));
      waitingSince = clock.monotonic();
      backlog += waitingSince - arrived;
      callOffIdle = clock.after(idleTimeout, onSilence);
    }
    await opening;
    throw ended;
  } finally {
    callOffIdle();
    signal.removeEventListener("abort", close);
    close();
  }
}
