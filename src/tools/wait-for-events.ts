import * as z from "zod";
import { invalidArguments, toFailure } from "../base/failure.ts";
import { jsonBytes } from "../base/json.ts";
import { distinct } from "../base/lists.ts";
import { clip, nearest } from "../base/text.ts";
import { SECOND } from "../base/time.ts";
import { isNamed } from "../fleet/model/names.ts";
import { OUTCOME, outcomeOf } from "../pulse/actions/outcome.ts";
import {
  ACTION_COMPLETED,
  CHANGE_KINDS,
  GAP,
  type PulseEvent,
  payloadOf,
  referencesOf,
  STATUS_CHANGED,
  STREAM_GAP,
  subjectOf,
} from "../pulse/events/event.ts";
import { type EventFeed, FEED_STATUS } from "../pulse/events/feed.ts";
import { concerns } from "../pulse/events/filter.ts";
import type { Journal } from "../pulse/events/journal.ts";
import { STREAM_CAPABILITY } from "../pulse/manifest/manifest.ts";
import type { ResourceIdentity } from "../pulse/resource-directory.ts";
import { type Call, defineTool, type Tool } from "../runtime/tool.ts";

/** Claude Desktop gives up on a call after about 60 s. */
const MAX_SECONDS = 50;
/** Room for the fields beside `events`. */
const ENVELOPE_BYTES = 900;

const input = z.object({
  after: z.string().optional().describe("The last result's cursor. Without it, from now."),
  kinds: z
    .preprocess((kinds) => (typeof kinds === "string" ? kinds.split(",") : kinds), z.array(z.string().trim()))
    .optional()
    .describe("Such as finding.created, action.pending, action.completed. Default: all."),
  resourceId: z.string().trim().optional().describe("Only events about this resource, by id or name."),
  timeoutSeconds: z.number().min(0).max(MAX_SECONDS).default(25),
  cursor: z.string().optional().describe("The same as after."),
});

const GAP_EVENT = z.lazy(() =>
  z.object({ kind: z.literal(STREAM_GAP), at: z.string(), payload: GAP }).describe("Events may have been lost."),
);

const OTHER_EVENT = z.lazy(() =>
  z
    .looseObject({
      kind: z
        .string()
        .regex(/^(?!stream\.gap$)/)
        .describe("Such as `finding.created`. Pulse may add kinds."),
      at: z.unknown().optional().describe("When it happened."),
      payload: z.unknown().optional().describe("Depends on the [kind](integrating.md#events)."),
      recovered: z.boolean().optional().describe("It was rebuilt from Pulse's lists after a gap."),
      outcome: OUTCOME.optional().describe("Only with `action.completed`."),
    })
    .describe("Any other event."),
);

const output = z.lazy(() =>
  z.object({
    events: z.array(z.union([GAP_EVENT, OTHER_EVENT])).describe("Oldest first."),
    cursor: z.string().describe("Pass it as `after` in the next call."),
    stream: FEED_STATUS.unwrap().shape.state,
    more: z.literal(true).optional().describe("More events are waiting, so call again at once."),
    skipped: z.int().optional().describe("How many events have been unreadable or too large."),
    warning: z.string().optional().describe("Why events may be missing."),
  }),
);

type Result = z.output<typeof output>;
type ShownEvent = Result["events"][number];

export function waitForEvents(withAlerts: boolean): Tool {
  const alerts = withAlerts
    ? "Also gives alert.fired and alert.resolved."
    : "Alerts are not events, so quiet is no all-clear.";
  return defineTool({
    name: "wait_for_events",
    description: `Wait for new findings, actions awaiting approval and finished actions. ${alerts} Returns as soon as one matches. Pass the returned cursor as after, so that nothing is missed. stream.gap means that events may have been lost.`,
    buildsOn: [STREAM_CAPABILITY],
    risk: "read",
    input,
    output,
    async run(args, call) {
      const onDelivered = (): void => {
        call.client.hasWaited = true;
      };
      return { body: await wait(args, call), onDelivered };
    },
  });
}

