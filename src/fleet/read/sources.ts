import { FAILING_SOURCES, SCHEDULER } from "../../pulse/monitoring/collection.ts";
import { CONNECTIONS } from "../../pulse/monitoring/settings.ts";
import type { FailingSource } from "../model/sources.ts";
import { readIfAllowed } from "./settings.ts";
import type { Survey } from "./survey.ts";

/** Two routes are needed. One has the state of the sources of guests. The other has the errors, and every PBS and gateway. */
export async function readFailingSources(survey: Survey): Promise<FailingSource[]> {
  const [listed, scheduler] = await Promise.all([
    survey.read("whether Pulse can collect from its sources", FAILING_SOURCES),
    survey.read("whether Pulse's last polls succeeded", SCHEDULER),
  ]);
  const sources = new Map<string, FailingSource>();
  for (const { type = "source", instance, displayName, pollStatus, deadLetter } of scheduler?.instances ?? []) {
    const name = instance ?? displayName ?? type;
    const { lastError, lastSuccess, consecutiveFailures } = pollStatus ?? {};
    if (consecutiveFailures || deadLetter?.present)
      sources.set(`${type} ${name}`, { name, type, state: "failing", error: lastError?.message, lastSuccess });
  }
  for (const { type = "source", name = type, state = "failing", completeness } of listed?.sources ?? []) {
    // A source that works is listed too, if Pulse has a note on how much of it could be read.
    const trouble = state === "active" ? completeness?.state : state;
    if (!trouble || trouble === "complete") continue;
    const { error, lastSuccess } = sources.get(`${type} ${name}`) ?? {};
    sources.set(`${type} ${name}`, { name, type, state: trouble, error, lastSuccess });
  }
  return [...sources.values()];
}

/** Pulse polls these. An agent or a check that fails has a row of its own, which says so. */
const POLLED = ["pve", "pbs", "pmg", "vmware", "truenas"];

export interface Sources {
  failing: FailingSource[];
  /** Whether Pulse's list of connections was read. A TrueNAS that refuses its key shows nowhere else. */
  hasConnections: boolean;
}

export async function readSources(survey: Survey): Promise<Sources> {
  const [known, body] = await Promise.all([
    readFailingSources(survey),
    readIfAllowed(survey, "Pulse's connections", CONNECTIONS),
  ]);
  const others = (body?.connections ?? []).flatMap((connection): FailingSource[] => {
    const { type = "source", name = type, state = "unknown", enabled, lastError, stateReason, lastSeen } = connection;
    const isFailing = enabled !== false && state !== "active" && state !== "paused";
    const isTold = known.some((source) => source.type === type && source.name === name);
    if (!isFailing || isTold || !(POLLED.includes(type) || state === "unauthorized")) return [];
    return [{ type, name, state, error: lastError?.message ?? stateReason, lastSuccess: lastSeen }];
  });
  return { failing: [...known, ...others], hasConnections: body !== undefined };
}
