import { LOCAL_ONLY, only, row, STALE } from "../../../support/checks.ts";

const node = (proxmox = {}, rest = {}) => row("agent", "pve", { proxmox: { instance: "lab", ...proxmox }, ...rest });
const guest = (name, proxmox, rest = {}) =>
  row("vm", name, { parentId: "pve", proxmox: { instance: "lab", ...proxmox }, ...rest });
const failing = (fields, ...rows) => ({
  rows,
  sources: [{ name: "lab", type: "pve", state: "unreachable", ...fields }],
});
const esxi = (status, connectionState, powerState) =>
  only("agent", { status, vmware: { connectionState, powerState } });
const away = node({ haMaintenance: true }, { status: "offline" });
const agent = (fields) => only("agent", { agent: fields });
const cooling = (pressure) => agent({ sensors: { thermalState: { pressure } } });
const sensor = (fields) =>
  agent({ sensors: { custom: [{ id: "UPS", name: "Battery", value: 8, unit: "%", ...fields }] } });
const notReady = { kubernetes: { nodeUid: "1", nodeName: "one" } };
const OLD_OR_MISSING = "so its data is old or missing";

export default {
  "source.failing": [
    ["sources that work pass", { sources: [] }],
    [
      "one that cannot be reached is critical, with its error",
      failing({ error: "timed out" }),
      `critical: Pulse cannot collect from lab (unreachable), ${OLD_OR_MISSING}. Last error: timed out`,
    ],
    ...["paused", "pending", "degraded", "partial"].map((state) => [
      `one that is ${state} is a warning`,
      failing({ state }),
      `warning: Pulse cannot collect from lab (${state}), ${OLD_OR_MISSING}`,
    ]),
    [
      "it names what has gone stale, but not its host, what is fresh, local-only or another source's",
      failing(
        {},
        node({}, STALE),
        guest("web", {}, STALE),
        guest("fresh", {}),
        guest("clinic", {}, { ...STALE, ...LOCAL_ONLY }),
        guest("far", { instance: "other" }, STALE),
      ),
      "critical: Pulse cannot collect from lab (unreachable), so the readings of web are old",
    ],
  ],

  "host.down": [
    ["a healthy node passes", { rows: [node({ connectionHealth: "healthy" })] }],
    ["a stopped guest is no host", only("vm", { status: "offline", ...STALE })],
    [
      "an offline host is critical",
      { rows: [node({ connectionHealth: "error" }, { status: "offline" })] },
      "critical: It is offline",
    ],
    ...["proxmox", "pbs", "pmg"].map((platform) => [
      `a degraded connection to ${platform} is a warning`,
      only("agent", { [platform]: { connectionHealth: "degraded" } }),
      `warning: Pulse's connection to it is in the state "degraded"`,
    ]),
    [
      "a new state of the connection is unknown",
      { rows: [node({ connectionHealth: "flaky" })] },
      `unknown: Pulse's connection to it is in the state "flaky", which pulse-mcp does not know`,
    ],
    ["a stale source is a warning", only("agent", STALE), "warning: One of its sources has stopped reporting"],
    ["a cluster that reports passes", only("k8s-cluster")],
    ["a silent cluster is a warning", only("k8s-cluster", STALE), "warning: The cluster's agent has stopped reporting"],
    [
      "a NotReady node is critical, although it is online",
      only("agent", notReady),
      "critical: Kubernetes node is NotReady",
    ],
    [
      "a guest that is a NotReady node has only that",
      only("vm", { ...notReady, ...STALE }),
      "critical: Kubernetes node is NotReady",
    ],
    ["a connected ESXi passes", esxi("online", "CONNECTED", "POWERED_ON")],
    [
      "an ESXi that does not respond is critical",
      esxi("offline", "NOT_RESPONDING"),
      `critical: Its connection to vCenter is in the state "NOT_RESPONDING"`,
      "critical: It is offline",
    ],
    [
      "a disconnected ESXi is critical even while an agent keeps it online",
      esxi("online", "DISCONNECTED"),
      `critical: Its connection to vCenter is in the state "DISCONNECTED"`,
    ],
    [
      "a new state of an ESXi is unknown",
      esxi("unknown", "ODD"),
      `unknown: Its connection to vCenter is in the state "ODD", which pulse-mcp does not know`,
    ],
    [
      "a powered-off ESXi is critical",
      esxi("online", "CONNECTED", "POWERED_OFF"),
      `critical: The host is in the state "POWERED_OFF"`,
    ],
    [
      "an ESXi on standby is minor, although it does not respond",
      esxi("offline", "NOT_RESPONDING", "STANDBY"),
      `info minor: The host is in the state "STANDBY"`,
    ],
    ["a node in HA maintenance that is still up passes", { rows: [node({ haMaintenance: true })] }],
    [
      "an emptied node that is away for HA maintenance is minor",
      {
        rows: [
          away,
          guest("spare", { runtimeStatus: "stopped" }),
          guest("moved", { runtimeStatus: "running" }, { parentId: "other" }),
          row("storage", "local", { parentId: "pve" }),
        ],
      },
      "info minor: It is away for HA maintenance",
    ],
    [
      "one that still has guests is told",
      { rows: [away, guest("web", { runtimeStatus: "unknown" })] },
      "info: It is away for HA maintenance, and still has guests",
    ],
  ],

  "host.cooling": [
    ["a host with no sensors passes", agent({})],
    ["nominal cooling passes", cooling("nominal")],
    ["a Mac with no reading passes", cooling("unknown")],
    ["throttling is a warning", cooling("constrained"), `warning: Its cooling is in the state "constrained"`],
  ],

  "host.sensor": [
    ["a sensor within its limits passes", sensor({ status: "ok" })],
    [
      "a critical one has its reading",
      sensor({ status: "critical" }),
      `critical: The sensor Battery, at 8 %, is in the state "critical"`,
    ],
    [
      "one with no name or value goes by its id",
      sensor({ status: "warning", name: undefined, value: undefined }),
      `warning: The sensor UPS is in the state "warning"`,
    ],
    [
      "an old reading that was bad is still told",
      sensor({ status: "warning", stale: true }),
      `warning: The sensor Battery, at 8 %, is in the state "warning"`,
    ],
    [
      "a new state is unknown",
      sensor({ status: "odd" }),
      `unknown: The sensor Battery, at 8 %, is in the state "odd", which pulse-mcp does not know`,
    ],
    [
      "one that cannot be read is a warning if it is set to alert",
      sensor({ status: "error", error: "exit 1", alertOnError: true }),
      "warning: The sensor Battery cannot be read: exit 1",
    ],
    [
      "an old reading that was good is no reading",
      sensor({ status: "ok", stale: true }),
      "unknown minor: The sensor Battery cannot be read: it has no fresh value",
    ],
  ],

  "host.identity": [
    ["one machine passes", only("agent", { agent: {}, docker: {} })],
    [
      "cloned guests with one agent id are a warning",
      only("vm", { agent: { identityConflict: { hostnames: ["a", "b"] } } }),
      "warning: Several machines report under this one identity, as clones do, so its readings are a mix of theirs",
    ],
    [
      "cloned Docker hosts are a warning",
      only("docker-host", { docker: { identityConflict: { hostnames: ["a", "b"] } } }),
      "warning: Several machines report as this one Docker host, so each overwrites the other's containers",
    ],
  ],

  "host.update-check": [
    ["pending updates pass", agent({ packageUpdates: { pendingCount: 4, rebootRequired: true } })],
    [
      "a check that fails is unknown",
      agent({ packageUpdates: { error: "package update inspection failed" } }),
      "unknown: Its agent cannot check for package updates: package update inspection failed",
    ],
  ],
};
