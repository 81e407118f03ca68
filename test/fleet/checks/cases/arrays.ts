import { only, riskOf } from "../../../support/checks.ts";

const raid = (fields) => only("agent", { agent: { raid: [{ device: "/dev/md0", level: "raid1", ...fields }] } });
const risk = riskOf(["raid_degraded", "critical", "RAID array /dev/md0 is degraded"]);
const withSpare = (fields) =>
  raid({ state: "clean", totalDevices: 3, activeDevices: 2, spareDevices: 1, risk, ...fields });
const DEGRADED = "critical: RAID array /dev/md0 is degraded";
const WHOLE = "info minor: RAID array /dev/md0 is whole. Pulse calls it degraded because it has a spare";
const inState = (severity, state) => `${severity}: RAID array /dev/md0 is in the state "${state}"`;
const unraid = (fields) => only("agent", { agent: { unraid: { arrayStarted: true, ...fields } } });
const syncing = (words) => unraid({ risk: riskOf(["unraid_sync_active", "warning", words]) });
const cache = (active) => only("storage", { storage: { type: "unraid-cache-pool", active } });

export default {
  "raid.array": [
    ...[
      "clean",
      "active, checking",
      "clean, resyncing (DELAYED)",
      "active (auto-read-only)",
      "clean, resyncing (PENDING)",
    ].map((state) => [`${state} passes`, raid({ state })]),
    ["an array with no state passes", raid({})],
    ["the container of a firmware RAID passes", raid({ level: "container", state: "inactive" })],
    ["md0, which the host's status leaves out, is judged", raid({ state: "clean, degraded", risk }), DEGRADED],
    ["a clean mirror with a hot spare is whole", withSpare({}), WHOLE],
    ["one that rebuilds onto its spare is degraded", withSpare({ state: "clean, degraded, recovering" }), DEGRADED],
    ["one with a failed member is degraded", withSpare({ failedDevices: 1 }), DEGRADED],
    ["one that lacks a member beside its spare is degraded", withSpare({ totalDevices: 4 }), DEGRADED],
    ["one with no spare is degraded", withSpare({ activeDevices: 3, spareDevices: 0 }), DEGRADED],
    ["a spare does not hide another state", withSpare({ state: "inactive" }), WHOLE, inState("warning", "inactive")],
    [
      "a spare does not hide a reshape",
      withSpare({
        risk: riskOf(
          ["raid_degraded", "critical", "RAID array /dev/md0 is degraded"],
          ["raid_rebuilding", "warning", "It rebuilds"],
        ),
        state: "odd",
      }),
      WHOLE,
      "warning: It rebuilds",
    ],
    [
      "failed members count with no risk",
      raid({ failedDevices: 2 }),
      "critical: RAID array /dev/md0 has 2 failed members",
    ],
    ["a failed array is critical", raid({ state: "clean, FAILED" }), inState("critical", "FAILED")],
    ["a broken one is critical", raid({ state: "broken" }), inState("critical", "broken")],
    ["one that is not started is a warning", raid({ state: "active, Not Started" }), inState("warning", "Not Started")],
    [
      "a new state is unknown",
      raid({ state: "clean, odd" }),
      `${inState("unknown", "odd")}, which pulse-mcp does not know`,
    ],
  ],

  "unraid.array": [
    ["an array that ran a correcting check passes", unraid({ arrayState: "STARTED", syncErrors: 1 })],
    [
      "a parity check is minor",
      syncing("array check p q in progress (41%)"),
      "info minor: Unraid is checking its parity",
    ],
    [
      "a rebuild is a warning",
      syncing("array recon d1 in progress (41%)"),
      "warning: array recon d1 in progress (41%)",
    ],
    [
      "a disabled disk is critical",
      unraid({ risk: riskOf(["unraid_disabled_disks", "critical", "Unraid array reports 1 disabled disk(s)"]) }),
      "critical: Unraid array reports 1 disabled disk(s)",
    ],
    [
      "a stopped array is a warning",
      unraid({ arrayStarted: false, arrayState: "STOPPED" }),
      "warning: The Unraid array is not started: STOPPED",
    ],
    ["so is one with no state", unraid({ arrayStarted: false }), "warning: The Unraid array is not started"],
    [
      "one that cannot start is critical",
      unraid({ arrayStarted: false, arrayState: "ERROR:NO_DATA_DISKS" }),
      "critical: The Unraid array is not started: ERROR:NO_DATA_DISKS",
    ],
    ["a cache pool that is online passes", cache(true)],
    ["one that is not is a warning", cache(false), "warning: The Unraid cache pool is not online"],
    ["another inactive store is not Unraid's", only("storage", { storage: { type: "nfs", active: false } })],
  ],
};
