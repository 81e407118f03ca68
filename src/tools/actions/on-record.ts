// What Pulse has on record of an action that is about to be run. This process knows only its own actions, and a retry
// may come to another, as when the first was killed.
import { asObject, asText, type JsonObject } from "../../base/json.ts";
import { MINUTE, parseTime, SECOND } from "../../base/time.ts";
import { ACTION_LIFE, intentOf } from "../../pulse/actions/executions.ts";
import { type Outcome, outcomeOf } from "../../pulse/actions/outcome.ts";
import { ACTIONS_PATH } from "../../pulse/actions/routes.ts";
import { headerOf } from "../../pulse/http/exchange.ts";
import { rowsOf } from "../../pulse/http/response.ts";
import { withQuery } from "../../pulse/http/route.ts";
import type { Call } from "../../runtime/tool.ts";
import { short } from "../../runtime/writes/question.ts";

/** Every plan of `run_action` has a request id that begins with this. */
export const REQUEST_PREFIX = "run-";
/** The writes behind this one are waiting. */
const LIST_TIMEOUT = 3 * SECOND;
/** A record has about 5 KB. Few actions are open at once, but ended ones pile up, so only their newest are read. */
const LIMITS = { pending: 500, settled: 50 };
const UNCHECKED = "Pulse's record could not be checked for an earlier run.";
const WHAT_IT_DID: Partial<Record<Outcome["execution"], string>> = {
  succeeded: "already ran",
  failed: "failed",
  unknown: "may have run",
  // Pulse leaves an action in this state for good if it loses the host's agent.
  running: "may have run",
};

export interface OnRecord {
  /** The id of the same action, if it is running now. */
  running?: string;
  /** The id of the same action, if an earlier `run_action` approved it and got no further. */
  approved?: string | undefined;
  /** For the user and the model: that the same action has just run, or that this could not be checked. */
  earlier?: string | undefined;
}

interface Entry {
  id: string;
  record: JsonObject;
  execution: Outcome["execution"];
  /** The time since its last change, by Pulse's clock. */
  age: number;
}

export async function findOnRecord(intent: string, call: Call): Promise<OnRecord> {
  // The open actions are read first, so that one which ends between the two reads is found by the second.
  const open = await sameActions("pending", intent, call);
  const running = open.entries.find(isRunning);
  if (running) return { running: running.id };
  const ended = await sameActions("settled", intent, call);
  const latest = [...ended.entries.filter(({ age }) => age < ACTION_LIFE), ...open.entries].find(mayHaveRun);
  const unchecked = open.isWhole && ended.isWhole ? undefined : UNCHECKED;
  return {
    approved: open.entries.find((entry) => isLeftApproved(entry, call))?.id,
    earlier: latest ? describe(latest) : unchecked,
  };
}

export async function findRunning(intent: string, call: Call): Promise<string | undefined> {
  return (await sameActions("pending", intent, call)).entries.find(isRunning)?.id;
}

/** Newest first. `isWhole` is false if a recent one could be missing. */
async function sameActions(
  view: keyof typeof LIMITS,
  intent: string,
  { pulse, clock, signal }: Call,
): Promise<{ entries: Entry[]; isWhole: boolean }> {
  const path = withQuery(ACTIONS_PATH, { view, limit: LIMITS[view] });
  try {
    const reply = await pulse.http.read({ method: "GET", path }, { signal, timeout: LIST_TIMEOUT });
    const now = Date.parse(headerOf(reply, "date") ?? "") || clock.now();
    const all = rowsOf(asObject(reply.value).actions, "actions").map((record) => ({
      id: String(record.id),
      record,
      execution: outcomeOf(record).execution,
      age: now - (parseTime(record.updatedAt) ?? now),
    }));
    return {
      entries: all.filter(({ record }) => intentOf(asObject(record.request)) === intent),
      isWhole: all.length < LIMITS[view] || all.some(({ age }) => age >= ACTION_LIFE),
    };
  } catch {
    return { entries: [], isWhole: false };
  }
}

function isRunning({ execution, age }: Entry): boolean {
  return execution === "running" && age < ACTION_LIFE;
}

function mayHaveRun({ execution }: Entry): boolean {
  return execution in WHAT_IT_DID;
}

/** Its request to execute may still be on its way. One that Pulse has refused to this process is not tried again. */
function isLeftApproved({ id, record }: Entry, { pulse, arrivedAt }: Call): boolean {
  const isOurs = asText(asObject(record.request).requestId)?.startsWith(REQUEST_PREFIX) === true;
  return record.state === "approved" && isOurs && pulse.executions.isUnsettled(id, arrivedAt);
}

function describe({ id, execution, age }: Entry): string {
  const when = age < MINUTE ? "just now" : `${Math.round(age / MINUTE)} min ago`;
  return `The same action ${WHAT_IT_DID[execution]} ${when}: ${short(id)}.`;
}
