// Rows of Docker, Swarm and Kubernetes for `readsOf`, in the form that Pulse sends.
import { HOUR } from "../../src/base/time.ts";
import { ago, row } from "./checks.ts";

/** Pulse gives this to a silent host and to everything on it. */
export const SILENT = { status: "warning", sourceStatus: { docker: { status: "stale", lastSeen: ago(HOUR) } } };

export const WORKER = { nodeRole: "worker", localState: "active", scope: "node" };
export const MANAGER = { nodeRole: "manager", localState: "active", scope: "node", clusterId: "c1" };

export const engine = (name, docker = {}, rest = {}) =>
  row("docker-host", name, { docker: { hostSourceId: name, ...docker }, ...rest });

export function container(name, containerState, fields = {}, rest = {}) {
  const status = { running: "online", restarting: "warning" }[containerState] ?? "offline";
  const docker = { hostSourceId: "dock", containerId: `id-${name}`, containerState, ...fields };
  return row("app-container", name, { status, docker, ...rest });
}

export const service = (fields, status = "online") =>
  row("docker-service", "api", {
    status,
    docker: { hostSourceId: "boss", serviceId: "s1", mode: "replicated", swarm: MANAGER, ...fields },
  });

export const task = (name, currentState, fields = {}, rest = {}) =>
  row("docker-task", name, { docker: { hostSourceId: "dock", serviceId: "s1", currentState, ...fields }, ...rest });

/** A worker's agent makes a task of each container of a service. */
export const onWorker = (name, state, fields = {}) => [
  container(name, state, { labels: { "com.docker.swarm.service.id": "s1" }, ...fields }),
  task(`task ${name}`, state, { swarm: WORKER }, { status: state === "running" ? "online" : "unknown" }),
];

/** `type` is Pulse's without its `k8s-`. */
export function object(type, name, fields = {}, status = "online") {
  const kubernetes = { clusterId: "c1", namespace: "shop", createdAt: ago(48 * HOUR), ...fields };
  return row(type === "pod" ? type : `k8s-${type}`, name, { id: `${type}/${name}`, status, kubernetes });
}

/** A pod with one container, which is ready unless it has a `reason`. */
export function pod(name, podPhase, { reason = undefined, ...fields } = {}) {
  const isReady = podPhase === "Running" && !reason;
  const unreadyStatus = podPhase === "Failed" ? "offline" : "warning";
  const podContainers = [{ name: "app", ready: isReady, reason }];
  return object("pod", name, { podPhase, podContainers, ...fields }, isReady ? "online" : unreadyStatus);
}

export const ownedBy = (ownerKind, ownerName) => ({ ownerKind, ownerName });

export function event(reason, involved, fields = {}) {
  const [involvedKind, involvedName] = involved.split(" ");
  const all = { eventType: "Warning", reason, involvedKind, involvedName, createdAt: ago(0), ...fields };
  return object("event", `${involvedName}.${reason}`, all, "warning");
}

export const among = (...rows) => ({ rows: rows.flat() });
