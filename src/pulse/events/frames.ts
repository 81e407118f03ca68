import { createParser, type EventSourceMessage } from "eventsource-parser";
import { asText, isObject } from "../../base/json.ts";
import type { Secrets } from "../../base/secrets.ts";
import type { PulseEvent } from "./event.ts";

const MAX_EVENT_BYTES = 1024 * 1024;
/** Room for the lines of a frame other than its data. */
const FRAME_OVERHEAD = 1024;
const BLANK_LINE = /\n\r?\n|\r\r/;
// A kind becomes the method `notifications/<kind>`, so it must not collide with one of MCP's own notifications. Those
// either contain a slash, or are in the list below.
const KIND = /^[\w.:-]{1,100}$/;
const MCP_NOTIFICATIONS = ["cancelled", "initialized", "message", "progress"];

/** An event, or why a frame was skipped. */
type Frame = PulseEvent | string;

/** Turns the text of an event stream into events. A bad frame is skipped, and the stream goes on. */
export class FrameReader {
  private frames: Frame[] = [];
  /** The end of the text seen so far, while the rest of an oversized frame is being dropped. */
  private dropping: string | undefined;
  private readonly parser = createParser({
    maxBufferSize: MAX_EVENT_BYTES + FRAME_OVERHEAD,
    onEvent: (message) => this.frames.push(toFrame(message, this.secrets)),
    onError: (error) => {
      if (error.type !== "max-buffer-size-exceeded") return;
      this.dropping = "";
      this.frames.push("it is over 1 MiB");
    },
  });

  constructor(private readonly secrets: Secrets) {}

  read(chunk: string): Frame[] {
    let text = chunk;
    if (this.dropping !== undefined) {
      text = this.dropping + chunk;
      const end = BLANK_LINE.exec(text);
      this.dropping = end ? undefined : text.slice(-2);
      if (!end) return [];
      this.parser.reset();
      text = text.slice(end.index + end[0].length);
    }
    this.frames = [];
    this.parser.feed(text);
    if (this.dropping !== undefined) this.dropping = text.slice(-2);
    return this.frames;
  }
}

function toFrame({ event: name, data: text }: EventSourceMessage, secrets: Secrets): Frame {
  if (Buffer.byteLength(text) > MAX_EVENT_BYTES) return "it is over 1 MiB";
  const data = secrets.parse(text).value;
  if (!isObject(data)) return "its data is not a JSON object";
  const kind = name && name !== "message" ? name : asText(data.kind);
  if (!kind || !KIND.test(kind)) return "it has no valid kind";
  if (MCP_NOTIFICATIONS.includes(kind) || Object.hasOwn(data, "_meta")) return "it imitates one of MCP's own messages";
  return { kind, data };
}
