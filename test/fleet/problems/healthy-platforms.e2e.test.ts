import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { run } from "../../support/adapter.ts";
import { inDays, startFleetOf } from "../../support/platforms.ts";
import { cluster, container, dockerRow, engine, hoursAgo, object, ownedBy, pod } from "../../support/workloads.ts";

const usage = { cpu: 5, memory: 30, disk: 20 };
const resourceOf = (name, type, row, parent = undefined) =>
  demoResource(name, type, "test", { row, parent, usage, growth: 0 });

const service = dockerRow("docker-service", "api", "online", { serviceId: "s1", desiredTasks: 1, runningTasks: 1 });
const nas = resourceOf("nas", "agent", {
  truenas: { services: [{ service: "smb", enabled: true, state: "RUNNING" }] },
});
const tank = resourceOf("tank", "storage", { storage: { zfsPool: { name: "tank", state: "ONLINE" } } }, nas);
const inLab = (fields) => ({ vmware: { connectionName: "lab", overallStatus: "green", ...fields } });
const esxi = resourceOf("esxi", "agent", inLab({ connectionState: "CONNECTED", powerState: "POWERED_ON" }));
const availability = {
  enabled: true,
  available: true,
  certificateMonitoring: true,
  certificate: { notAfter: inDays(80), trustStatus: "trusted" },
};

const PLATFORMS = {
  Docker: [engine, container("web", "running", { health: "healthy" }, { usage }), container("set-up", "exited")],
  Swarm: [
    engine,
    service,
    dockerRow("docker-task", "api.1", "online", { currentState: "running" }, { parent: service }),
    dockerRow("docker-swarm-node", "n", "online", { currentState: "ready", managerReachability: "reachable" }),
  ],
  Kubernetes: [
    cluster,
    object("node", "n", "online", { nodeUid: "1", nodeName: "n", ready: true }, { usage, growth: 0 }),
    object("namespace", "shop", "online", { phase: "Active" }),
    object("replicaset", "web-1", "online", { desiredReplicas: 1, readyReplicas: 1, ...ownedBy("Deployment", "web") }),
    pod("web-1-a", "Running", { nodeName: "n", ...ownedBy("ReplicaSet", "web-1") }),
    object("cronjob", "dump", "online", { schedule: "@daily" }),
    object("job", "set-up", "online", { succeeded: 1, completionTime: hoursAgo(1) }),
    object("persistent-volume-claim", "data", "online", { phase: "Bound" }),
  ],
  TrueNAS: [
    nas,
    tank,
    resourceOf("tank/media", "storage", { storage: { type: "zfs-dataset" }, tags: ["state:mounted"] }, tank),
    resourceOf("plex", "app-container", { truenas: { app: { state: "RUNNING" } } }, nas),
    resourceOf("desktop", "vm", { truenas: { vm: { state: "RUNNING", autostart: true } } }, nas),
  ],
  VMware: [
    esxi,
    resourceOf("web", "vm", inLab({ powerState: "POWERED_ON" }), esxi),
    resourceOf("vsan", "storage", inLab({ datastoreAccessible: true, maintenanceMode: "normal" })),
  ],
  "availability checks": [demoResource("site", "network-endpoint", "https", { row: { availability } })],
};

test.each(Object.keys(PLATFORMS))("a healthy new install with only %s gets an all-clear", async (platform) => {
  const { ask, pulse, world } = await startFleetOf(PLATFORMS[platform]);
  world.deletedGuests.length = 0;
  expect(await ask("get_attention")).toMatchObject({ coverage: "current", items: [] });
  const { code, stdout } = await run(["report", "--exit-code", "--base-url", pulse.url]);
  expect(code, stdout).toBe(0);
});
