import { invalidArguments } from "../base/failure.ts";
import { asNumber, asText, asTexts, type JsonObject, jsonBytes } from "../base/json.ts";
import { SECOND } from "../base/time.ts";
import { outcomeOf } from "../pulse/actions.ts";
import { ACTION_COMPLETED, KNOWN_KINDS, type PulseEvent, payloadOf } from "../pulse/events/event.ts";
import type { EventFeed } from "../pulse/events/feed.ts";
import { eventFilter } from "../pulse/events/filter.ts";
import { Journal } from "../pulse/events/journal.ts";
import type { ResourceDirectory } from "../pulse/resource-directory.ts";
import { type Call, objectSchema, type ToolFamily } from "./tool.ts";

const DEFAULT_SECONDS = 25;
/** Claude Desktop gives up on a call after about 60 s. */
const MAX_SECONDS = 50;
/** Room for the fields beside `events`. */
const ENVELOPE_BYTES = 700;

export function waitForEvents(feed: EventFeed, directory: ResourceDirectory, budget: number): ToolFamily {
  const journal = new Journal();
  const room = budget === 0 ? Infinity : budget - ENVELOPE_BYTES;
  let attached = false;

  async function wait(args: JsonObject, call: Call): Promise<JsonObject> {
    // It stays attached, so that nothing between two calls is missed.
    if (!attached) feed.attach((event) => void journal.append(event));
    attached = true;
    const deadline = call.startedAt + (asNumber(args.timeoutSeconds) ?? DEFAULT_SECONDS) * SECOND;
    const warnings = new Set<string>();
    let position = startPosition(journal, (asText(args.after) ?? asText(args.cursor))?.trim(), warnings);
    const filter = await eventFilter(asTexts(args.kinds), asText(args.resourceId), directory);
    const events: JsonObject[] = [];
    let bytes = 0;
    for (;;) {
      if (position < journal.start) {
        warnings.add("The cursor fell out of the journal, so older events were lost. Read the current state.");
        position = journal.start;
      }
      const event = journal.at(position);
      if (event) {
        const entry = (await filter.matches(event)) ? toEntry(event) : undefined;
        bytes += entry ? jsonBytes(entry) + 1 : 0;
        if (bytes > room && events.length > 0) break;
        if (entry) events.push(entry);
        position++;
      } else if (events.length > 0 || warnings.size > 0 || isOver(deadline, call)) {
        break;
      } else {
        await journal.growth(deadline - Date.now(), [call.signal, call.closing]);
      }
    }
    if (events.length === 0 && filter.doubt) warnings.add(filter.doubt);
    if (feed.state !== "connected") {
      const cause = feed.failure ? ` ${feed.failure.message}` : "";
      warnings.add(
        `The event stream is ${feed.state === "down" ? "down" : "not connected yet"}, so events may be missing.${cause}`,
      );
    }
    return {
      events,
      cursor: journal.cursorAt(position),
      stream: feed.state,
      ...(position < journal.end && { more: true }),
      ...(feed.skipped > 0 && { skipped: feed.skipped }),
      ...(warnings.size > 0 && { warning: [...warnings].join(" ") }),
    };
  }

  return ({ stream }) => {
    if (!stream) return [];
    return [
      {
        name: "wait_for_events",
        title: "Wait for events",
        description:
          "Wait for new findings, actions awaiting approval and finished actions. Returns as soon as one matches; no events means a quiet wait. Pass the returned cursor as after, so that nothing is missed. stream.gap means that events may have been lost.",
        category: stream.category,
        mode: "read",
        scopes: [stream.scope],
        inputSchema: objectSchema({
          after: { type: "string", description: "The last result's cursor. Without it, from now." },
          kinds: {
            type: "array",
            items: { type: "string" },
            description: `Such as ${KNOWN_KINDS.slice(0, -1).join(", ")}. Default: all.`,
          },
          resourceId: { type: "string", description: "Only events about this resource, by id or name." },
          timeoutSeconds: { type: "number", minimum: 0, maximum: MAX_SECONDS, default: DEFAULT_SECONDS },
          cursor: { type: "string", description: "The same as after." },
        }),
        adapt: (args) => (typeof args.kinds === "string" ? { ...args, kinds: args.kinds.split(/\s*,\s*/) } : args),
        run: async (args, call) => ({ body: await wait(args, call) }),
      },
    ];
  };
}

function startPosition(journal: Journal, after: string | undefined, warnings: Set<string>): number {
  if (!after) return journal.end;
  if (!after.startsWith("ev_"))
    throw invalidArguments("after takes the cursor of an earlier result. Leave it out to wait from now.");
  const position = journal.positionOf(after);
  if (position === undefined) {
    warnings.add(
      "The cursor is from before pulse-mcp restarted, so events since then may be lost. Read the current state.",
    );
  }
  return position ?? journal.start;
}

function toEntry(event: PulseEvent): JsonObject {
  return {
    ...event.data,
    kind: event.kind,
    ...(event.kind === ACTION_COMPLETED && { outcome: outcomeOf(payloadOf(event)) }),
  };
}

function isOver(deadline: number, { signal, closing }: Call): boolean {
  return Date.now() >= deadline || signal.aborted || closing.aborted;
}
