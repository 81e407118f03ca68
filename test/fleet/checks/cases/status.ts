import { only, riskOf, STALE } from "../../../support/checks.ts";

const of = (type, status, fields = {}) => only(type, { status, ...fields });
const incident = (severity, summary = "It hums", code = undefined) => ({ incidents: [{ severity, summary, code }] });
const MARKED = "warning: Pulse marks it warning";
const ready = { podPhase: "Running", podContainers: [{ ready: true }] };

export default {
  "resource.incident": [
    ["a resource with none passes", only("agent")],
    ["an incident has Pulse's severity and words", only("agent", incident("critical")), "critical: It hums"],
    ["Pulse's lowest level is minor", only("agent", incident("monitor")), "info minor: It hums"],
    ["one with no words is a warning", only("agent", { incidents: [{}] }), "warning: Pulse gives no reason"],
    [
      "a certificate's is passed on",
      only("network-endpoint", incident("warning", "It expires", "certificate_expiring")),
      "warning: It expires",
    ],
    [
      "one that a risk has told is left out",
      only("storage", { ...incident("warning"), storage: { risk: riskOf(["new", "warning", "It hums"]) } }),
    ],
    [
      "one in other words is not",
      only("storage", { ...incident("warning"), storage: { risk: riskOf(["new", "warning", "It rattles"]) } }),
      "warning: It hums",
    ],
    [
      "a stopped app's is left to the app's check",
      only("app-container", {
        ...incident("warning", "It is stopped", "truenas_app_stopped"),
        truenas: { app: { state: "STOPPED" } },
      }),
    ],
    [
      "a locked dataset's is left to the dataset's check",
      only("storage", {
        ...incident("warning", "It is locked", "zfs_dataset_locked"),
        storage: { type: "zfs-dataset" },
        tags: ["state:locked"],
      }),
    ],
    [
      "it counts where that check has found nothing",
      only("app-container", {
        ...incident("warning", "It is odd", "truenas_app_odd"),
        truenas: { app: { state: "RUNNING" } },
      }),
      "warning: It is odd",
    ],
  ],

  "resource.down": [
    ["what is online passes", only("network")],
    ["an offline network is a warning", of("network", "offline"), "warning: It is offline"],
    [
      "so is a Deployment that its own rules find well",
      of("k8s-deployment", "offline", { kubernetes: { desiredReplicas: 2, readyReplicas: 2 } }),
      "warning: It is offline",
    ],
    [
      "an endpoint has its last error",
      of("network-endpoint", "offline", { availability: { lastError: "refused" } }),
      "warning: refused",
    ],
    ...["vm", "app-container", "network-share"].map((type) => [
      `an offline ${type} is minor`,
      of(type, "offline"),
      "info minor: Not running",
    ]),
    [
      "so is a Proxmox store that is not known to be enabled",
      of("storage", "offline", { proxmox: {} }),
      "info minor: Not running",
    ],
    [
      "an enabled one is a warning",
      of("storage", "offline", { proxmox: {}, storage: { enabled: true } }),
      "warning: It is offline",
    ],
    ["so is another platform's", of("storage", "offline"), "warning: It is offline"],
    ["a host is left to its own check", of("agent", "offline")],
    ["so is a guest whose state is known", of("vm", "offline", { proxmox: { runtimeStatus: "stopped" } })],
    ["a warning explains why a store is offline", of("storage", "offline", incident("warning"))],
    ["a notice does not", of("storage", "offline", incident("monitor")), "warning: It is offline"],
    ["a warning does not explain why a guest is", of("vm", "offline", incident("warning")), "info minor: Not running"],
    ["nor why a disk is", of("physical_disk", "offline", incident("warning")), "warning: It is offline"],
    ["a critical incident does", of("physical_disk", "offline", incident("critical"))],
    ...["system-container", "storage"].map((type) => [
      `an unknown ${type} is unknown`,
      of(type, "unknown"),
      "unknown: Pulse does not know its state",
    ]),
    ["so is a Service", of("k8s-service", "unknown", { kubernetes: {} }), "unknown: Pulse does not know its state"],
    ["an incident explains that", of("storage", "unknown", incident("warning"))],
    ["an unknown host is not taken to be down", of("agent", "unknown")],
    ["a PBS datastore is always unknown", of("storage", "unknown", { storage: { type: "pbs-datastore" } })],
    ["so is a Deployment that is scaled to zero", of("k8s-deployment", "unknown", { kubernetes: {} })],
    ["a pod that has ended is left to its own check", of("pod", "offline", { kubernetes: { podPhase: "Succeeded" } })],
    ["so is a drained Swarm node", of("docker-swarm-node", "offline", { docker: { availability: "drain" } })],
  ],

  "resource.status": [
    ["what is online passes", only("vm")],
    ["what is offline is left to another check", of("network", "offline")],
    ["so is a guest that is unknown", of("vm", "unknown")],
    ["a warning that nothing explains is told", of("vm", "warning"), MARKED],
    [
      "it has the platform's word",
      of("app-container", "warning", { docker: { containerState: "running" } }),
      `${MARKED}: running`,
    ],
    ["a ready pod's is told too", of("pod", "warning", { kubernetes: ready }), `${MARKED}: Running`],
    ["old data explains it", of("vm", "warning", STALE)],
    ["so does an incident", of("vm", "warning", incident("warning"))],
    [
      "so does a check's first failure",
      of("network-endpoint", "warning", {
        availability: { available: false, consecutiveFailures: 1, failureThreshold: 2 },
      }),
    ],
    ["so does being cordoned", of("k8s-node", "warning", { kubernetes: { ready: true, unschedulable: true } })],
    ["a notice does not", of("agent", "warning", { truenas: {}, ...incident("monitor") }), MARKED],
    [
      "nor does a fault that Pulse's status ignores",
      of("vm", "warning", { vmware: { powerState: "POWERED_ON", tools: { errorMessage: "No space" } } }),
      MARKED,
    ],
    ["an unknown host is unknown", of("agent", "unknown"), "unknown: Pulse does not know its state"],
    [
      "a new status is unknown",
      of("vm", "quarantined"),
      `unknown: Its status is "quarantined", which pulse-mcp does not know`,
    ],
    [
      "so is one that sounds harmless",
      of("vm", "info"),
      `unknown: Its status is "info", which pulse-mcp does not know`,
    ],
    [
      "one that is a severity has that",
      of("storage", "error"),
      `critical: Its status is "error", which pulse-mcp does not know`,
    ],
  ],

  "resource.new-type": [
    ["a known type passes", only("vm")],
    [
      "a new one is unknown",
      only("ups"),
      `unknown: pulse-mcp does not know the type "ups", and judges each resource of it only by Pulse's status and alerts`,
    ],
  ],
};
