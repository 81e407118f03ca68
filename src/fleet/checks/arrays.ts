// The arrays that an agent reports: Linux's software RAID, and Unraid's.
import { type Check, defineCheck } from "./check.ts";
import { reasonsOf } from "./risks.ts";
import { asPulseSays, byState, critical, warning } from "./rule.ts";
import { riskTopic } from "./topics.ts";

const raid = defineCheck({
  id: "raid.array",
  title: "A software RAID array is degraded",
  kind: "raid",
  effects: ["data at risk", "slow"],
  alerts: ["raid"],
  findings: ["reliability"],
  next: "Find the member that has dropped out, and replace it",
  command: "mdadm --detail --scan --verbose",
  rules: {
    risk: asPulseSays(),
    failedDevices: critical("RAID array {device} is {state}"),
    // An array's state is a list of these, such as "clean, degraded". Pulse says which rebuilds are a risk.
    state: byState("RAID array {device}", {
      fine: [
        ...["clean", "active", "idle", "active-idle", "write-pending", "read-auto", "auto-read-only", "read-only"],
        ...["readonly", "check", "checking", "resync", "resyncing", "recovering", "reshaping", "delayed", "pending"],
      ],
      warning: ["inactive", "not started", "suspended"],
      critical: ["degraded", "failed", "broken", "faulted", "offline", "removed", "unavail"],
    }),
  },
  on: ({ row }) => row.agent !== undefined,
  find({ row: { agent } }, { found }) {
    const ofHost = reasonsOf(agent?.storageRisk).filter(({ code }) => code.startsWith("raid"));
    // Pulse leaves md0 and md1 out of every host's risks, although on most hosts they hold the user's data.
    const ofArrays = agent?.raid.map(({ device, level, state = "", failedDevices, risk }) => {
      const own = reasonsOf(risk);
      const isTold = ofHost.some(({ message }) => message.startsWith(`RAID array ${device} `));
      if (own.length > 0 || isTold) return own.map((reason) => found.risk(reason, { errors: failedDevices }));
      if (failedDevices) return found.failedDevices({ device, state: state || "degraded" }, { errors: failedDevices });
      // The container of a firmware RAID holds no data, and is always inactive.
      if (level === "container") return undefined;
      return state.split(/[,()]/).map((word) => found.state({ device, state: word.trim() || undefined }));
    });
    return [ofHost.map((reason) => found.risk(reason)), ofArrays];
  },
});

const NOT_STARTED = "The Unraid array is not started[: {state}]";

const unraid = defineCheck({
  id: "unraid.array",
  title: "An Unraid array is degraded or stopped",
  kind: "risk",
  effects: ["data at risk"],
  findings: ["reliability"],
  next: "Open Main in Unraid, and see which disk or pool it marks",
  rules: {
    risk: asPulseSays(),
    stopped: warning(NOT_STARTED),
    cannotStart: critical(NOT_STARTED),
    parityErrors: warning("Unraid's parity check found {errors} errors"),
    cacheOffline: warning("The Unraid cache pool is not online"),
  },
  topic: riskTopic,
  on: ({ row }) => row.agent?.unraid !== undefined || row.storage?.type === "unraid-cache-pool",
  find({ row: { agent, storage } }, { found }) {
    if (!agent?.unraid) return storage?.active === false && found.cacheOffline();
    const { arrayStarted, arrayState: state, syncErrors, risk } = agent.unraid;
    return [
      reasonsOf(risk).map((reason) => found.risk(reason)),
      arrayStarted === false && (/^error/i.test(state ?? "") ? found.cannotStart : found.stopped)({ state }),
      Boolean(syncErrors) && found.parityErrors({ errors: syncErrors }),
    ];
  },
});

export const ARRAY_CHECKS: Check[] = [raid, unraid];
