import { CONNECTIONS } from "../../pulse/monitoring/settings.ts";
import { type FailingSource, readFailingSources } from "../resources/sources.ts";
import type { Survey } from "../survey.ts";
import { readIfAllowed } from "./settings.ts";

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
