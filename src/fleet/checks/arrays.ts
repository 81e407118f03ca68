// The arrays that an agent reports: Linux's software RAID, and Unraid's.
import { type Check, defineCheck } from "./check.ts";
import { reasonsOf } from "./risks.ts";
import { asPulseSays, byState, critical, warning } from "./rule.ts";
import { riskTopic } from "./topics.ts";

const raid = defineCheck({
  id: "raid.array",
  title: "A software RAID array is degraded",
  evidence:
    "`hostagent/mdadm.go` reads mdadm or `/proc/mdstat`. `storagehealth/topology.go` calls an array with a hot spare degraded, which the row's counts refute.",
  kind: "raid",
  effects: ["data at risk", "slow"],
  alerts: ["raid"],
  findings: ["reliability"],
  next: "See whether a member has dropped out, and replace it if so",
  command: "mdadm --detail /dev/md[0-9]*",
  rules: {
    risk: asPulseSays(),
    failedDevices: critical("RAID array {device} has {errors} failed members"),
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
  find: ({ row }, { found }) =>
    // The host's own risk leaves out md0 and md1, although on most hosts they hold the user's data.
    row.agent?.raid.map(({ device, level, state = "", failedDevices: errors, risk }) => {
      const risks = reasonsOf(risk, row).map((reason) => found.risk(reason, { errors }));
      if (risks.some((sign) => !sign?.minor)) return risks;
      if (errors) return found.failedDevices({ device, errors }, { errors });
      // The container of a firmware RAID holds no data, and is always inactive.
      if (level === "container") return undefined;
      return [risks, state.split(/[,()]/).map((word) => found.state({ device, state: word.trim() || undefined }))];
    }),
});

const NOT_STARTED = "The Unraid array is not started[: {state}]";

const unraid = defineCheck({
  id: "unraid.array",
  title: "An Unraid array is degraded or stopped",
  evidence:
    "`hostagent/unraid.go` reads `mdcmd status`. Its `syncErrors` is only the flag for a correcting check, so Pulse never learns of parity errors.",
  kind: "risk",
  effects: ["data at risk"],
  findings: ["reliability"],
  next: "Open Main in Unraid, and see which disk or pool it marks",
  rules: {
    risk: asPulseSays(),
    stopped: warning(NOT_STARTED),
    cannotStart: critical(NOT_STARTED),
    cacheOffline: warning("The Unraid cache pool is not online"),
  },
  topic: riskTopic,
  on: ({ row }) => row.agent?.unraid !== undefined || row.storage?.type === "unraid-cache-pool",
  find({ row: { agent, storage } }, { found }) {
    if (!agent?.unraid) return storage?.active === false && found.cacheOffline();
    const { arrayStarted, arrayState: state, risk } = agent.unraid;
    return [
      reasonsOf(risk).map((reason) => found.risk(reason)),
      arrayStarted === false && (/^error/i.test(state ?? "") ? found.cannotStart : found.stopped)({ state }),
    ];
  },
});

export const ARRAY_CHECKS: Check[] = [raid, unraid];