async function wait(args: z.output<typeof input>, call: Call): Promise<Result> {
  const { client, clock, signal } = call;
  const { feed } = call.pulse;
  const { journal } = feed;
  const after = (args.after ?? args.cursor)?.trim();
  const warnings = new Set<string>();
  const standing = feed.standing();
  const isFirst = !client.hasWaited || client.shared;
  client.listen();
  let position = startPosition(journal, after, warnings);
  const { matches, doubts } = await filterOf(args, call);

  const events: ShownEvent[] = [];
  let room = call.budget === 0 ? Infinity : call.budget - ENVELOPE_BYTES;
  /** Adds an event if it matches. Returns `false` if it does not fit, and so has to wait for the next call. */
  const take = async (event: PulseEvent): Promise<boolean> => {
    if (!(await matches(event))) return true;
    const shown = toShownEvent(event);
    room -= jsonBytes(shown) + 1;
    // The first event is taken whatever its size, or the cursor could never get past it.
    if (room < 0 && events.length > 0) return false;
    events.push(shown);
    return true;
  };
  // In its first answer, a client also hears of the actions that were already pending.
  for (const event of isFirst && !after ? standing : []) {
    if (!(await take(event)))
      warnings.add("More actions were already pending than fit here. Call list_actions for them.");
  }
  const deadline = call.startedAt + args.timeoutSeconds * SECOND;
  for (;;) {
    if (position < journal.start) {
      warnings.add("The cursor fell out of the journal, so older events were lost. Read the current state.");
      position = journal.start;
    }
    const event = journal.at(position);
    if (event) {
      if (!(await take(event))) break;
      position++;
      continue;
    }
    const left = deadline - clock.monotonic();
    const hasNews = events.length > 0 || warnings.size > 0;
    if (hasNews || left <= 0 || signal.aborted || client.closing.aborted) break;
    await journal.growth.until(() => true, clock, left, signal, client.closing);
  }
  const warning = [...warnings, ...(events.length === 0 ? doubts : []), ...feedWarnings(feed)].join(" ");
  return {
    events,
    cursor: journal.cursorAt(position),
    stream: feed.state,
    ...(position < journal.end && { more: true }),
    ...(feed.skipped > 0 && { skipped: feed.skipped }),
    ...(warning && { warning }),
  };
}

function startPosition(journal: Journal, after: string | undefined, warnings: Set<string>): number {
  if (!after) return journal.end;
  if (!after.startsWith("ev_"))
    throw invalidArguments("after takes the cursor of an earlier result. Leave it out to wait from now.");
  const position = journal.positionOf(after);
  if (position === undefined)
    warnings.add(
      "The cursor is from before pulse-mcp restarted, or last listened, so events since then may be lost. Read the current state.",
    );
  return position ?? journal.start;
}

/**
 * Makes the filter for events. `doubts` are reasons why it may never match, so that a typo does not look like a quiet
 * fleet.
 */
async function filterOf(
  { kinds = [], resourceId }: z.output<typeof input>,
  { pulse: { fleet, feed, directory }, signal }: Call,
): Promise<{ matches(event: PulseEvent): Promise<boolean>; doubts: string[] }> {
  const doubts: string[] = [];
  const resolve = async (given: string): Promise<ResourceIdentity | undefined> => {
    try {
      return await fleet.resolve(given, { signal, exact: false });
    } catch (error) {
      const { code } = toFailure(error);
      if (code === "ambiguous_resource") throw error;
      const shown = `"${clip(given, 80)}"`;
      const isUnknown = code === "resource_not_found";
      doubts.push(isUnknown ? `Pulse knows no resource ${shown}.` : `${shown} could not be looked up (${code}).`);
      return undefined;
    }
  };
  const resource = resourceId ? await resolve(resourceId) : undefined;
  const strange = kinds.find((kind) => !feed.kinds.includes(kind));
  if (strange && CHANGE_KINDS.includes(strange)) {
    const needs = strange === STATUS_CHANGED ? "Pulse 6.7" : "Pulse 6.7, or pulse-mcp to be started with --insights";
    doubts.push(`${strange} cannot come: it needs ${needs}.`);
  } else if (strange)
    doubts.push(
      `"${clip(strange, 80)}" is not a known kind; the nearest is ${nearest(strange, feed.kinds) ?? "none"}.`,
    );
  for (const kind of feed.kinds.filter((known) => kinds.includes(known) && feed.whyNever(known)))
    doubts.push(`${kind} cannot come: ${feed.whyNever(kind)}.`);
  const wanted = new Set(kinds.length > 0 ? [...kinds, STREAM_GAP] : []);
  const matches = async (event: PulseEvent): Promise<boolean> => {
    if (wanted.size > 0 && !wanted.has(event.kind)) return false;
    if (!resourceId || subjectOf(event) === resourceId) return true;
    if (resource) return concerns(event, resource, directory);
    // The resource may yet appear, or may just have been deleted, so events are matched against the text itself.
    return names(event, resourceId) || concerns(event, { id: resourceId, name: undefined }, directory);
  };
  return { matches, doubts };
}

function names(event: PulseEvent, text: string): boolean {
  const { resourceName, targetName, host } = referencesOf(event);
  return [resourceName, targetName, host].some((name) => isNamed(name, text));
}

function feedWarnings({ state, failure, pollFailures }: EventFeed): string[] {
  const polls = distinct(
    [...pollFailures].map(([{ kinds }, { code }]) => `${kinds.join(" and ")} may be missing (${code}).`),
  );
  if (state === "connected") return polls;
  const cause = failure ? ` ${clip(failure.message, 300)}` : "";
  return [
    `The event stream is ${state === "down" ? "down" : "not connected yet"}, so events may be missing.${cause}`,
    ...polls,
  ];
}

function toShownEvent(event: PulseEvent): ShownEvent {
  return {
    ...event.data,
    kind: event.kind,
    ...(event.kind === ACTION_COMPLETED && { outcome: outcomeOf(payloadOf(event)) }),
  };
}
