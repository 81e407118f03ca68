import { createParser, type EventSourceMessage } from "eventsource-parser";
import { asText, isObject, parseJson } from "../../base/json.ts";
import type { PulseEvent } from "./event.ts";

const MAX_EVENT_BYTES = 1024 * 1024;
/** Room for the lines of a frame other than its data. */
const FRAME_OVERHEAD = 1024;
const BLANK_LINE = /\n\r?\n|\r\r/;
// A kind becomes the method `notifications/<kind>`. MCP's own have a slash, or are one of these.
const KIND = /^[\w.:-]{1,100}$/;
const MCP_NOTIFICATIONS = ["cancelled", "initialized", "message", "progress"];

/** Turns the text of an event stream into events. A bad frame is reported, and costs only itself. */
export class FrameReader {
  private events: PulseEvent[] = [];
  /** The end of the text seen so far, while the rest of an oversized frame is being dropped. */
  private dropping: string | undefined;
  private readonly parser = createParser({
    maxBufferSize: MAX_EVENT_BYTES + FRAME_OVERHEAD,
    onEvent: (message) => this.accept(message),
    onError: (error) => {
      if (error.type !== "max-buffer-size-exceeded") return;
      this.dropping = "";
      this.onSkipped("it is over 1 MiB");
    },
  });

  constructor(private readonly onSkipped: (reason: string) => void) {}

  read(chunk: string): PulseEvent[] {
    let text = chunk;
    if (this.dropping !== undefined) {
      text = this.dropping + chunk;
      const end = BLANK_LINE.exec(text);
      this.dropping = end ? undefined : text.slice(-2);
      if (!end) return [];
      this.parser.reset();
      text = text.slice(end.index + end[0].length);
    }
    this.events = [];
    this.parser.feed(text);
    if (this.dropping !== undefined) this.dropping = text.slice(-2);
    return this.events;
  }

  private accept(message: EventSourceMessage): void {
    const event = toEvent(message);
    if (typeof event === "string") this.onSkipped(event);
    else this.events.push(event);
  }
}

function toEvent({ event: name, data: text }: EventSourceMessage): PulseEvent | string {
  if (Buffer.byteLength(text) > MAX_EVENT_BYTES) return "it is over 1 MiB";
  const data = parseJson(text);
  if (!isObject(data)) return "its data is not a JSON object";
  const kind = name && name !== "message" ? name : asText(data.kind);
  if (!kind || !KIND.test(kind)) return "it has no valid kind";
  if (MCP_NOTIFICATIONS.includes(kind) || Object.hasOwn(data, "_meta")) return "it imitates one of MCP's own messages";
  return { kind, data };
}
